"""Where a plug-in's code comes from: satcurl itself, a user's file or a user's function."""

import importlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

from satcurl.errors import InputError, Stopped
from satcurl.plugins.modules import Modules, importing_from
from satcurl.plugins.sources import Source

MAIN = "satcurl_plugin"  # the module name of a plug-in's own file
PACKED_FORMAT = 1


class Code:
    """The code of a plug-in, and the form in which it is stored."""

    builtin = False

    def __init__(self, target: object = None, modules: Modules | None = None) -> None:
        self.target = target  # the function or the module, once it is loaded
        self.modules = modules  # those to run with, if not the host program's
        # How its import ended under each time and memory limit that was tried.
        self.stopped: dict[tuple[float | None, float | None], Stopped | None] = {}

    def load(self) -> None:
        """Run the code that defines `target`."""

    @contextmanager
    def running(self) -> Iterator[None]:
        """A user's code imports its own modules, and prints to standard error."""
        from satcurl.runtime.guard import prints_to_stderr

        with importing_from(self.modules), prints_to_stderr():
            yield

    def follow_imports(self) -> None:
        if self.modules:
            self.modules.follow_imports()

    def sources(self) -> dict[str, Source]:
        return self.modules.sources if self.modules else {}

    def fingerprint(self) -> str:
        """A hash of the code that is not in the sources."""
        return ""

    def pack(self) -> dict[str, Any]:
        return {
            "format": PACKED_FORMAT,
            "modules": {
                name: {
                    "path": source.path,
                    "package": source.package,
                    "text": source.content.decode(errors="surrogateescape"),
                }
                for name, source in sorted(self.sources().items())
            },
        }


class Builtin(Code):
    builtin = True


class File(Code):
    """A user's file, with the modules that it imports."""

    modules: Modules

    def __init__(self, sources: dict[str, Source], sealed: bool = False) -> None:
        super().__init__(modules=Modules([sources[MAIN].folder()], sources, sealed))

    def load(self) -> None:
        importlib.invalidate_caches()
        try:
            self.target = importlib.import_module(MAIN)
        finally:
            self.follow_imports()


class Function(Code):
    """A user's function, as it is in memory. Modules that its body imports are read from disk."""

    def sources(self) -> dict[str, Source]:
        return self._survey[1]

    def fingerprint(self) -> str:
        return self._survey[0]

    def pack(self) -> dict[str, Any]:
        from satcurl.plugins.functions import pickled

        with importing_from(None):
            text = pickled(self.target).hex()
        function = {"python": _python(), "fingerprint": self.fingerprint(), "pickle": text}
        return super().pack() | {"function": function}

    @cached_property
    def _survey(self) -> tuple[str, dict[str, Source]]:
        from satcurl.plugins.functions import Survey

        with importing_from(None):
            survey = Survey(self.target)
            modules = Modules([], {}, sealed=False)
            modules.follow_imports(survey.codes)
        return survey.digest, modules.sources


class PickledFunction(Code):
    """A user's function from another process."""

    def __init__(self, function: Mapping[str, str], modules: Modules) -> None:
        super().__init__(modules=modules)
        self._function = function

    def load(self) -> None:
        import pickle

        if self._function["python"] != _python():
            raise InputError(
                f"a function that was stored by {self._function['python']} cannot run on "
                f"{_python()}; use that version, or put the function in a file"
            )
        self.target = pickle.loads(bytes.fromhex(self._function["pickle"]))

    def fingerprint(self) -> str:
        return self._function["fingerprint"]

    def pack(self) -> dict[str, Any]:
        return super().pack() | {"function": self._function}


def read_file(name: str) -> File:
    """The file as it is now. One that has run already is kept, until it or an import changes."""
    path = os.path.realpath(name)
    key = (path, *sys.path)
    if key not in _files or not _files[key].modules.up_to_date():
        _files[key] = File({MAIN: Source.read(path)})
    return _files[key]


def unpack_code(packed: Mapping[str, Any], sealed: bool) -> Code:
    if packed["format"] != PACKED_FORMAT:
        raise InputError(f"the plug-in was stored in format {packed['format']}; upgrade satcurl")
    sources = {
        name: Source(each["path"], each["text"].encode(errors="surrogateescape"), each["package"])
        for name, each in packed["modules"].items()
    }
    if "function" in packed:
        return PickledFunction(packed["function"], Modules([], sources, sealed))
    return File(sources, sealed)


def unwrapped(function: Any) -> Any:
    while isinstance(function, partial):
        function = function.func
    return function


def _python() -> str:
    return str(sys.implementation.cache_tag)


_files: dict[tuple[str, ...], File] = {}
