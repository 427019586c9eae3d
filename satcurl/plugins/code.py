"""Where a plug-in's code comes from: satcurl itself, a user's file or a user's function."""

import importlib
import os
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from satcurl.errors import InputError
from satcurl.plugins.modules import Modules, Source, importing_from

MAIN = "satcurl_plugin"  # the module name of a plug-in's own file
PACKED_FORMAT = 1


class Code:
    """A function or a module that is in memory already. The built-in plug-ins are just this."""

    modules: Modules | None = None  # those to run with, if not the host program's

    def __init__(self, target: object) -> None:
        self.target = target

    def load(self) -> object:
        return self.target

    def sources(self) -> dict[str, Source]:
        return {}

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


class File(Code):
    """A user's file, which runs when it is first loaded."""

    modules: Modules

    def __init__(self, sources: dict[str, Source], sealed: bool = False) -> None:
        super().__init__(None)
        self.modules = Modules(str(Path(sources[MAIN].path).parent), sources, sealed)

    def load(self) -> ModuleType:
        if MAIN not in sys.modules:
            importlib.invalidate_caches()
            try:
                importlib.import_module(MAIN)
            finally:
                self.modules.follow_imports()
        return sys.modules[MAIN]

    def sources(self) -> dict[str, Source]:
        return self.modules.sources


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
            modules = Modules(None, {}, sealed=False)
            modules.follow_imports(survey.codes)
        return survey.digest(), modules.sources


class PickledFunction(Code):
    """A user's function from another process."""

    modules: Modules

    def __init__(self, function: Mapping[str, str], modules: Modules) -> None:
        super().__init__(None)
        self._function, self.modules = function, modules

    def load(self) -> object:
        import pickle

        if self._function["python"] != _python():
            raise InputError(
                f"a function that was stored by {self._function['python']} cannot run on "
                f"{_python()}; use that version, or put the function in a file"
            )
        if self.target is None:
            self.target = pickle.loads(bytes.fromhex(self._function["pickle"]))
        return self.target

    def sources(self) -> dict[str, Source]:
        return self.modules.sources

    def fingerprint(self) -> str:
        return self._function["fingerprint"]

    def pack(self) -> dict[str, Any]:
        return super().pack() | {"function": self._function}


def read_file(name: str) -> File:
    """The file as it is now. One that has run already is kept, until it or an import changes."""
    path = os.path.realpath(name)
    key = (path, *sys.path)
    if key not in _files or not _files[key].modules.unchanged():
        _files[key] = File({MAIN: Source(path, Path(name).read_bytes())})
    return _files[key]


def unpack_code(packed: Mapping[str, Any], sealed: bool) -> Code:
    if packed["format"] != PACKED_FORMAT:
        raise InputError(f"the plug-in was stored in format {packed['format']}; upgrade satcurl")
    sources = {
        name: Source(each["path"], each["text"].encode(errors="surrogateescape"), each["package"])
        for name, each in packed["modules"].items()
    }
    if "function" in packed:
        return PickledFunction(packed["function"], Modules(None, sources, sealed))
    return File(sources, sealed)


def _python() -> str:
    return str(sys.implementation.cache_tag)


_files: dict[tuple[str, ...], File] = {}
