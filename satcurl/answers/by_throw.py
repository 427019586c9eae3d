"""Two views of a model with idle steps in which each step has a direction, to list or export it."""

from satcurl.formula.formula import FALSE, TRUE, Formula, Literals
from satcurl.kit import Timeline
from satcurl.puzzle.board import DIRECTIONS
from satcurl.solving.model import Model


def by_throw(model: Model, horizon: int) -> Model:
    """The same formula with one step per throw, for the plans of at most `horizon` throws.

    For each step and number k, a variable says that exactly k throws were made before the step.
    """
    if not model.has_idle_steps and len(model.direction) == horizon:
        return model
    f: Formula = model.body
    throws = [f.variables("thrown({step},{direction})", DIRECTIONS, k) for k in range(horizon)]
    count = Literals({0: TRUE})
    for step, (direction, no_throw) in enumerate(zip(model.direction, model.no_throw), 1):
        following = f.variables("count({step},{})", range(min(step, horizon) + 1), step)
        f.exactly_one(list(following.values()))
        for k, so_many in count.items():
            f.clause([-so_many, -no_throw, following[k]])
            f.clause([-so_many, no_throw, following[k + 1]])
            for d in DIRECTIONS if k < horizon else ():
                f.clause([-so_many, no_throw, -direction[d], throws[k][d]])
        count = following
    won = [FALSE]
    for k, throw in enumerate(throws, 1):
        f.exactly_one([won[-1], *throw.values()])
        won.append(f.one_of([won[-1], count[k]], "won_by_throw({step})", k))
    return Model(f, Timeline([list(each.values()) for each in throws], won, refine=model.refine))


def by_next_throw(model: Model) -> Model:
    """The same formula of spans, in which an idle step takes the direction of the throw after it.

    It needs no counter. A plan fits the spans in one way only, so two plans have the same steps up
    to their first different throw, and their alphabetical order is the same in this view.
    """
    f: Formula = model.body
    headings: list[list[int]] = []
    later: Literals[int] = Literals()
    for direction, idle in zip(reversed(model.direction), reversed(model.no_throw)):
        possible = [
            d for d in DIRECTIONS if direction[d] != FALSE or (idle != FALSE and d in later)
        ]
        heading = f.variables("", possible)
        f.exactly_one(list(heading.values()))
        for d in possible:
            f.clause([idle, -direction[d], heading[d]])
            f.clause([-idle, -later[d], heading[d]])
        headings.append([heading[d] for d in DIRECTIONS])
        later = heading
    return Model(f, Timeline(headings[::-1], model.won, refine=model.refine))
