"""A certificate's claim, its files and its formula."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from satcurl.certificates import reference_v1, reference_v2
from satcurl.certificates.clauses import Clauses, flatten, shifted
from satcurl.errors import CheckFailed, InputError
from satcurl.puzzle.board import Board
from satcurl.runtime.limits import Limits

FORMAT = 2
LITERALS_PER_BRICK = 60  # in one throw of either formula, counted low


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
        """The throws within which the proof must show that no plan exists."""
        return reference_v1.horizon_to_refute(self._rows(), self.max_throws, self.throws)

    def settles(self, max_throws: int | None) -> bool:
        """Whether the board's answer at this throw limit follows from the claim."""
        return self.plan is not None or self.horizon() >= self.board.throw_limit(max_throws)

    def formula(self, limits: Limits) -> Clauses:
        """The reference formula. Raises Stopped at once if it is far too large."""
        horizon = self.horizon()
        size = LITERALS_PER_BRICK * self.board.throw_limit(None) * horizon
        limits.check_size(size, "the reference formula")
        if self.version == 1:
            return flatten(reference_v1.clauses(self._rows(), horizon))
        start, throw, end, stride = reference_v2.game(self._rows())
        first_throw = flatten(throw)
        limits.check_size(len(first_throw) * horizon, "the reference formula")
        throws = [shifted(first_throw, t * stride) for t in range(horizon)]
        return np.concatenate([flatten(start), *throws, shifted(flatten(end), horizon * stride)])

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
        known = version in range(1, FORMAT + 1)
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
