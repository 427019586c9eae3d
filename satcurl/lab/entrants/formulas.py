"""The formulas that a plug-in gives the solver in its trial, as one hash."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from satcurl.errors import SatcurlError
from satcurl.formula.cpsat_text import literal_of
from satcurl.formula.formula import Formula, split_rows
from satcurl.lab.entrants.hashes import digest
from satcurl.puzzle.board import Board
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver
from satcurl.solving.strategies import decide

# It takes seven throws in all four directions. Each level of pruning leaves other facts, and allows
# plans of five to ten throws, so the encoding always runs and a change to any plug-in shows.
TRIAL_BOARD = Board("..##.\nG####\n#S.##\n#..##\n#####")
TRIAL_THROWS = 10
_REFERENCE = re.compile(r"(?:literals?|vars|f_direct|f_inverse|index|target): (-?\d+)")
_NUMBERING = re.compile(rf"{_REFERENCE.pattern}|(?:name|intervals): .*")


def trial_formulas(config: Config) -> str | None:
    """Solves the trial board, then asks about it as an offset does. None if a limit stops that."""
    if config.plugins["strategy"].builtin:  # other strategies depend on which plan is found first
        config = replace(config, strategy="windows")
    # A function runs in a fork of the user's process, in which sets have an order of their own.
    # That order may change which variables meet in a constraint, so only the counts are kept.
    rounds = 0 if any(callable(each.choice) for each in config.plugins.values()) else 2
    seen: list[object] = []
    solver = Solver(config, on_problem=lambda problem: seen.append(_shape(problem.model, rounds)))
    for strategy in (None, decide):
        with suppress(SatcurlError):  # the runs will report it
            result = solver.solve(TRIAL_BOARD, strategy)
            if result.stopped_by in ("time", "memory"):
                return None
            answered = (call for call in result.calls if call["answer"] in ("plan", "no plan"))
            seen += [(call["shortest"], call["horizon"], call["objective"]) for call in answered]
            seen.append(result.lower_bound)  # its answer, whichever plan was found
    return digest(seen)


def _shape(model: Any, rounds: int) -> int:
    """A hash that does not depend on how variables are numbered, or constraints ordered.

    A literal starts with its sign as its colour. Each round of colour refinement then adds the
    colours of the constraints in which it and its negation occur.
    """
    constraints = [(zlib.crc32(kind.encode()), row) for kind, row in _constraints(model)]
    colours = {literal: int(literal > 0) for _, row in constraints for literal in row}

    def coloured() -> list[int]:
        return [hash((kind, *sorted(map(colours.__getitem__, row)))) for kind, row in constraints]

    for _ in range(rounds):
        sums: Counter[int] = Counter()
        for colour, (_, row) in zip(coloured(), constraints):
            for literal in row:
                sums[literal] += colour
        colours = {each: hash((old, sums[each], sums[-each])) for each, old in colours.items()}
    return sum(coloured())


def _constraints(model: Any) -> Iterator[tuple[str, list[int]]]:
    """The kind and the literals of each constraint of a Formula or of a CP-SAT proto."""
    if isinstance(model, Formula):
        yield f"{model.variable_count} variables", []
        yield from (("or", row) for row in split_rows(model.clauses))
        yield from (("implies", [-row[0], *row[1:]]) for row in split_rows(model.implications))
        yield from (("exactly one", row) for row in split_rows(model.exactly_ones))
        yield from (("at most one", row) for row in split_rows(model.at_most_ones))
        yield from zip((f"at most {k}" for k in model.ks), split_rows(model.at_most_ks))
        return
    for index, variable in enumerate(model.variables):
        yield str(list(variable.domain)), [literal_of(index)]
    for text in map(str, model.constraints):
        literals = [literal_of(int(each)) for each in _REFERENCE.findall(text)]
        yield " ".join(sorted(_NUMBERING.sub("", text).split())), literals
