"""A cross-check of a contest solution, which reads a whole file and prints an answer per board."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from satcurl.errors import UsageError
from satcurl.lab.checking.jobs import as_if_alone
from satcurl.lab.checking.samples import Suite, fits_the_contest
from satcurl.lab.checking.shrink import chunks, shrink, simpler_boards
from satcurl.lab.checking.tallies import Counterexample, Crosscheck, Tally, Watchers
from satcurl.lab.checking.truth import shortest_plan
from satcurl.pictures.terminal import printable
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.oracle_check import CONTEST_THROWS
from satcurl.puzzle.writer import contest_text
from satcurl.runtime.commands import run_command
from satcurl.runtime.limits import Limits
from satcurl.runtime.process import Ended, how_it_ended
from satcurl.runtime.words import split_command

CONTEST_BOARDS = 100  # in one file
SECONDS_PER_FILE = 10
SHRINK_SECONDS = 30
# While shrinking, a run counts as hung after a second and a few times the slowest good run.
LEAST_PATIENCE, PATIENCE = 1, 3
MOST_OUTPUT, LINES_SHOWN, LINE_SHOWN = 1 << 16, 10, 200

ContestFile = tuple[Board, ...]
Command = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Run(NamedTuple):
    boards: ContestFile
    wrong: str  # what went wrong, if anything
    ended: Ended

    @property
    def hung(self) -> bool:
        return self.ended.stopped is not None and self.ended.stopped.cause == "time"


class ContestSolution:
    def __init__(self, command: Command, seconds: float | None, mib: float | None) -> None:
        self._words, self._seconds, self._mib = _words(command), seconds or SECONDS_PER_FILE, mib
        self.name = shlex.join(self._words)
        self._latest = 0.0

    def check(self, boards: ContestFile, seconds: float | None = None) -> Run:
        limits, text = Limits(seconds or self._seconds, self._mib), contest_text(boards)
        ended = run_command(self._words, limits, text.encode(), most_output=MOST_OUTPUT)
        self._latest = ended.seconds
        return Run(boards, _what_went_wrong(ended, [_answer(board) for board in boards]), ended)

    def shrunk(self, fault: Run, slowest: float) -> tuple[Run, bool]:
        """The fault on the smallest input found, and whether that is minimal."""
        seconds = min(self._seconds, LEAST_PATIENCE + PATIENCE * slowest)

        def fails(boards: ContestFile) -> Run | None:
            run = self.check(boards, seconds if fault.hung else None)
            return run if run.wrong and run.hung == fault.hung else None

        found, minimal = shrink(
            fault.boards, fault, _simpler_files, fails, lambda _: self._latest, SHRINK_SECONDS
        )
        if fault.hung and found is not fault and seconds < self._seconds:
            confirmed = self.check(found.boards)
            return (confirmed, minimal) if confirmed.wrong else (fault, False)
        return found, minimal


def check_program(
    program: ContestSolution, suites: Iterable[Suite], watchers: Watchers, jobs: int
) -> Crosscheck:
    tallies, slowest = [], 0.0
    for suite in suites:
        tallies.append(tally := Tally(suite.name, len(suite.boards)))
        watchers.on_stage(suite.name)
        boards = tuple(filter(fits_the_contest, suite.boards))
        for _ in range(len(suite.boards) - len(boards)):
            tally.count("the contest allows no such size")
            watchers.on_board(tally)
        files = [boards[at : at + CONTEST_BOARDS] for at in range(0, len(boards), CONTEST_BOARDS)]
        runs = as_if_alone(lambda file: [program.check(file)], files, jobs, lambda run: run.wrong)
        fault = None
        with closing(runs):
            for run in runs:
                if run.wrong:
                    fault = run
                    break
                slowest = max(slowest, run.ended.seconds)
                for _ in run.boards:
                    tally.count()
                    watchers.on_board(tally)
        if fault:
            watchers.on_stage(f"{suite.name}, shrinking a failure")
            tally.failure = _counterexample(*program.shrunk(fault, slowest))
            watchers.on_board(tally)
            break
    return Crosscheck(program.name, f"limit: {CONTEST_THROWS} throws", tallies)


def _words(command: Command) -> list[str]:
    """A text is split as a shell would split it, unless it names a program as it stands."""
    if isinstance(command, os.PathLike):
        command = [Path(command).absolute()]
    is_program = isinstance(command, str) and shutil.which(command)
    words = [str(command)] if is_program else split_command(command)
    if not words:
        raise UsageError("the command is empty")
    if not shutil.which(words[0]):
        raise UsageError(
            f"cannot run {words[0]}: no such program, or it is not executable. "
            "Name one in this folder as ./a.out, and a script as 'python3 solution.py'"
        )
    return words


@lru_cache(4 * CONTEST_BOARDS)
def _answer(board: Board) -> str:
    return str(fewest_throws(board, CONTEST_THROWS) or -1)


def _lines(run: Ended) -> list[str]:
    return list(filter(None, map(str.strip, run.output.decode(errors="replace").splitlines())))


def _what_went_wrong(run: Ended, expected: list[str]) -> str:
    if run.stopped:
        return f"it does not finish: {run.stopped}"
    if run.code:
        return f"it crashes: {how_it_ended(run.code)}"
    lines = _lines(run)
    for number, (line, answer) in enumerate(zip(lines, expected), 1):
        if line != answer:
            return f"its answer to board {number} is {line[:LINE_SHOWN]!r}, not {answer}"
    if len(lines) != len(expected) or run.truncated:
        return f"it prints {'more' if len(lines) >= len(expected) else 'fewer'} lines than boards"
    return ""


def _simpler_files(boards: ContestFile) -> Iterator[ContestFile]:
    largest_first = sorted(range(len(boards)), key=lambda index: -len(boards[index].grid))
    for dropped in map(set, chunks(largest_first)):
        if rest := tuple(board for index, board in enumerate(boards) if index not in dropped):
            yield rest
    for index, board in enumerate(boards):
        for simpler in filter(fits_the_contest, simpler_boards(board)):
            yield (*boards[:index], simpler, *boards[index + 1 :])


def _counterexample(fault: Run, minimal: bool) -> Counterexample:
    lines, errors = _lines(fault.ended), fault.ended.errors.splitlines()
    shown = lines[: len(fault.boards) + LINES_SHOWN]
    sections = {
        f"{'The smallest failing' if minimal else 'A failing'} input:": [
            contest_text(fault.boards)
        ],
        "Expected:": [_explained(board) for board in fault.boards],
        "The program printed:": _as_text(shown) or ["nothing"],
        "The end of its standard error:": _as_text(errors[-LINES_SHOWN:]),
    }
    parts = ["\n".join([title, *text]).rstrip() for title, text in sections.items() if text]
    account = "\n\n".join([f"{fault.wrong[0].upper()}{fault.wrong[1:]}.", *parts])
    expected = "\n".join(map(_answer, fault.boards))
    return Counterexample([*fault.boards], "program", "\n".join(lines), expected, minimal, account)


def _as_text(lines: list[str]) -> list[str]:
    return [printable(line[:LINE_SHOWN]) for line in lines]


def _explained(board: Board) -> str:
    answer = _answer(board)
    if answer != "-1":
        return f"{answer:4}the plan {shortest_plan(board, int(answer))}"
    if plan := shortest_plan(board):
        return f"{answer:4}the shortest plan, {plan}, takes {len(plan)} throws"
    return f"{answer:4}no plan wins within {CONTEST_THROWS} throws"
