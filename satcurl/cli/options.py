"""The options that several commands share. Those of a run are made from `Config`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from satcurl.errors import UsageError
from satcurl.plugins import PluginKind
from satcurl.plugins.parameters import Typed
from satcurl.puzzle.board import Board
from satcurl.puzzle.reader import read
from satcurl.solving.config import KINDS, OPTIONS, Config, flag, options_of

SOLVER_OPTIONS = list(options_of("method", "run"))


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


def _complete_plugin(kind: PluginKind, prefix: str, **_: Any) -> list[str]:
    from argcomplete.completers import FilesCompleter

    return [*kind.names(), *FilesCompleter(["py"])(prefix)]


def add_options(
    parser: argparse.ArgumentParser, names: Sequence[str], repeatable: Sequence[str] = ()
) -> None:
    """An option that is not given is absent from the result, so defaults live in Config alone.

    A plug-in's option brings that for its parameters with it.
    """
    kinds = {kind.option: kind for kind in KINDS}
    readers = {int: whole_number(0), int | None: throw_limit, float | None: float}
    for name, option in OPTIONS.items():
        if name not in names and not (option.owner in kinds and option.owner in names):
            continue
        store = "append" if name in repeatable or option.owner else "store"
        add = partial(parser.add_argument, dest=name, default=argparse.SUPPRESS)
        if option.when_off:
            add(flag(name), action=f"{store}_const", const=True, help=option.help)
            add(flag(f"no_{name}"), action=f"{store}_const", const=False, help=option.when_off)
            continue
        pair = _typed_assignment if option.owner in kinds else assignment
        action = add(
            flag(name),
            action=store,
            type=pair if option.owner else readers.get(option.type, str),
            choices=list(option.choices) or None,
            metavar=option.metavar,
            help=option.help,
        )
        if name in kinds:
            action.completer = partial(_complete_plugin, kinds[name])  # type: ignore[attr-defined]


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, as the keywords of Config and of the Python API."""
    return {
        name: dict(value) if OPTIONS[name].owner else value
        for name, value in vars(args).items()
        if name in SOLVER_OPTIONS
    }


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


def add_study_options(parser: argparse.ArgumentParser, names: Sequence[str]) -> None:
    """These options of a run, which may be repeated to compare values, and where runs are done."""
    add_options(parser, names, names)
    parser.add_argument(
        "--file",
        dest="listed_files",
        action="append",
        metavar="PATH",
        help="a further input of the entrants, or a pattern, to store with the results",
    )
    parser.add_argument(
        "--retry",
        nargs="*",
        metavar="OUTCOME",
        help="do failed runs again: timeout, memory, crash or wrong (all but wrong)",
    )
    add_jobs(parser, None, "the most runs at a time (one per core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def study_keywords(args: argparse.Namespace) -> dict[str, Any]:
    """Those of `add_study_options` that were given, as the keywords of `satcurl.bench`."""
    given = given_options(args)
    for key in [key for key in given if OPTIONS[key].owner]:
        pairs = getattr(args, key)
        given[key] = {name: [value for n, value in pairs if n == name] for name in given[key]}
    for key in given.keys() & {"time_limit", "memory_limit"}:
        given[key], *others = given[key]
        if others:
            raise UsageError(f"a study has one {flag(key)}; run it again for another")
    more = {"seeds": given.pop("seed", None), "files": args.listed_files}
    retry = args.retry or args.retry is not None
    where = {"retry": retry, "jobs": args.jobs, "scheduler": args.scheduler}
    return given | where | {key: value for key, value in more.items() if value}


def remark(text: str) -> None:
    print(f"satcurl: {text}", file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
