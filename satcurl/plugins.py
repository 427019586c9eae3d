"""Finding and loading encodings: built in, or a researcher's own file."""

import importlib
import os
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import satcurl.encodings
from satcurl.backends import BACKENDS
from satcurl.errors import EncodingError, UsageError


class Encoding:
    """A module that defines `encode(f, reach)`, or `encode_cp(model, reach)` if it is `native`."""

    def __init__(self, name: str, module: ModuleType, source: bytes | None = None) -> None:
        self.name = name
        self.module = module
        self.source = source  # of a user's file
        self.native = not hasattr(module, "encode")
        encode = getattr(module, "encode_cp" if self.native else "encode", None)
        if not callable(encode):
            raise EncodingError(
                f"{name} defines neither encode(f, reach) nor encode_cp(model, reach); "
                "see docs/writing-an-encoding.md"
            )
        self.encode: Callable[..., Any] = encode
        if self.native:
            importlib.import_module("ortools.sat.python.cp_model")  # not on a board's time

    def __reduce__(self) -> tuple[Any, ...]:
        if self.source is None:
            return load_encoding, (self.name,)
        return from_source, (self.name, self.source)

    def summary(self) -> str:
        return (self.module.__doc__ or "").strip().partition("\n")[0]

    def backends(self) -> list[str]:
        return ["cpsat"] if self.native else list(BACKENDS)

    def digest(self) -> str:
        """A hash of the source, with that of the built-in encodings that it borrows from."""
        import hashlib

        sources = [self.source or Path(str(self.module.__file__)).read_bytes()]
        homes = {
            value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
            for value in vars(self.module).values()
        }
        sources += [
            load_encoding(name).digest().encode()
            for name in builtin_names()
            if f"satcurl.encodings.{name}" in homes - {self.module.__name__}
        ]
        return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def builtin_names() -> list[str]:
    files = (file for folder in satcurl.encodings.__path__ for file in Path(folder).iterdir())
    return sorted({f.stem for f in files if f.suffix == ".py" and not f.stem.startswith("_")})


def load_encoding(choice: str | os.PathLike[str] | Encoding) -> Encoding:
    if isinstance(choice, Encoding):
        return choice
    name = os.fspath(choice)
    if not name.endswith(".py"):
        return _builtin(name)
    try:
        return from_source(name, Path(name).read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the encoding {name}: {error.strerror}") from None


@lru_cache
def _builtin(name: str) -> Encoding:
    if name not in (names := builtin_names()):
        raise UsageError(
            f"unknown encoding {name!r}; choose from {', '.join(names)}, or give a FILE.py"
        )
    return Encoding(name, importlib.import_module(f"satcurl.encodings.{name}"))


@lru_cache
def from_source(name: str, source: bytes) -> Encoding:
    """Run the source itself: a cached .pyc could hide an edit made within the same second."""
    module = ModuleType(f"satcurl_encoding_{abs(hash((name, source)))}")
    module.__file__ = name
    sys.modules[module.__name__] = module  # dataclasses look their module up
    try:
        exec(compile(source, name, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise encoding_failure(name, name, error) from error
    return Encoding(name, module, source)


def encoding_failure(name: str, file: str, error: BaseException) -> EncodingError:
    """The error, at the deepest line of the encoding's own file."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == file]
    where = f", line {lines[-1]}" if lines else ""
    return EncodingError(f"encoding {name}{where}: {type(error).__name__}: {error}")
