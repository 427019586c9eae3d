"""The formats of an export: their files, their options and the limit on their size."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from satcurl.errors import Stopped, UsageError, check_name
from satcurl.exporting.minizinc import minizinc_text
from satcurl.exporting.models import MODEL_OPTIONS, ModelText
from satcurl.exporting.pddl import Task
from satcurl.formula.cnf import AT_MOST_ONE, DEFAULT_AT_MOST_ONE
from satcurl.puzzle.board import Board
from satcurl.reach.facts import Reach
from satcurl.runtime.files import check_output, is_stream, write_together
from satcurl.runtime.guard import guarded
from satcurl.runtime.limits import MIB, Limits
from satcurl.solving.config import Config, flag

DEFAULT_MAX_SIZE = 256  # MiB
SMALLER_EXPORT = "lower --max-throws, or allow more with --memory-limit"
LIMITS = ("time_limit", "memory_limit")


@dataclass(frozen=True)
class Format:
    suffix: str  # of each board's file, when there are several
    options: tuple[str, ...] = ()  # those that act on it, besides the limits


FORMATS = {
    "dimacs": Format(".cnf", (*MODEL_OPTIONS, "amo")),
    "wcnf": Format(".wcnf", (*MODEL_OPTIONS, "amo")),
    "wcnf2022": Format(".wcnf", (*MODEL_OPTIONS, "amo")),
    "cpsat": Format(".pb.txt", MODEL_OPTIONS),
    "minizinc": Format(".mzn"),
    "pddl": Format(""),
}


@dataclass(frozen=True, repr=False)
class Exported:
    """The files that `export` wrote, board by board."""

    format: str
    output: Path
    files: list[Path]

    def __str__(self) -> str:
        if len(self.files) > 2:
            return f"wrote {len(self.files):,} files to {self.output}"
        return "wrote " + (" and ".join(map(str, self.files)) or "no files")

    def __repr__(self) -> str:
        return f"<Exported {self.format}: {self}>"


class Exporter:
    def __init__(
        self, format: str, max_throws: int | None, max_size: float, options: Mapping[str, Any]
    ) -> None:
        check_name("format", format, FORMATS)
        given = {name: value for name, value in options.items() if value is not None}
        _check_options(format, given)
        self.amo = given.pop("amo", DEFAULT_AT_MOST_ONE)
        check_name("at-most-one lowering", self.amo, AT_MOST_ONE)
        if not (isinstance(max_size, int | float) and max_size > 0):
            raise UsageError(f"max_size must be a number above 0, not {max_size!r}")
        self.format, self.max_size = format, max_size
        self.config = Config.from_keywords(max_throws=max_throws, **given)
        encoding = self.config.loaded_encoding
        if encoding.native and self.format != "cpsat":
            raise UsageError(
                f"the encoding {encoding.name} is written on CP-SAT's own constraints; "
                "export it with --format cpsat, or choose a Boolean encoding"
            )

    def write(self, board: Board, output: Path) -> list[Path]:
        """Write one board, and return its files."""
        files = self._files(output)
        limits = Limits(self.config.time_limit, self.config.memory_limit, SMALLER_EXPORT)

        def work(_: object) -> list[list[str | bytes]]:
            return list(map(list, islice(self._contents(board, limits), len(files))))

        # All is worked out first, so that a limit or a fault leaves no part of an export.
        write_together(zip(files, guarded(work, limits)))
        return files

    def write_all(self, boards: Sequence[Board], folder: Path) -> list[Path]:
        """Write each board into the folder, under its number in the list."""
        _check_folder(folder, "several boards")
        digits, suffix = len(str(len(boards))), FORMATS[self.format].suffix
        outputs = [folder / f"{number:0{digits}}{suffix}" for number in range(1, len(boards) + 1)]
        for output in outputs:
            self._files(output)  # so that a refusal comes before any file is written
        files = []
        for number, (board, output) in enumerate(zip(boards, outputs), 1):
            try:
                files += self.write(board, output)
            except UsageError as error:
                raise UsageError(f"board {number}: {error}") from None
            except Stopped as error:
                raise Stopped(error.cause, f"board {number}: {error}") from None
        return files

    def _files(self, output: Path) -> list[Path]:
        """The files of one board, or UsageError if they may not be written."""
        if self.format == "pddl":
            _check_folder(output, "PDDL's two files")
            files = [output / "domain.pddl", output / "problem.pddl"]
        elif output.is_dir() and not is_stream(output):
            raise UsageError(f"{output} is a folder; name a file, or pass --all")
        elif self.format == "minizinc" or is_stream(output):
            files = [output]
        else:
            files = [output, output.with_name(output.name + ".map.json")]
        for file in files:
            check_output(file)
        return files

    def _contents(self, board: Board, limits: Limits) -> Iterator[Iterable[str | bytes]]:
        """The content of each file, worked out only when it is asked for."""
        max_throws = self.config.max_throws
        if self.format == "minizinc":
            yield minizinc_text(board, max_throws)
        elif self.format == "pddl":
            task = Task(board, max_throws)
            self._check_size(task.estimated_bytes(), "the domain", "pass a lower --max-throws")
            yield task.domain()
            yield task.problem()
        else:
            model = self._model(board, limits)
            yield getattr(model, self.format)()
            yield [model.variable_map()]

    def _model(self, board: Board, limits: Limits) -> ModelText:
        pruning = self.config.pruning(board, limits)
        horizon = pruning.longest(board.throw_limit(self.config.max_throws))
        bound = pruning.bound(horizon) or 1
        advice = (
            f"pass a --max-throws nearer to {bound}, the lower bound "
            "(`satcurl solve --max-throws none` gives the optimum)"
        )
        # Forecast from models of a few spare throws, which cost little beside the export.
        spare = 1
        while spare * 16 <= horizon - bound:
            forecast = self._forecast(pruning.unroll(1, bound + spare), horizon, limits)
            self._check_size(forecast, f"the model of {horizon:,} throws", advice)
            spare *= 2
        return ModelText(pruning.unroll(1, horizon), self.config, self.amo, limits)

    def _forecast(self, trial: Reach, horizon: int, limits: Limits) -> float:
        """The bytes of the trial's model, with a step like its widest for each further throw.

        Steps grow wider as the horizon grows, so this tends to fall short.
        """
        model = ModelText(trial, self.config, self.amo, limits)
        size: int = sum(map(len, getattr(model, self.format)()))
        share = max(step.size() for step in trial.steps) / max(1, trial.size())
        return size * (1 + share * (horizon - trial.horizon))

    def _check_size(self, size: float, what: str, advice: str) -> None:
        if size > self.max_size * MIB:
            raise UsageError(
                f"{what} is forecast to take {math.ceil(size / MIB):,} MiB or more, and the "
                f"limit is {self.max_size:,g} MiB; {advice}, or raise --max-size"
            )


def _check_options(format: str, options: Mapping[str, Any]) -> None:
    for name in options:
        takers = [other for other in FORMATS if name in (*FORMATS[other].options, *LIMITS)]
        if not takers:
            raise UsageError(f"unknown option {name!r} for an export")
        if format not in takers:
            others = ", ".join(takers)
            raise UsageError(f"{flag(name)} has no effect on {format}; it works with {others}")


def _check_folder(folder: Path, what: str) -> None:
    if is_stream(folder) or folder.is_file():
        raise UsageError(f"{what} need a folder, and {folder} is not one")
