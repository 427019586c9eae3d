"""What the functions of the API share: their options, their boards and their errors."""

import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, SupportsIndex, TypeGuard, TypeVar

from satcurl.errors import InputError, SatcurlError, Stopped, UsageError
from satcurl.puzzle.board import Board
from satcurl.puzzle.reader import read
from satcurl.runtime.arguments import as_list as as_list
from satcurl.runtime.files import as_path as as_path
from satcurl.runtime.files import protecting_inputs

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
PathLike = str | os.PathLike[str]
BoardLike = Board | str | Iterable[Any]
Boards = Board | PathLike | Iterable[BoardLike | PathLike]


def api_function(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a wrong call or a failure of the system a SatcurlError, and protect the inputs."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        try:
            call = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise UsageError(f"{function.__name__}(): {error}") from None
        for name, value in call.arguments.items():
            default = signature.parameters[name].default
            if inspect.isfunction(default) and not callable(value):
                raise UsageError(f"{name} must be a function, not {value!r}")
            if name not in ("board", "boards", "source"):  # a board may be a large array
                call.arguments[name] = without_numpy(value)
        with system_errors(), protecting_inputs():
            return function(*call.args, **call.kwargs)

    return checked


def without_numpy(value: Any) -> Any:
    """The value with Python's numbers and lists in place of those of NumPy and pandas."""
    if hasattr(type(value), "tolist"):
        value = value.tolist()
    if type(value) in (list, tuple, set):
        return type(value)(map(without_numpy, value))
    if isinstance(value, Mapping):
        return {without_numpy(key): without_numpy(each) for key, each in value.items()}
    return value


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


def whole_number(value: object, what: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex) or int(value) < least:
        raise UsageError(f"{what} must be a whole number from {least} up, not {value!r}")
    return int(value)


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
