"""A certificate's claim, its files and its formula."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from satcurl.certificates import reference_v1
from satcurl.errors import CheckFailed, InputError
from satcurl.formula.cnf import dimacs_lines
from satcurl.formula.formula import in_blocks
from satcurl.puzzle.board import Board
from satcurl.runtime.limits import Limits

FORMAT = 1
REFERENCES = {1: reference_v1}
# Of the checker, which needs more than the solver.
BYTES_PER_CLAUSE = 700


@dataclass(frozen=True)
class Claim:
    """`plan` is a shortest plan; without one, none exists within `max_throws`."""

    board: Board
    max_throws: int | None
    plan: str | None
    version: int = FORMAT

    @property
    def throws(self) -> int | None:
        return None if self.plan is None else len(self.plan)

    def horizon(self) -> int:
        reference = REFERENCES[self.version]
        return int(reference.horizon_to_refute(self._rows(), self.max_throws, self.throws))

    def formula(self, limits: Limits) -> list[int]:
        """The reference formula, as clauses that each end in 0."""
        width, height = self.board.width, self.board.height
        per_step = (
            12 * width * height + 22 * self.board.throw_limit(None) + (width**2 + height**2) // 2
        )
        limits.check_room(per_step * self.horizon() * BYTES_PER_CLAUSE, "the reference formula")
        rows: list[int] = []
        for number, clause in enumerate(
            REFERENCES[self.version].clauses(self._rows(), self.horizon())
        ):
            rows += clause
            rows.append(0)
            if number % 100_000 == 0:
                limits.check_time()
        return rows

    def __str__(self) -> str:
        if self.plan is not None:
            return f"{len(self.plan)} ({self.plan}) is the fewest throws"
        return "no plan wins" + (
            "" if self.max_throws is None else f" within {self.max_throws} throws"
        )

    def to_json(self) -> str:
        fields = {
            "format": self.version,
            "name": self.board.name,
            "board": self._rows(),
            "max_throws": self.max_throws,
            "throws": self.throws,
            "plan": self.plan,
        }
        return json.dumps(fields, indent=1) + "\n"

    def _rows(self) -> list[str]:
        return str(self.board).split()


def read_claim(path: Path) -> Claim:
    """Raises CheckFailed for a damaged file, and InputError for one from a later release."""
    try:
        fields: dict[str, Any] = json.loads(path.read_bytes())
        version, limit, plan = fields["format"], fields["max_throws"], fields["plan"]
        known = version in REFERENCES
        if known:
            claim = Claim(Board(fields["board"]), limit, plan, version)
            well_formed = (limit is None or (type(limit) is int and limit >= 0)) and (
                isinstance(plan, str | None) and fields["throws"] == claim.throws
            )
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise CheckFailed(f"the claim cannot be read ({type(error).__name__}: {error})") from None
    if not known:
        raise InputError(f"{path}: certificate format {version!r} is unknown; upgrade satcurl")
    if not well_formed:
        raise CheckFailed("the claim's max_throws, throws and plan do not fit together")
    return claim


def dimacs(rows: list[int]) -> Iterator[str]:
    yield f"p cnf {max(map(max, in_blocks(rows)))} {rows.count(0)}\n"
    yield from dimacs_lines(rows)
