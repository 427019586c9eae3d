"""A study, and the runs that it stands for."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from satcurl.errors import UsageError
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.hashes import digest
from satcurl.lab.entrants.identity import Identity
from satcurl.lab.families import known_optimum, origin_of
from satcurl.lab.families.batch import Batch
from satcurl.puzzle.board import Board

MAX_RUNS = 2_000_000


@dataclass(frozen=True)
class Instance:
    """A board at a throw limit."""

    board: Board
    max_throws: int | None
    family: str
    source: str
    copy: int = 0  # how many equal boards came before it

    @cached_property
    def key(self) -> str:
        return f"{self.board.digest()}-{self.copy}-{self.max_throws}"

    @cached_property
    def description(self) -> dict[str, Any]:
        board = self.board
        return {
            "instance": self.key,
            "board_hash": board.digest(),
            "name": board.name,
            "source": self.source,
            "family": self.family,
            "parameters": (origin_of(board) or ("", {}))[1],
            "width": board.width,
            "height": board.height,
            "bricks": board.throw_limit(None) - 1,
            "known_optimum": known_optimum(board),
        }


class BoardSet(NamedTuple):
    boards: Sequence[Board] | Batch
    source: str
    family: str | None = None  # without one, each board's own, or else the file's name
    max_throws: Sequence[int | None] = ()
    optima: range | None = None  # only the boards whose names give such an optimum

    def chosen(self, boards: Sequence[Board]) -> "BoardSet":
        """With these boards, as far as they pass the filter."""
        passing = [
            b for b in boards if self.optima is None or (known_optimum(b) or 0) in self.optima
        ]
        return self._replace(boards=passing)

    def family_of(self, board: Board) -> str:
        return self.family or (origin_of(board) or [PurePath(self.source).stem])[0]

    def families(self) -> list[str]:
        return [self.family] if self.family else list(map(self.family_of, self.boards))


class Run(NamedTuple):
    key: str
    instance: Instance
    identity: Identity
    head: dict[str, Any]  # the keys that the entrant's records share
    seed: int
    offset: int | None
    max_throws: int | None

    def fields(self) -> dict[str, Any]:
        """The keys of the record that are known before the run."""
        config = self.head["config"] | {"max_throws": self.max_throws, "seed": self.seed}
        known = self.instance.description | self.head | {"config": config}
        return {"key": self.key, **known, "horizon_offset": self.offset}


@dataclass
class Study:
    board_sets: list[BoardSet]
    entrants: list[Entrant]
    seeds: Sequence[int]
    offsets: Sequence[int]  # horizons relative to each board's optimum
    limits: Mapping[str, float]  # time_limit and memory_limit
    remarks: list[str] = field(default_factory=list)
    file: bytes | None = None  # the TOML that it was read from
    compare: bool = False  # whether it is a comparison of encodings
    left_out: dict[str, str] = field(default_factory=dict)  # why an instance has no optimum

    def __post_init__(self) -> None:
        boards = sum(len(each.boards) * len(each.max_throws) for each in self.board_sets)
        runs = boards * len(self.entrants) * len(self.seeds) * (len(self.offsets) or 1)
        if runs > MAX_RUNS:
            raise UsageError(f"the study has {runs:,} runs; the limit is {MAX_RUNS:,}")

    @cached_property
    def instances(self) -> list[Instance]:
        copies: Counter[tuple[Board, int | None]] = Counter()
        instances = []
        for each in self.board_sets:
            for number, board in enumerate(each.boards, 1):
                family, source = each.family_of(board), f"{each.source}, board {number}"
                for limit in dict.fromkeys(each.max_throws):
                    instances.append(Instance(board, limit, family, source, copies[board, limit]))
                    copies[board, limit] += 1
        return instances

    def runs(self, identities: Sequence[Identity], optima: Mapping[str, int]) -> Iterator[Run]:
        """`optima` is by instance key; with offsets, boards without one are left out.

        An entrant that is given twice keeps its first place, and its runs their keys.
        """
        heads: dict[str, dict[str, Any]] = {}
        # A run of a comparison also measures propagation, so no other run can stand for it.
        purpose = ["compare"] if self.compare else []
        for position, identity in enumerate(identities):
            entrant = identity.entrant
            config = entrant.described() | dict(self.limits)
            head = {
                "entrant": identity.key,
                "entrant_name": entrant.name,
                "position": position,
                "config": config,
                "compared": self.compare,
            }
            head |= {"model": "native"} if entrant.native else {}
            head = heads.setdefault(identity.key, head | identity.record_fields)
            for instance in self.instances:
                if entrant.families and instance.family not in entrant.families:
                    continue
                for offset, max_throws in self._horizons(instance, optima):
                    for seed in self.seeds:
                        key = digest([identity.key, instance.key, offset, seed, *purpose])
                        yield Run(key, instance, identity, head, seed, offset, max_throws)

    def _horizons(
        self, instance: Instance, optima: Mapping[str, int]
    ) -> list[tuple[int | None, int | None]]:
        if not self.offsets:
            return [(None, instance.max_throws)]
        best = optima.get(instance.key)
        return [(offset, best + offset) for offset in self.offsets if best and best + offset > 0]
