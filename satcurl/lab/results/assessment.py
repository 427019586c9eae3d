"""Judging each answer of a study as checked, unchecked, wrong or disputed.

An answer has two halves: a plan of so many throws exists, and no shorter one does. Both are bounds
on the board's optimum, which is infinite if no plan wins, so runs at different throw limits can
check each other. An answer is checked once both halves are confirmed, by evidence or by an
independent entrant. Only evidence can prove an answer wrong.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from satcurl.lab.results.audit import Findings
from satcurl.lab.results.record import ANY_OF_SATCURL, Record, RunOutcome

Standing = Literal["checked", "unchecked", "wrong", "disputed"]
Confirmer = Literal["replay", "certificate", "oracle", "known optimum", "independent entrant"]


class Assessment(NamedTuple):
    outcome: RunOutcome  # the record's, or "wrong" if evidence refutes it
    # The column `verdict` of a report. None for a run with no answer and no refuted bound.
    standing: Standing | None
    checked_by: Confirmer | None = None
    certified: bool = False

    @property
    def in_doubt(self) -> bool:
        return self.standing in ("wrong", "disputed")


class Alarm(NamedTuple):
    text: str
    entrants: frozenset[str]  # the identities of those whose answers are in doubt
    lost_board: bool = False  # a board's file is missing or changed, and no answer is refuted


class _Bounds(NamedTuple):
    """The optimum is from `lower` to `upper`."""

    lower: float = 1
    upper: float = math.inf

    def meets(self, other: "_Bounds") -> bool:
        return self.lower <= other.upper and other.lower <= self.upper


_Evidence = dict[Confirmer, _Bounds]
_WITHOUT_A_BOARD: dict[RunOutcome, Standing] = {"solved": "unchecked", "wrong": "wrong"}


def judge_all(
    records: Sequence[Record],
    labels: Mapping[str, str],
    certified: Mapping[str, int],
    findings: Findings,
) -> tuple[dict[str, Assessment], list[Alarm]]:
    """The assessment of each record by its key, and the alarms.

    `certified` gives, by board hash, the throws within which a certificate rules out any plan.
    """
    by_board = defaultdict(list)
    for record in records:
        if fault := findings.false_records.get(record.key):
            reason = f"its record {record.key} contradicts itself: {fault}"
            own = record.reason if record.outcome == "wrong" else None
            record = replace(record, outcome="wrong", reason=own or reason, plan=None)
        by_board[record.board_hash].append(record)
    assessments: dict[str, Assessment] = {}
    alarms = []
    for board_hash, cause in findings.lost_boards.items():
        runs = by_board.pop(board_hash)
        text = f"the answers on {runs[0].source} cannot be checked: {cause}"
        alarms.append(Alarm(text, frozenset(run.entrant for run in runs), lost_board=True))
        assessments |= {r.key: Assessment(r.outcome, _WITHOUT_A_BOARD.get(r.outcome)) for r in runs}
    boards = [_Board(runs, certified.get(board)) for board, runs in by_board.items()]
    # An entrant that is wrong on one board vouches for nobody on another.
    discredited = {run.entrant for board in boards for run in board.wrong}
    for board in boards:
        assessments |= board.judge(discredited)
        alarms += board.alarms(labels)
    return assessments, list(dict.fromkeys(alarms))


def independent(one: Record, other: Record) -> bool:
    """Whether no single fault in an encoding, a pruning or a script could mislead both."""
    if one.entrant == other.entrant or one.kind == other.kind == "oracle":
        return False
    if "oracle" in (one.kind, other.kind):
        return True
    if "solver" in (one.kind, other.kind) and ANY_OF_SATCURL in (*one.uses, *other.uses):
        return False
    return set(one.uses).isdisjoint(other.uses)


class _Board:
    """All runs on one board, sorted into those that evidence refutes and those that stand."""

    def __init__(self, runs: list[Record], certified: int | None) -> None:
        self.runs = runs
        self.evidence: _Evidence = {}
        self.overruled: _Evidence = {}
        for checker, bounds in _evidence(runs, certified).items():
            (self.overruled if self._objector(bounds) else self.evidence)[checker] = bounds
        self.wrong: list[Record] = []
        self.standing: list[Record] = []
        for run in runs:
            refuted = run.outcome == "wrong" or self._objector(_claim(run))
            (self.wrong if refuted else self.standing).append(run)
        agreed = _tightest(map(_claim, self.standing))
        self.disputed = [run for run in self.standing if not _claim(run).meets(agreed)]

    def judge(self, discredited: set[str]) -> dict[str, Assessment]:
        witnesses = {_case(run): run for run in self.standing if run.entrant not in discredited}
        distinct = {_case(run): run for run in self.standing}
        found = {case: self._check(run, witnesses.values()) for case, run in distinct.items()}
        return (
            {run.key: found[_case(run)] for run in self.standing}
            | {run.key: Assessment(run.outcome, "disputed") for run in self.disputed}
            | {run.key: Assessment("wrong", "wrong") for run in self.wrong}
        )

    def _check(self, run: Record, witnesses: Iterable[Record]) -> Assessment:
        if run.outcome != "solved":
            return Assessment(run.outcome, None)
        if run.status == "feasible":
            # A run at a fixed horizon answers only that a plan exists.
            return Assessment("solved", "checked", "replay")
        claim, evidence = _claim(run), dict(self.evidence)
        if run.kind == "oracle":
            evidence.pop("oracle", None)

        def confirmer(confirms: Callable[[_Bounds], bool]) -> Confirmer | None:
            for checker, bounds in evidence.items():
                if confirms(bounds):
                    return checker
            agreed = any(confirms(_claim(other)) and independent(run, other) for other in witnesses)
            return "independent entrant" if agreed else None

        none_shorter = confirmer(lambda bounds: bounds.lower >= claim.lower)
        if none_shorter and confirmer(lambda bounds: bounds.upper <= claim.upper):
            proved = evidence.get("certificate", _Bounds(0)).lower >= claim.lower
            return Assessment("solved", "checked", none_shorter, proved)
        return Assessment("solved", "unchecked")

    def _objector(self, claim: _Bounds) -> Confirmer | None:
        return next((name for name, known in self.evidence.items() if not known.meets(claim)), None)

    def alarms(self, labels: Mapping[str, str]) -> Iterable[Alarm]:
        for run in self.wrong:
            name, objector = labels[run.entrant], self._objector(_claim(run))
            if run.outcome == "wrong" or objector is None:
                text = f"{name} is wrong on {_where(run)}: {run.reason}"
            elif objector == "replay":
                best = min((r for r in self.runs if r.plan), key=lambda r: r.throws or 0)
                text = f"{_disagreement([best, run], labels)}; the plan replays, so {name} is wrong"
            else:
                truth = _in_words(self.evidence[objector])
                text = f"{name} is wrong on {_where(run)}: it says {_answer(run)}, but the "
                text += f"{objector} says {truth}"
            yield Alarm(text, frozenset([run.entrant]))
        if self.disputed:
            parties = frozenset(run.entrant for run in self.disputed)
            yield Alarm(_disagreement(self.disputed, labels), parties)
        for checker, bounds in self.overruled.items():
            yield Alarm(
                f"the {checker} is wrong on {_where(self.runs[0])}: it says {_in_words(bounds)}, "
                f"which the {self._objector(bounds)} refutes",
                frozenset(run.entrant for run in self.runs),
            )


def _evidence(runs: list[Record], certified: int | None) -> _Evidence:
    """What is known apart from the entrants' word, from the most trusted source down."""
    evidence: _Evidence = {"replay": _tightest(_Bounds(1, len(r.plan)) for r in runs if r.plan)}
    if certified is not None:
        evidence["certificate"] = _Bounds(_lower(certified + 1, runs[0]))
    evidence["oracle"] = _tightest(
        _claim(run)
        for run in runs
        if run.outcome != "wrong" and (run.oracle == "agrees" or run.kind == "oracle")
    )
    if known := next((run.known_optimum for run in runs if run.known_optimum), None):
        optimum = math.inf if known == -1 else known
        evidence["known optimum"] = _Bounds(optimum, optimum)
    return evidence


