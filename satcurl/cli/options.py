"""The options that several commands share, declared once."""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from satcurl.backends import BACKENDS
from satcurl.errors import UsageError
from satcurl.formula.cnf import AT_MOST_ONE, DEFAULT_AT_MOST_ONE
from satcurl.plugins import Kind
from satcurl.plugins.parameters import Typed
from satcurl.puzzle.board import Board
from satcurl.puzzle.reading import read
from satcurl.solving.config import KINDS, Config
from satcurl.solving.model import BRANCHINGS, DEFAULT_BRANCHING


def whole_number(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or len(text) > 100 or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} up")
        return int(text)

    return convert


def throw_limit(text: str) -> int | None:
    return None if text.lower() == "none" else whole_number(0)(text)


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name.strip(), value.strip()


def _typed_assignment(text: str) -> tuple[str, Typed]:
    name, value = assignment(text)
    return name, Typed(value)


def _complete_plugin(kind: Kind, prefix: str, **_: Any) -> list[str]:
    from argcomplete.completers import FilesCompleter

    return [*kind.names(), *FilesCompleter(["py"])(prefix)]


def _named(what: str, names: Sequence[str], default: object) -> dict[str, Any]:
    return {"choices": names, "metavar": "NAME", "help": f"{what}: {', '.join(names)} ({default})"}


def _plugin(default: object) -> dict[str, Any]:
    return {
        "metavar": "NAME",
        "help": f"a name from `satcurl list`, or your own FILE.py ({default})",
    }


def _parameter(what: str, convert: Callable[[str], object] = _typed_assignment) -> dict[str, Any]:
    return {
        "type": convert,
        "action": "append",
        "metavar": "NAME=VALUE",
        "help": f"set a parameter of the {what}; may be repeated",
    }


OPTIONS: dict[str, dict[str, Any]] = {
    "max_throws": {
        "type": throw_limit,
        "metavar": "N",
        "help": f"the throw limit, or none for no limit ({Config.max_throws})",
    },
    "encoding": _plugin(Config.encoding),
    "encoding_param": _parameter("encoding"),
    "prune": _plugin(Config.prune),
    "prune_param": _parameter("pruning level"),
    "strategy": _plugin(Config.strategy),
    "strategy_param": _parameter("strategy"),
    "backend": _named("the solver", list(BACKENDS), Config.backend),
    "branching": _named("CP-SAT's branching order", list(BRANCHINGS), DEFAULT_BRANCHING),
    "amo": _named("at-most-one for SAT solvers", list(AT_MOST_ONE), DEFAULT_AT_MOST_ONE),
    "param": _parameter("back end's solver", assignment),
    "solver_command": {
        "metavar": "COMMAND",
        "help": "the DIMACS solver of --backend external (cadical)",
    },
    "time_limit": {
        "type": float,
        "metavar": "SECONDS",
        "help": "per board, building and checking included",
    },
    "memory_limit": {"type": float, "metavar": "MIB", "help": "per board"},
    "seed": {"type": whole_number(0), "metavar": "N", "help": "the random seed (0)"},
}
SOLVER_OPTIONS = list(OPTIONS)


def add_options(
    parser: argparse.ArgumentParser, names: Sequence[str], repeatable: Sequence[str] = ()
) -> None:
    """An option that is not given is absent from the result, so defaults live in Config alone.

    A plug-in's option brings that for its parameters with it.
    """
    kinds = {kind.option: kind for kind in KINDS}
    wanted = {*names, *(f"{name}_param" for name in names if name in kinds)}
    for name in filter(wanted.__contains__, OPTIONS):
        settings = {**OPTIONS[name], **({"action": "append"} if name in repeatable else {})}
        flag = "--" + name.replace("_", "-")
        action = parser.add_argument(flag, default=argparse.SUPPRESS, **settings)
        if name in kinds:
            action.completer = partial(_complete_plugin, kinds[name])  # type: ignore[attr-defined]


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, as the keywords of Config and of the Python API."""
    given = {name: value for name, value in vars(args).items() if name in OPTIONS}
    for name in [name for name in given if name.endswith("param")]:
        given[f"{name}s"] = dict(given.pop(name))
    return given


def config_from(args: argparse.Namespace, **more: Any) -> Config:
    return Config(**{**given_options(args), **more})


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="board files; - or none reads standard input"
    )


def read_boards(files: Sequence[str]) -> list[Board]:
    """All files are read before any work starts, so a fault in one comes before any answer."""
    if not files and sys.stdin.isatty():
        remark("reading boards from standard input; end with Ctrl-D")
    return [board for file in files or ["-"] for board in read(file)]


def add_one_board(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a board file; - reads standard input")
    parser.add_argument(
        "--board", type=whole_number(1), metavar="N", help="which board of several, from 1"
    )


def one_board(args: argparse.Namespace, otherwise: str = "") -> Board:
    boards = read(args.file)
    if (args.board is None and len(boards) > 1) or (args.board or 1) > len(boards):
        raise UsageError(
            f"{args.file} holds {counted(len(boards), 'board')}; "
            f"choose one with --board N, from 1 to {len(boards)}{otherwise}"
        )
    return boards[(args.board or 1) - 1]


def add_output(parser: argparse.ArgumentParser, metavar: str, what: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar=metavar, help=what)


def add_jobs(parser: argparse.ArgumentParser, default: int | None, what: str) -> None:
    parser.add_argument(
        "-j", "--jobs", type=whole_number(1), default=default, metavar="N", help=what
    )


def remark(text: str) -> None:
    print(f"satcurl: {text}", file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
