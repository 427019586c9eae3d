"""Propagating two models of one board under the same throws, to see where they part and why.

They *part* where the stronger one refutes a sequence of throws, or rules out its last throw
beforehand, and the weaker one does not. From there, the stronger one's reasons are followed back
through facts that both can name. An inference is *missed* if the weaker one knows all its
premises, and still lacks its conclusion.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from satcurl.formula.formula import FALSE, TRUE
from satcurl.formula.tracing import Place
from satcurl.lab.inference.named_model import Fact, NamedModel, Throws
from satcurl.lab.inference.reasons import Clause, Trail

# The sequences that are tried, times the clauses of the larger model. It depends on no clock.
WORK, FEWEST_SEQUENCES = 20_000_000, 100
MOST_PARTINGS = 100
SAMPLED_SEQUENCES = 8

Kind = tuple[str, bool] | None  # the meaning and the sign of a conclusion; None for a contradiction


class Pattern(NamedTuple):
    """What missed inferences may have in common."""

    kind: Kind
    places: frozenset[Place]


class Miss(NamedTuple):
    pattern: Pattern
    throws: Throws
    premises: list[Fact]
    conclusion: Fact | None
    refuted: bool  # the stronger model goes on to a contradiction under these throws

    def size(self) -> tuple[bool, bool, int]:
        """An example teaches more if its throws are possible, and if it has a premise."""
        return self.refuted, not self.premises, len(self.throws) + len(self.premises)


@dataclass
class Evidence:
    """What one board shows. For each parting, it has the patterns of the misses behind it."""

    scattered: bool
    has_idle_steps: bool
    tried: int = 0
    finished: bool = False  # whether no sequence was left to try
    partings: list[set[Pattern]] = field(default_factory=list)
    smallest: dict[Pattern, Miss] = field(default_factory=dict)
    # By line, the facts that the stronger model loses without it: those that the weaker lacks
    # too, and those that it has.
    loses_missed: Counter[Place] = field(default_factory=Counter)
    loses_shared: Counter[Place] = field(default_factory=Counter)


class _State(NamedTuple):
    throws: Throws
    strong: Trail
    weak: Trail


class Partings:
    """The steps are set in time order, or with `scattered` in random orders."""

    def __init__(self, strong: NamedModel, weak: NamedModel, scattered: bool) -> None:
        self._strong, self._weak = strong, weak
        self._evidence = Evidence(scattered, strong.has_idle_steps)
        # For each literal of the stronger model, the facts that it stands for in both.
        self._facts: dict[int, list[Fact]] = defaultdict(list)
        for fact, literal in strong.literals.items():
            if fact in weak.literals and literal not in (TRUE, FALSE):
                self._facts[literal].append(fact)

    def gather(self) -> Evidence:
        evidence = self._evidence
        standing = sorted(self._walk(), key=len)
        if evidence.partings:
            places = {place for pattern in evidence.smallest for place in pattern.places}
            for throws in standing[:: 1 + len(standing) // SAMPLED_SEQUENCES]:
                self._sample(self._state(throws), places)
        return evidence

    def _walk(self) -> Iterator[Throws]:
        """Note the partings, and yield the sequences that neither model refutes."""
        strong, weak, evidence, draw = self._strong, self._weak, self._evidence, Random(0)
        clauses = max(len(each.reasoner.clauses) for each in (strong, weak))
        most_tried = max(FEWEST_SEQUENCES, WORK // max(1, clauses))
        pending: deque[Throws] = deque([()])
        while pending and evidence.tried < most_tried and len(evidence.partings) < MOST_PARTINGS:
            # Short sequences give small examples, and long ones reach the end of a long game.
            state = self._state(pending.pop() if evidence.tried % 2 else pending.popleft())
            evidence.tried += 1
            if state.weak.refuted:
                continue
            if state.strong.refuted:
                evidence.partings.append(self._follow([FALSE], state))
                continue
            yield state.throws
            if not (unset := sorted(set(range(len(strong.moves))) - dict(state.throws).keys())):
                continue
            step = draw.choice(unset) if evidence.scattered else unset[0]
            for letter, move in strong.moves[step].items():
                if -weak.moves[step][letter] in state.weak.literals:
                    continue
                if -move in state.strong.literals:
                    evidence.tried += 1
                    evidence.partings.append(self._follow([-move], state))
                else:
                    pending.append((*state.throws, (step, letter)))
        evidence.finished = not pending

    def _sample(self, state: _State, places: set[Place]) -> None:
        """Look for examples without a contradiction, and try the model without each line."""
        named = [each for each in state.strong.literals if each in self._facts]
        missed = {each for each in named if self._lacking(each, state)}
        self._follow(missed, state)
        assumed = self._strong.literals_of(state.throws)
        for place in places:
            left = self._strong.reasoner.propagate_without(place, assumed).literals
            lost = set(named).difference(left)
            self._evidence.loses_missed[place] += len(lost & missed)
            self._evidence.loses_shared[place] += len(lost - missed)

    def _follow(self, literals: Iterable[int], state: _State) -> set[Pattern]:
        """The missed inferences that lead to these literals. FALSE stands for a contradiction."""
        reasoner, smallest, patterns = self._strong.reasoner, self._evidence.smallest, set()
        pending = list(literals)
        seen = set(pending)
        while pending:
            if (literal := pending.pop()) == FALSE:
                clause = reasoner.false_clause(state.strong)
            else:
                clause = reasoner.reason(literal, state.strong)
            if not clause:
                continue
            premises, places = self._step_back(literal, clause, state.strong)
            if unknown := {each for each in premises if self._lacking(each, state)}:
                pending += unknown - seen
                seen |= unknown
                continue
            conclusion = self._lacking(literal, state)
            patterns.add(pattern := Pattern(conclusion and conclusion[:2], frozenset(places)))
            facts = sorted(self._facts[each][0] for each in premises)
            miss = Miss(pattern, state.throws, facts, conclusion, state.strong.refuted)
            smallest[pattern] = min(smallest.get(pattern, miss), miss, key=Miss.size)
        return patterns

    def _step_back(self, literal: int, clause: Clause, trail: Trail) -> tuple[set[int], set[Place]]:
        """The named literals from which this one was concluded, and the lines on the way."""
        premises, places, seen = set(), set(), {TRUE}
        pending = [(literal, clause)]
        while pending:
            effect, (literals, place) = pending.pop()
            if place:
                places.add(place)
            for cause in {-each for each in literals if each != effect} - seen:
                seen.add(cause)
                if cause in self._facts:
                    premises.add(cause)
                elif reason := self._strong.reasoner.reason(cause, trail):
                    pending.append((cause, reason))
        return premises, places

    def _lacking(self, literal: int, state: _State) -> Fact | None:
        """A fact that the literal stands for, and that the weaker model has not concluded."""
        known, literals = state.weak.position, self._weak.literals
        facts = self._facts.get(literal, ())
        return next((fact for fact in facts if literals[fact] not in known), None)

    def _state(self, throws: Throws) -> _State:
        models = self._strong, self._weak
        return _State(throws, *(m.reasoner.propagate(m.literals_of(throws)) for m in models))