def _case(run: Record) -> Hashable:
    """Most runs on a board claim the same with the same code, and are judged as one."""
    return run.kind, run.uses, run.outcome, run.status, run.lower_bound, run.throws


def _claim(run: Record) -> _Bounds:
    return _Bounds(_lower(run.lower_bound, run), run.throws or math.inf)


def _lower(bound: int, run: Record) -> float:
    """Every throw but the last removes a brick, so a bound beyond that rules out all plans."""
    return math.inf if bound > run.bricks + 1 else bound


def _tightest(all_bounds: Iterable[_Bounds]) -> _Bounds:
    lowers, uppers = zip(_Bounds(), *all_bounds)
    return _Bounds(max(lowers), min(uppers))


def _disagreement(runs: list[Record], labels: Mapping[str, str]) -> str:
    claims = dict.fromkeys(f"{labels[run.entrant]} says {_answer(run)}" for run in runs)
    return f"entrants disagree on {_where(runs[0])}: {', '.join(claims)}"


def _where(run: Record) -> str:
    return f"{run.source} (boards/{run.board_hash}.txt)"


def _answer(run: Record) -> str:
    if run.status == "unreachable":
        return f"-1 within {run.lower_bound - 1}"
    return _in_words(_Bounds(run.lower_bound, run.throws or math.inf))


def _in_words(bounds: _Bounds) -> str:
    lower, upper = bounds
    if lower == upper:
        return "-1" if lower == math.inf else str(lower)
    return f"at least {lower}" if upper == math.inf else f"from {lower} to {upper}"
