"""What the functions of the API share: their options, their boards and their errors."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, SupportsIndex, TypedDict, TypeGuard, TypeVar

from satcurl.errors import InputError, SatcurlError, Stopped, UsageError, check_name
from satcurl.plugins import Choice
from satcurl.puzzle.board import Board
from satcurl.puzzle.reading import read
from satcurl.runtime.files import as_path as as_path
from satcurl.runtime.files import protecting_inputs
from satcurl.solving.config import Check, Config

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
PathLike = str | os.PathLike[str]
BoardLike = Board | str | Iterable[Any]
Boards = Board | PathLike | Iterable[BoardLike | PathLike]


class Options(TypedDict, total=False):
    """The options of `satcurl solve`, but for the throw limit."""

    encoding: Choice
    encoding_params: Mapping[str, Any]
    prune: Choice
    prune_params: Mapping[str, Any]
    strategy: Choice
    strategy_params: Mapping[str, Any]
    backend: str
    branching: str | None
    amo: str | None
    params: Mapping[str, Any]
    solver_command: str | None
    time_limit: float | None
    memory_limit: float | None
    seed: int
    check: Check
    log: bool


def api_function(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a wrong call or a failure of the system a SatcurlError, and protect the inputs."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise UsageError(f"{function.__name__}(): {error}") from None
        for name, value in given.items():
            default = signature.parameters[name].default
            if inspect.isfunction(default) and not callable(value):
                raise UsageError(f"{name} must be a function, not {value!r}")
        with system_errors(), protecting_inputs():
            return function(*args, **kwargs)

    return checked


@contextmanager
def system_errors() -> Iterator[None]:
    try:
        yield
    except (SatcurlError, BrokenPipeError):  # a closed pipe ends a command quietly
        raise
    except OSError as error:
        cause = f"{error.filename or 'cannot go on'}: {error.strerror or error}"
        raise SatcurlError(cause) from error
    except MemoryError:
        raise Stopped("memory", "the system ran out of memory") from None


def make_config(max_throws: int | None, options: Mapping[str, Any]) -> Config:
    for name in options:
        check_name("option", name, Options.__annotations__)
    return Config(max_throws, **options)


def whole_number(value: object, what: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex) or int(value) < least:
        raise UsageError(f"{what} must be a whole number from {least} up, not {value!r}")
    return int(value)


def as_list(values: Any) -> list[Any]:
    """One value, or several, as a list."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if several else [values]


def as_board(board: BoardLike | PathLike) -> Board:
    """A board, anything that `Board` takes, or the path of a file with one board."""
    if not is_path(board):
        return board if isinstance(board, Board) else Board(board)  # type: ignore[arg-type]
    if len(boards := read(board)) > 1:
        raise InputError(f"{board} holds {len(boards)} boards; pick one from satcurl.read(path)")
    return boards[0]


def as_boards(boards: Boards) -> list[Board]:
    """The boards in a file, or in a list of boards and files."""
    items = [boards] if isinstance(boards, Board | str | os.PathLike) else boards
    if not isinstance(items, Iterable):
        raise InputError(f"expected boards or the paths of their files, not {boards!r}")
    return [
        board for each in items for board in (read(each) if is_path(each) else [as_board(each)])
    ]


def is_path(value: object) -> TypeGuard[PathLike]:
    """A text of one line is a path unless it is a board."""
    if not isinstance(value, str) or "\n" in value:
        return isinstance(value, os.PathLike)
    try:
        Board(value)
    except InputError:
        return os.path.exists(value) or bool(re.search(r"[/\\]|\.[a-z]{2,4}$", value))  # noqa: PTH110
    return False
