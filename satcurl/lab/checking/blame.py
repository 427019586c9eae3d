"""Which lines of an encoding rule out a legal plan.

The plan's throws are fixed, and so is every variable whose true value the game tells. A right
encoding would accept all of these values. So any set of constraints that contradicts them holds a
wrong one, and the more values are fixed, the smaller such a set is.
"""

import linecache
from collections.abc import Callable
from pathlib import Path

from satcurl.formula.formula import TRUE
from satcurl.formula.tracing import Constraint, Place
from satcurl.lab.checking.contradiction import by_line
from satcurl.lab.checking.layout import paragraph, some_of
from satcurl.lab.checking.tallies import Diagnosis
from satcurl.lab.checking.traced_model import TracedModel
from satcurl.lab.checking.true_game import PLAN, STATE, TrueGame

CONSTRAINTS_PER_LINE, LINES_PER_STATEMENT = 4, 6


def blame(model: TracedModel, game: TrueGame, file_name: Callable[[str], str]) -> Diagnosis | None:
    """For a legal plan that the model does not admit. None if no traced constraint is the cause."""
    opening = f"The model rules out the legal plan {game.plan}."
    facts = model.facts(game, model.variables)
    if not facts.solution([]):
        facts = model.facts(game, (each for each in model.variables if each.meaning in PLAN))
    if not facts.solution([]):
        cause = "its direction, won or idle holds a wrong constant, or one literal in two places"
        return Diagnosis(paragraph(f"{opening} The Timeline alone does that: {cause}."))
    if not (core := facts.contradiction(model.constraints)):
        return None
    lines = dict(sorted(by_line(core).items()))
    variables = dict.fromkeys(abs(x) for each in core for x in each.literals if abs(x) != TRUE)
    which = "this constraint contradicts" if len(core) == 1 else "these constraints contradict"
    parts = [
        paragraph(f"{opening} {_when(model, game, set(variables))} {which} the game:"),
        *(_quoted(model, constraints, file_name) for constraints in lines.values()),
    ]
    shown = [model.named[each].literal for each in variables if each in model.named]
    values = {
        "True in the game:  ": [model.spelled(x) for x in shown if x in facts.known],
        "False in the game: ": [model.spelled(x) for x in shown if -x in facts.known],
    }
    parts.append("\n".join(paragraph(some_of(x), title) for title, x in values.items() if x))
    places = tuple(dict.fromkeys((file_name(place.file), place.line) for place in lines))
    return Diagnosis("\n\n".join(parts).rstrip(), places)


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
    model: TracedModel, constraints: list[Constraint], file_name: Callable[[str], str]
) -> str:
    """A line of source, and the constraints that it stated."""
    place, *callers = constraints[0].stack
    text = [f"{file_name(place.file)}:{place.line}: {_source(place)}".rstrip()]
    if callers:
        calls = ", ".join(f"from {_caller(each, place)}" for each in callers)
        text.append(f"    (in {place.function}, called {calls})")
    for constraint in constraints[:CONSTRAINTS_PER_LINE]:
        text.append(paragraph(_in_words(constraint, model.spelled), "  - "))
    if len(constraints) > CONSTRAINTS_PER_LINE:
        text.append(f"  - and {len(constraints) - CONSTRAINTS_PER_LINE:,} more")
    return "\n".join(text)


def _source(place: Place) -> str:
    """The line, and those after it until its brackets close."""
    linecache.checkcache(place.file)
    source = ""
    for line in linecache.getlines(place.file)[place.line - 1 :][:LINES_PER_STATEMENT]:
        source += f" {line.strip()}"
        if source.count("(") <= source.count(")"):
            break
    return source.strip()


def _caller(caller: Place, callee: Place) -> str:
    file = "" if caller.file == callee.file else f" of {Path(caller.file).name}"
    return f"line {caller.line}{file}"


def _in_words(constraint: Constraint, spelled: Callable[[int], str]) -> str:
    names = list(map(spelled, constraint.literals))
    if constraint.kind == "clause":
        return some_of(names, " or ") or "the empty clause"
    if constraint.kind == "implies":
        return " implies ".join(names)
    count = "exactly 1" if constraint.kind == "exactly_one" else f"at most {constraint.k}"
    return f"{count} of: {some_of(names) or 'nothing'}"
