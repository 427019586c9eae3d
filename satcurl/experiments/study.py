"""A study, and the runs that it stands for."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from satcurl.errors import UsageError
from satcurl.experiments.entrants import Entrant, digest
from satcurl.families.sweep import Sweep, origin_of
from satcurl.puzzle.board import Board
from satcurl.reach.levels import Forward
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config

DEFAULT_TIME_LIMIT, DEFAULT_MEMORY_LIMIT = 60.0, 4096.0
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
        board, limit = self.board, self.board.throw_limit(self.max_throws)
        bound = Forward(board, Limits()).bound(limit)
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
            "board_bound": bound if bound <= limit else None,
        }


class BoardSet(NamedTuple):
    boards: Collection[Board] | Sweep
    source: str
    family: str  # of boards that carry none, or of all if `renames`
    max_throws: Sequence[int | None]
    renames: bool = False


class Run(NamedTuple):
    key: str
    instance: Instance
    entrant: Entrant
    head: dict[str, Any]  # what the records of the entrant share
    seed: int
    offset: int | None
    max_throws: int | None

    def job(self) -> dict[str, Any]:
        """All that a worker needs, as plain data, so that it needs none of our files."""
        config = self.head["config"] | {"max_throws": self.max_throws, "seed": self.seed}
        record = self.instance.description | self.head | {"config": config}
        return {
            "record": {"key": self.key, **record, "horizon_offset": self.offset},
            "board": str(self.instance.board),
            "payload": self.entrant.payload,
        }


@dataclass
class Study:
    board_sets: list[BoardSet]
    entrants: list[Entrant]
    seeds: Sequence[int] = (0,)
    offsets: Sequence[int] = ()  # horizons relative to each board's optimum
    time_limit: float = DEFAULT_TIME_LIMIT
    memory_limit: float = DEFAULT_MEMORY_LIMIT
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for seed in self.seeds:
            Config(seed=seed, time_limit=self.time_limit, memory_limit=self.memory_limit)
        boards = sum(len(each.boards) * len(each.max_throws) for each in self.board_sets)
        runs = boards * len(self.entrants) * len(self.seeds) * (len(self.offsets) or 1)
        if runs > MAX_RUNS:
            raise UsageError(f"the study has {runs:,} runs; the limit is {MAX_RUNS:,}")

    @cached_property
    def instances(self) -> list[Instance]:
        copies: Counter[tuple[Board, int | None]] = Counter()
        instances = []
        for boards, source, family, limits, renames in self.board_sets:
            for number, board in enumerate(boards, 1):
                origin = None if renames else origin_of(board)
                for limit in dict.fromkeys(limits):
                    where, copy = f"{source}, board {number}", copies[board, limit]
                    instances.append(
                        Instance(board, limit, origin[0] if origin else family, where, copy)
                    )
                    copies[board, limit] += 1
        return instances

    def runs(self, optima: Mapping[str, int]) -> list[Run]:
        """`optima` is by instance key; with offsets, boards without one are left out."""
        return list({run.key: run for run in reversed(list(self._runs(optima)))}.values())[::-1]

    def _runs(self, optima: Mapping[str, int]) -> Iterator[Run]:
        limits = {"time_limit": float(self.time_limit), "memory_limit": float(self.memory_limit)}
        for position, entrant in enumerate(self.entrants):
            head = {
                "entrant": entrant.identity(limits),
                "entrant_name": entrant.name,
                "position": position,
                "kind": entrant.kind,
                "source_hash": entrant.source_hash,
                "config": entrant.config | limits,
            }
            for instance in self.instances:
                if entrant.families and instance.family not in entrant.families:
                    continue
                for offset, max_throws in self._horizons(instance, optima):
                    for seed in self.seeds:
                        key = digest([head["entrant"], instance.key, offset, seed])
                        yield Run(key, instance, entrant, head, seed, offset, max_throws)

    def _horizons(
        self, instance: Instance, optima: Mapping[str, int]
    ) -> list[tuple[int | None, int | None]]:
        if not self.offsets:
            return [(None, instance.max_throws)]
        best = optima.get(instance.key)
        return [(offset, best + offset) for offset in self.offsets if best and best + offset > 0]
