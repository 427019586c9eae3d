"""From a name, a file or a function to the code of a plug-in, without running any of it."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from satcurl.errors import InputError, SatcurlError, UsageError
from satcurl.plugins.code import Builtin, Code, Function, read_file, unpack_code, unwrapped
from satcurl.plugins.kinds import Kind


class Chosen:
    """A plug-in's code, fixed as it was when it was chosen, and the name that it goes by."""

    def __init__(self, name: str, code: Code) -> None:
        self.name, self.code = name, code

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, (self.pack(), False)

    def digest(self) -> str:
        import hashlib

        with self._copying():
            sources = sorted((name, each.content) for name, each in self.code.sources().items())
            identity = self.name if self.code.builtin else (sources, self.code.fingerprint())
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]

    def files(self) -> list[Path]:
        with self._copying():
            paths = [Path(source.path) for source in self.code.sources().values()]
        return sorted(path for path in paths if not path.is_dir())

    def pack(self) -> dict[str, Any]:
        with self._copying():
            return {"name": self.name, **({} if self.code.builtin else self.code.pack())}

    @contextmanager
    def _copying(self) -> Iterator[None]:
        try:
            yield
        except SatcurlError:
            raise
        except Exception as error:
            raise UsageError(
                f"{self.name} uses a value that cannot be copied to another process: {error}"
            ) from error


Choice = str | os.PathLike[str] | Callable[..., Any] | Chosen


def choose(kind: Kind, choice: Choice) -> Chosen:
    if isinstance(choice, Chosen):
        return choice
    if isinstance(choice, os.PathLike):
        choice = os.fsdecode(choice)
    if callable(choice):
        function = unwrapped(choice)
        return Chosen(getattr(function, "__name__", type(function).__name__), Function(choice))
    if isinstance(choice, str) and choice.endswith(".py"):
        try:
            return Chosen(choice, read_file(choice))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise UsageError(f"cannot read the {kind.noun} {choice}: {cause}") from None
    if isinstance(choice, str) and choice in kind.names():
        return Chosen(choice, Builtin(kind.builtin(choice)))
    raise UsageError(
        f"unknown {kind.noun} {choice!r}; choose from {', '.join(kind.names())}, or give a FILE.py"
    )


def unpack(packed: Mapping[str, Any], sealed: bool = True) -> Choice:
    """The choice that `Plugin.pack` stored. None of its code runs until it is loaded.

    A sealed plug-in imports no user module but those that were packed with it.
    """
    try:
        name: str = packed["name"]
        return Chosen(name, unpack_code(packed, sealed)) if len(packed) > 1 else name
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"a stored plug-in is damaged: {error!r}") from None
