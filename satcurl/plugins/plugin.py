"""A loaded plug-in: its function and parameters, and how its failures are reported."""

import importlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from inspect import Parameter
from types import ModuleType
from typing import Any, NoReturn

from satcurl.backends import check_ortools
from satcurl.errors import SatcurlError, Stopped, UsageError
from satcurl.plugins.kinds import ENCODING, PluginKind
from satcurl.plugins.libraries import is_library
from satcurl.plugins.parameters import arguments_for, parameters_of, plain, unwrapped
from satcurl.plugins.users_file import UsersFile, importing_for, read_file
from satcurl.runtime.files import note_input
from satcurl.runtime.limits import Limits

Choice = str | os.PathLike[str] | Callable[..., Any] | UsersFile


class Plugin:
    """An encoding, a pruning rule or a strategy. Call its `function` within `running`.

    If a limit stops a user's file at import, every call of the function raises that Stopped.
    """

    def __init__(self, kind: PluginKind, choice: Choice, limits: Limits) -> None:
        self.kind = kind
        self.choice = _snapshot(kind, choice)  # what loads this very code again
        self.builtin = isinstance(self.choice, str)
        self.file = self.choice if isinstance(self.choice, UsersFile) else None
        self.name = name_of(self.choice)
        self.native = False  # written on CP-SAT's own model
        self.idle_steps = False  # an encoding's declaration that a step may make no throw
        self.summary = ""
        self.params: dict[str, Any] = {}  # the values that were given, as JSON data
        # Until the function is known, any parameter is taken.
        self._parameters = {"any": Parameter("any", Parameter.VAR_KEYWORD)}
        self.function: Callable[..., Any]
        try:
            self._find_function(kind.builtin(self.name) if self.builtin else self._imported(limits))
        except Stopped as stopped:
            self.function = partial(_stop, stopped.cause, str(stopped))

    def __str__(self) -> str:
        return f"{self.kind.noun} {self.name}"

    @property
    def defaults(self) -> dict[str, Any]:
        """By parameter. One that needs a value has `Parameter.empty`."""
        return {k: p.default for k, p in self._parameters.items() if p.kind is not p.VAR_KEYWORD}

    def bind(self, params: Mapping[str, Any]) -> None:
        arguments = arguments_for(self._parameters, params, f"the {self}")
        for key, value in (self.defaults | arguments).items():
            if value is Parameter.empty:
                raise UsageError(f"the {self} needs a value for its parameter {key}")
        self.function = partial(self.function, **arguments)
        self.params = {key: plain(value) for key, value in sorted(arguments.items())}

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, any failure becomes a SatcurlError that names the user's file and line."""
        try:
            with ExitStack() as stack:
                if not self.builtin:
                    from satcurl.runtime.guard import prints_to_stderr
                    from satcurl.runtime.host_state import host_state_restored

                    stack.enter_context(host_state_restored())
                    stack.enter_context(importing_for(self.file))
                    stack.enter_context(prints_to_stderr())
                    if self.file:
                        self.file.rewind()
                yield
        except (SatcurlError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise self._failure(error) from error

    def _imported(self, limits: Limits) -> object:
        """The user's function, or the module that their file makes."""
        if (file := self.file) is None:
            return self.choice
        for path in file.versions:
            note_input(path)
        if file.module:
            return file.module
        from satcurl.runtime import children, guard

        def run() -> None:
            with self.running():
                file.load()

        # Only a child can be stopped whatever it does, so the import is tried in one first.
        if (limit := (limits.seconds, limits.mib)) != (None, None) and not children.is_measured():
            if limit not in file.stopped:
                file.stopped[limit] = children.run(run, limits).stopped
            if stopped := file.stopped[limit]:
                raise Stopped(stopped.cause, f"{stopped}, as the {self} was imported")
        guard.guarded(lambda _: run(), Limits())
        return file.module

    def _find_function(self, target: object) -> None:
        kind, function = self.kind, target
        if isinstance(target, ModuleType):
            name = next((name for name in kind.functions if hasattr(target, name)), "")
            function = getattr(target, name, None)
        else:
            name = self.name
        if not callable(function):
            lacks = "defines neither" if len(kind.functions) > 1 else "does not define"
            raise kind.error(f"{self.name} {lacks} {kind.signature('nor')}; see {kind.manual}")
        try:
            self._parameters = parameters_of(function, len(next(iter(kind.functions.values()))))
        except (TypeError, ValueError):
            raise kind.error(
                f"the {self} must take the arguments of {kind.signature('or')}; see {kind.manual}"
            ) from None
        self.function = function
        text = unwrapped(target).__doc__ or unwrapped(function).__doc__ or ""
        self.summary = text.strip().partition("\n")[0]
        self.native = kind is ENCODING and name.startswith("encode_cp")
        self.idle_steps = _declares_idle_steps(target, function)
        if self.native and self.idle_steps:
            raise kind.error(f"the {self} sets IDLE_STEPS, which needs encode, not encode_cp")
        if self.native:
            check_ortools()
            importlib.import_module("ortools.sat.python.cp_model")  # not on a board's time

    def _failure(self, error: BaseException) -> SatcurlError:
        """The error, at the deepest line of the user's code."""
        import traceback

        message = str(error)
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if (self.file and frame.f_code.co_filename == self.file.path)
            or not is_library(frame.f_code.co_filename)
        ]
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            message, places = error.msg, [(error.filename, error.lineno)]
        where = ""
        if places:
            file, line = places[-1]
            own = self.file and self.file.path == file
            where = f", line {line}" if own else f", {file}, line {line}"
        return self.kind.error(f"{self}{where}: {type(error).__name__}: {message}")


def load(
    kind: PluginKind,
    choice: Choice,
    params: Mapping[str, Any] | None = None,
    limits: Limits | None = None,
) -> Plugin:
    """The plug-in that a built-in name, a FILE.py or a function stands for."""
    plugin = Plugin(kind, choice, limits or Limits())
    plugin.bind(params or {})
    return plugin


def name_of(choice: object) -> str:
    if not callable(choice):
        return str(choice)
    return str(getattr(unwrapped(choice), "__name__", type(unwrapped(choice)).__name__))


def is_file(choice: object) -> bool:
    return isinstance(choice, str | os.PathLike) and os.fsdecode(choice).lower().endswith(".py")


def _snapshot(kind: PluginKind, choice: Any) -> Choice:
    """A built-in name, a function, or a file as it is now. None of the user's code runs."""
    if is_file(choice):
        try:
            return read_file(os.fsdecode(choice))
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise UsageError(f"cannot read the {kind.noun} {choice}: {cause}") from None
    if callable(choice) or isinstance(choice, UsersFile) or choice in list(kind.names()):
        return choice  # type: ignore[no-any-return]
    raise UsageError(
        f"unknown {kind.noun} {choice!r}; choose from {', '.join(kind.names())}, or give a FILE.py"
    )


def _declares_idle_steps(target: object, function: object) -> bool:
    """Reads `IDLE_STEPS` from the module, the function, or the module that defines the function."""
    inner = unwrapped(function)
    home = getattr(inner, "__globals__", {})
    is_entry_point = any(home.get(name) is inner for name in ENCODING.functions)
    declarations = (
        getattr(target, "IDLE_STEPS", None),
        getattr(function, "idle_steps", None),
        getattr(inner, "idle_steps", None),
        is_entry_point and home.get("IDLE_STEPS"),
    )
    return bool(next((each for each in declarations if each is not None), False))


def _stop(cause: str, message: str, /, *_: object, **__: object) -> NoReturn:
    raise Stopped(cause, message)
