"""The one loader of plug-ins."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

from satcurl.errors import InputError, SatcurlError, Stopped, UsageError
from satcurl.plugins.code import Code, Function, read_file, unpack_code
from satcurl.plugins.kinds import ENCODING, Kind
from satcurl.plugins.modules import importing_from, is_library
from satcurl.plugins.parameters import arguments_for, parameters_of, plain
from satcurl.runtime.limits import Limits


class Unloaded(NamedTuple):
    """A user's file or function, fixed as it was when chosen. Its code may not have run yet."""

    name: str
    code: Code

    def __str__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return unpack, (self.pack(), False)

    def pack(self) -> dict[str, Any]:
        with _copying(self.name):
            return {"name": self.name, **self.code.pack()}


class Plugin:
    """An encoding, a pruning rule or a strategy, with values for its parameters.

    If a limit stops its file at import, every call raises that Stopped.
    """

    def __init__(
        self, kind: Kind, name: str, code: Code, params: Mapping[str, Any], limits: Limits
    ) -> None:
        self.kind, self.name, self._code = kind, name, code
        self.builtin = type(code) is Code
        self.native = False  # written on CP-SAT's own model
        self.summary = ""
        self.defaults: dict[str, Any] = {}
        try:
            with self.running(limits):
                function, parameters = self._find_function(code.load())
        except Stopped as stopped:
            self.function: Callable[..., Any] = partial(_stop, stopped.cause, str(stopped))
            self.params = dict(params)
            return
        arguments = arguments_for(parameters, params, f"the {self}")
        for key, parameter in parameters.items():
            if parameter.default is not parameter.empty:
                self.defaults[key] = parameter.default
            elif key not in arguments and parameter.kind is not parameter.VAR_KEYWORD:
                raise UsageError(f"the {self} needs a value for its parameter {key}")
        self.function = partial(function, **arguments)
        self.params = {key: plain(value) for key, value in sorted(arguments.items())}
        if self.native:
            importlib.import_module("ortools.sat.python.cp_model")  # not on a board's time

    def __str__(self) -> str:
        return f"{self.kind.noun} {self.name}"

    @property
    def choice(self) -> "str | Unloaded":
        """What loads this very code again, also in another process."""
        return self.name if self.builtin else Unloaded(self.name, self._code)

    @contextmanager
    def running(self, limits: Limits) -> Iterator[None]:
        """Call `function` within this. A user's code gets its own modules, prints to standard
        error and is stopped at the limits. Any failure becomes a SatcurlError."""
        try:
            if self.builtin:
                yield
            else:
                with importing_from(self._code.modules), _guard(limits):
                    yield
        except (SatcurlError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise self.failure(error) from error

    def failure(self, error: BaseException) -> SatcurlError:
        """The error, at the deepest line of the plug-in's own code."""
        import traceback

        frames = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            frames.append((error.filename, error.lineno))
            message = error.msg
        own = [(file, line) for file, line in frames if not is_library(file)]
        where = ""
        if own:
            file, line = own[-1]
            same = file == os.path.realpath(self.name) or file == self._main_file()
            where = f", line {line}" if same else f", {file}, line {line}"
        return self.kind.error(f"{self}{where}: {type(error).__name__}: {message}")

    def digest(self) -> str:
        """A hash of all the user's code that it runs, wherever that lies, and not of `params`."""
        import hashlib

        with _copying(self.name):
            sources = sorted((name, each.content) for name, each in self._code.sources().items())
            identity = self.name if self.builtin else (sources, self._code.fingerprint())
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]

    def files(self) -> list[Path]:
        """The user's files that it reads."""
        with _copying(self.name):
            paths = [Path(source.path) for source in self._code.sources().values()]
        return [path for path in paths if not path.is_dir()]

    def pack(self) -> dict[str, Any]:
        """All of the user's code as JSON data, for `unpack`."""
        return {"name": self.name} if self.builtin else Unloaded(self.name, self._code).pack()

    def _main_file(self) -> str | None:
        sources = self._code.modules.sources if self._code.modules else {}
        return sources["satcurl_plugin"].path if "satcurl_plugin" in sources else None

    def _find_function(
        self, target: object
    ) -> tuple[Callable[..., Any], dict[str, inspect.Parameter]]:
        kind, function = self.kind, target
        if isinstance(target, ModuleType):
            name = next((name for name in kind.functions if hasattr(target, name)), "")
            function = getattr(target, name, None)
        else:
            name = _name_of(target)
        if not callable(function):
            raise kind.error(f"{self.name} does not define {kind.signature()}; see {kind.manual}")
        self.native = kind is ENCODING and name.startswith("encode_cp")
        text = _unwrapped(target).__doc__ or _unwrapped(function).__doc__ or ""
        self.summary = text.strip().partition("\n")[0]
        try:
            return function, parameters_of(function, len(next(iter(kind.functions.values()))))
        except (TypeError, ValueError):
            raise kind.error(
                f"the {self} must take the arguments of {kind.signature()}; see {kind.manual}"
            ) from None

    # Until their callers have moved.
    def encode(self, *arguments: Any) -> Any:
        with self.running(Limits()):
            return self.function(*arguments)

    @property
    def source(self) -> bytes | None:
        import json

        return None if self.builtin else json.dumps(self.pack()).encode()

    @property
    def module(self) -> Any:
        with self.running(Limits()):
            return self._code.load()

    def backends(self) -> list[str]:
        from satcurl.backends import BACKENDS

        return ["cpsat"] if self.native else list(BACKENDS)


