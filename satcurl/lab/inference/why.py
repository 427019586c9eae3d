"""`compare --why`: which encodings are held against which, on which boards, within what budget."""

import math
import random
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from satcurl.errors import SatcurlError, UsageError
from satcurl.lab.checking.layout import paragraph
from satcurl.lab.comparing.columns import BOARD_SIZE, CLAUSES, REFUTATION
from satcurl.lab.comparing.comparison import Comparison
from satcurl.lab.comparing.measures import MEASURE_SECONDS
from satcurl.lab.comparing.sentences import quoted
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.inference.finding import Finding, finding_of
from satcurl.lab.inference.named_model import NamedModel
from satcurl.lab.inference.partings import Evidence, Partings
from satcurl.lab.inference.ranking import Question
from satcurl.lab.results.record import Record
from satcurl.puzzle.board import Board
from satcurl.runtime import children
from satcurl.runtime.limits import Limits
from satcurl.runtime.parallel import ordered_map

# A pair of encodings gets this many boards, while their models have this many clauses in all.
MOST_BOARDS, MOST_CLAUSES = 4, 1_000_000
# An encoding that costs this many times the other has a loss to explain, so more is tried.
CLEAR_LOSS = 1.05


class _Task(NamedTuple):
    """The refutations of one board by two encodings, each under its label."""

    question: Question
    runs: dict[str, Record]


class Investigation:
    """`entrants` are by their identity, and `board` finds one by its hash."""

    def __init__(
        self, comparison: Comparison, entrants: Mapping[str, Entrant], board: Callable[[str], Board]
    ) -> None:
        self._blocks, self._entrants, self._board = comparison.blocks, entrants, board
        self._labels, self._traced = comparison.entrants, comparison.with_clauses()

    def findings(self, jobs: int) -> list[Finding]:
        """Each encoding is held against the best one that has clauses. Of two, each is."""
        best, *others = self._traced or [""]
        tasks = [task for other in others for task in self._tasks(other, best)]
        results = list(zip(tasks, ordered_map(self._gather_in_child, tasks, jobs)))
        pairs = [(other, best) for other in others]
        if len(others) == 1 and any(isinstance(found, dict) for _, found in results):
            pairs.append((best, others[0]))
        return [*(self._finding(*pair, results) for pair in pairs), *self._unseen()]

    def _tasks(self, weak: str, strong: str) -> list[_Task]:
        """Small boards on which `weak` lost come first, and the families take turns."""
        candidates = []
        for block in self._blocks:
            lost = block.values(weak, block.cost).most > block.values(strong, block.cost).least
            runs = [
                {run.board_hash: run for run in block.runs(each, [REFUTATION]) if run.clauses}
                for each in (weak, strong)
            ]
            both = [
                (not has_lost, BOARD_SIZE.read(runs[0][board]), board)
                for board, has_lost in zip(block.boards, lost)
                if board in runs[0] and board in runs[1]
            ]
            for turn, (has_won, size, board) in enumerate(sorted(both)):
                own = {weak: runs[0][board], strong: runs[1][board]}
                clauses = sum(CLAUSES.read(run) or 0 for run in own.values())
                if clauses <= MOST_CLAUSES:
                    candidates.append(((has_won, turn, size, board), clauses, own))
        candidates.sort(key=lambda each: each[0])
        totals = accumulate(clauses for _, clauses, _ in candidates[:MOST_BOARDS])
        return [
            _Task(self._question(own[weak]), own)
            for (_, _, own), total in zip(candidates, totals)
            if total <= MOST_CLAUSES
        ]

    def _question(self, run: Record) -> Question:
        return Question(self._board(run.board_hash), run.config.max_throws or 0, run.source)

    def _gather_in_child(self, task: _Task) -> dict[str, list[Evidence]] | str:
        """A user's code may hang or crash, and PySAT takes Ctrl-C. A failure gives its cause."""
        limits = Limits(MEASURE_SECONDS, next(iter(task.runs.values())).config.memory_limit)
        try:
            return children.call(partial(self._gather, task, limits), limits)
        except SatcurlError as error:
            return str(error).splitlines()[0]

    def _gather(self, task: _Task, limits: Limits) -> dict[str, list[Evidence]]:
        """By the weaker one's label: the evidence in time order, and any from scattered throws."""
        models = {}
        for label, run in task.runs.items():
            entrant, seed = self._entrants[run.entrant], run.config.seed
            random.seed(seed)  # as in the run
            with entrant.in_its_folders():
                config = entrant.config(max_throws=task.question.max_throws, seed=seed)
                models[label] = NamedModel(config, task.question.board, limits)
        one, other = models.values()
        if len(one.moves) != len(other.moves) or one.reach.steps != other.reach.steps:
            raise UsageError("their steps differ, so the same throws cannot be set in both")
        found, pair = {}, tuple(models)
        for weak, strong in [pair, pair[::-1]] if len(self._traced) == 2 else [pair]:
            found[weak] = [Partings(models[strong], models[weak], scattered=False).gather()]
            if not found[weak][0].partings and self._ratio(weak, strong) >= CLEAR_LOSS:
                found[weak].append(Partings(models[strong], models[weak], scattered=True).gather())
        return found

    def _ratio(self, weak: str, strong: str) -> float:
        ratios = (block.pair(weak, strong, block.cost).ratio for block in self._blocks)
        return max(math.inf if math.isnan(each) else each for each in ratios)

    def _finding(
        self, weak: str, strong: str, results: list[tuple[_Task, dict[str, list[Evidence]] | str]]
    ) -> Finding:
        own = [(task, found) for task, found in results if task.runs.keys() == {weak, strong}]
        gathered = {task.question: found[weak] for task, found in own if not isinstance(found, str)}
        failure = next((found for _, found in own if isinstance(found, str)), None)
        if not gathered:
            cause = failure or f"no board gives them fewer than {MOST_CLAUSES:,} clauses together"
            return Finding(weak, f"{quoted(weak)} was not held against {quoted(strong)}: {cause}.")
        in_time_order = any(each[0].partings for each in gathered.values())
        evidence = {key: each[0 if in_time_order else -1] for key, each in gathered.items()}
        total = sum(len(block.boards) for block in self._blocks)
        where = f"{len(evidence)} of the {total:,} boards" if total > 1 else "the one board"
        where += f" (another failed: {failure})" if failure else ""
        entrant = self._entrants[own[0][0].runs[strong].entrant]
        typed = {path: entrant.options[option] for option, path in entrant.plugin_files.items()}
        return finding_of(weak, strong, evidence, where, lambda file: typed.get(file, file))

    def _unseen(self) -> Iterator[Finding]:
        for label in self._labels:
            models = {run.model for block in self._blocks for run in block.runs(label)}
            if any(label in block.in_doubt for block in self._blocks):
                cause = "it has a wrong or disputed answer"
            elif "native" in models:
                cause = "it is written on CP-SAT's own constraints, and has no clauses to propagate"
            elif label not in self._traced:
                cause = "none of its runs got as far as a model"
            elif "lazy" in models:
                yield Finding(label, f"{quoted(label)} is lazy: only its first formula is seen.")
                continue
            else:
                continue
            yield Finding(label, paragraph(f"What {quoted(label)} infers is not seen: {cause}."))
