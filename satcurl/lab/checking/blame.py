"""Which lines of an encoding rule out a legal plan.

The plan's throws are fixed, and so is every variable whose true value the game tells. A right
encoding would accept all of these values. So any set of constraints that contradicts them holds a
wrong one, and the more values are fixed, the smaller such a set is.
"""

import linecache
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from satcurl.formula.formula import TRUE
from satcurl.formula.tracing import Constraint, Place
from satcurl.lab.checking.contradiction import Facts, by_line
from satcurl.lab.checking.layout import paragraph, some_of
from satcurl.lab.checking.tallies import Diagnosis
from satcurl.lab.checking.traced_model import TracedModel
from satcurl.lab.checking.true_game import PLAN, STATE, TrueGame
from satcurl.pictures.terminal import printable
from satcurl.wording import listed

# These keep an explanation to about a screen.
MOST_LINES, MOST_CONSTRAINTS, CONSTRAINTS_PER_LINE, LINES_PER_STATEMENT = 6, 8, 4, 6
ENDLESS = 2**62  # CP-SAT writes an open end of a range as a number beyond this


def blame(model: TracedModel, game: TrueGame, file_name: Callable[[str], str]) -> Diagnosis | None:
    """For a legal plan that the model does not admit. None if no traced constraint is the cause."""
    opening = f"The model rules out the legal plan {game.plan}."
    facts = model.facts(game, model.variables)
    if not facts.allow([]):
        facts = model.facts(game, (each for each in model.variables if each.meaning in PLAN))
    if not facts.allow([]):
        cause = "its direction, won or idle holds a wrong constant, or one literal in two places"
        return Diagnosis(paragraph(f"{opening} The Timeline alone does that: {cause}."))
    if not (core := facts.contradiction(model.constraints)):
        return None
    lines = by_line(core)
    suspects = _likeliest_first(model, facts, lines) if len(lines) > MOST_LINES else [*lines]
    named, others = sorted(suspects[:MOST_LINES]), sorted(suspects[MOST_LINES:])
    most = min(CONSTRAINTS_PER_LINE, MOST_CONSTRAINTS // len(named))
    variables = dict.fromkeys(abs(x) for each in core for x in each.literals if abs(x) != TRUE)
    which = "this constraint contradicts" if len(core) == 1 else "these constraints contradict"
    parts = [
        paragraph(f"{opening} {_when(model, game, set(variables))} {which} the game:"),
        *(_quoted(model, lines[place], most, file_name) for place in named),
    ]
    if others:
        rest = listed(f"{file_name(place.file)}:{place.line}" for place in others)
        parts.append(paragraph(f"Also involved, but less likely at fault: {rest}."))
    shown = [model.named[each].literal for each in variables if each in model.named]
    values = {
        "True in the game:  ": [model.spelled(x) for x in shown if x in facts.known],
        "False in the game: ": [model.spelled(x) for x in shown if -x in facts.known],
    }
    parts.append("\n".join(paragraph(some_of(x), title) for title, x in values.items() if x))
    places = tuple(dict.fromkeys((file_name(place.file), place.line) for place in named))
    return Diagnosis("\n\n".join(parts).rstrip(), places)


def _likeliest_first(
    model: TracedModel, facts: Facts, lines: dict[Place, list[Constraint]]
) -> list[Place]:
    """Without its one wrong line, a model admits the plan.

    Among such lines, those with many constraints tend only to carry the state from step to step.
    """

    def mends(place: Place) -> bool:
        return facts.allow(each for each in model.constraints if each.stack[0] != place)

    return sorted(lines, key=lambda place: (not mends(place), len(lines[place])))


def _when(model: TracedModel, game: TrueGame, variables: set[int]) -> str:
    """The last step that decides one of the variables."""
    steps: dict[int, int] = {}
    # A timeline repeats a literal for as long as it is unchanged, and the first time counts.
    for each in model.variables:
        if abs(each.literal) in variables and each.step is not None and each.meaning:
            step = each.step - 1 if each.meaning in STATE else each.step
            steps.setdefault(abs(each.literal), max(0, step))
    moments = model.moments(game)
    if (step := max(steps.values(), default=len(moments))) >= len(moments):
        return "No name tells at which step, but"
    if len(moments[step]) > 1:
        return f"At step {step}, whichever steps are idle,"
    return f"At step {step}, where {game.describe(*moments[step])},"


def _quoted(
    model: TracedModel, constraints: list[Constraint], most: int, file_name: Callable[[str], str]
) -> str:
    """A line of source, and the first `most` constraints that it stated."""
    place = constraints[0].stack[0]
    text = [printable(f"{file_name(place.file)}:{place.line}: {source_text(place)}").rstrip()]
    if routes := sorted({each.stack[1:] for each in constraints} - {()}):
        calls = [", ".join(f"from {_caller(each, place)}" for each in route) for route in routes]
        text.append(paragraph(f"(in {place.function}, called {some_of(calls, ', or ')})", "    "))
    for constraint in constraints[:most]:
        text.append(paragraph(_in_words(constraint, model), "  - "))
    if len(constraints) > most:
        text.append(f"  - and {len(constraints) - most:,} more")
    return "\n".join(text)


def source_text(place: Place) -> str:
    """The line, and those after it until its brackets close."""
    linecache.checkcache(place.file)
    source = ""
    for line in linecache.getlines(place.file)[place.line - 1 :][:LINES_PER_STATEMENT]:
        source += f" {line.strip()}"
        if source.count("(") <= source.count(")"):
            break
    return printable(source).strip()


def _caller(caller: Place, callee: Place) -> str:
    file = "" if caller.file == callee.file else f" of {Path(caller.file).name}"
    return f"line {caller.line}{file}"


def _in_words(constraint: Constraint, model: TracedModel) -> str:
    names = list(map(model.spelled, constraint.literals))
    if model.native:
        return _native_in_words(constraint, model.native.proto, names)
    if constraint.kind == "clause":
        return some_of(names, " or ") or "the empty clause"
    if constraint.kind == "implies":
        return " implies ".join(names)
    count = "exactly 1" if constraint.kind == "exactly_one" else f"at most {constraint.k}"
    return f"{count} of: {some_of(names) or 'nothing'}"


def _native_in_words(constraint: Constraint, proto: Any, names: list[str]) -> str:
    """Such as "if a: x - 2 y in 0..3", or "element of: x, y"."""
    if constraint.kind == "domain":
        return f"{names[0]} in {_ranges(proto.variables[constraint.literals[0] - 1].domain)}"
    stated = proto.constraints[constraint.k]
    conditions = [names.pop(0) for _ in stated.enforcement_literal]
    when = f"if {some_of(conditions, ' and ')}: " if conditions else ""
    if not stated.has_linear():
        kind = re.findall(r"^(\w+) {", str(stated), re.MULTILINE)[0]
        return f"{when}{kind} of: {some_of(names) or 'nothing'}"
    terms = [
        {1: "", -1: "-"}.get(n, f"{n} ") + name for n, name in zip(stated.linear.coeffs, names)
    ]
    total = some_of(terms, " + ").replace("+ -", "- ") or "0"
    return f"{when}{total} in {_ranges(stated.linear.domain)}"


def _ranges(domain: Iterable[int]) -> str:
    ends = [str(end) if abs(end) < ENDLESS else "" for end in domain]
    ranges = [low if low == high else f"{low}..{high}" for low, high in zip(ends[::2], ends[1::2])]
    return f"{{{some_of(ranges)}}}"