Choice = str | os.PathLike[str] | Callable[..., Any] | Unloaded | Plugin


def load(
    kind: Kind,
    choice: Choice,
    params: Mapping[str, Any] | None = None,
    limits: Limits | None = None,
) -> Plugin:
    """The plug-in that a built-in name, a FILE.py or a function stands for."""
    if isinstance(choice, Plugin):
        choice = choice.choice
    if isinstance(choice, os.PathLike):
        choice = os.fsdecode(choice)
    if isinstance(choice, Unloaded):
        name, code = choice
    elif callable(choice):
        name, code = _name_of(choice), Function(choice)
    elif isinstance(choice, str) and choice.endswith(".py"):
        try:
            name, code = choice, read_file(choice)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise UsageError(f"cannot read the {kind.noun} {choice}: {cause}") from None
    elif isinstance(choice, str) and choice in kind.names():
        name, code = choice, Code(kind.builtin(choice))
    else:
        raise UsageError(
            f"unknown {kind.noun} {choice!r}; choose from {', '.join(kind.names())}, "
            "or give a FILE.py"
        )
    return Plugin(kind, name, code, params or {}, limits or Limits())


def load_encoding(choice: Choice) -> Plugin:
    return load(ENCODING, choice)


def unpack(packed: Mapping[str, Any], sealed: bool = True) -> "str | Unloaded":
    """The choice that `Plugin.pack` stored. None of its code runs until it is loaded.

    A sealed plug-in imports no user module but those that were packed with it.
    """
    try:
        name: str = packed["name"]
        return Unloaded(name, unpack_code(packed, sealed)) if len(packed) > 1 else name
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"a stored plug-in is damaged: {error!r}") from None


def _guard(limits: Limits) -> Any:
    return redirect_stdout(sys.stderr)


@contextmanager
def _copying(name: str) -> Iterator[None]:
    try:
        yield
    except SatcurlError:
        raise
    except Exception as error:
        raise UsageError(
            f"{name} uses a value that cannot be copied to another process: {error}"
        ) from error


def _unwrapped(function: object) -> object:
    while isinstance(function, partial):
        function = function.func
    return function


def _name_of(function: object) -> str:
    function = _unwrapped(function)
    return str(getattr(function, "__name__", type(function).__name__))


def _stop(cause: str, message: str, *_: object) -> NoReturn:
    raise Stopped(cause, message)
