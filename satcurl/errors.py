"""The failures that satcurl reports, each with the exit code that the command gives it."""

import importlib
from collections.abc import Iterable
from types import ModuleType


class SatcurlError(Exception):
    exit_code = 2


class InputError(SatcurlError, ValueError):
    """A board, study or results file cannot be read."""


class UsageError(SatcurlError, ValueError):
    """An option, or a combination of options, cannot work."""


class PluginError(SatcurlError):
    """A plug-in failed to load or to run."""


class EncodingError(PluginError):
    """An encoding failed to load or to build its model."""


class CheckFailed(SatcurlError):
    """The replay, the oracle or a proof checker contradicts a claim, perhaps about a `plan`."""

    exit_code = 1

    def __init__(self, cause: str, board: object = None, plan: str | None = None) -> None:
        super().__init__(cause, board, plan)
        self.cause, self.board, self.plan = cause, board, plan

    def __str__(self) -> str:
        return self.cause if self.board is None else f"{self.cause}, on this board:\n{self.board}"


class Stopped(SatcurlError):
    """Work on a board ended without an answer. `cause` is time, memory or crash."""

    exit_code = 3

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause

    def __str__(self) -> str:
        return str(self.args[1])


def check_name(kind: str, name: object, known: Iterable[str]) -> None:
    if name not in list(known):
        raise UsageError(f"unknown {kind} {name!r}; choose from {', '.join(known)}")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise UsageError(
            f"{purpose} needs the {extra!r} extra ({error}); "
            f'in the satcurl checkout, run: pip install ".[{extra}]"'
        ) from error
