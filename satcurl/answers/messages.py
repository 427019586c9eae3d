"""A result in the words that `satcurl solve` prints."""

import sys

from satcurl.puzzle.replay import in_words
from satcurl.solving.result import Result


def answer_line(result: Result, with_plan: bool) -> str:
    return f"{result.answer} {result.plan}" if with_plan and result.plan else result.answer


def further_lines(result: Result, with_picture: bool) -> list[str]:
    """What follows the answer: the list of plans, and the picture."""
    lines = []
    if result.plans:
        lines += [*result.plans, _how_many(result, len(result.plans))]
    if with_picture:
        from satcurl.pictures.terminal import for_terminal

        lines += [for_terminal(result.figure(), sys.stdout), ""]
    return lines


def what_is_known(result: Result) -> str:
    """The cause and the bounds, for a board on which a limit or a crash ended the work."""
    if result.decided:
        return f"{result.reason}; the answer stands, but the list of plans is unfinished"
    best = f"the best plan found has {result.throws}: {result.plan}"
    least = in_words(result.lower_bound)
    return f"{result.reason}; at least {least}, {best if result.plan else 'no plan found'}"


def _how_many(result: Result, count: int) -> str:
    plans = f"{count:,} shortest plan{'' if count == 1 else 's'}"
    if result.all_plans_listed:
        unique = ", so the solution is unique" if count == 1 else ""
        return f"{plans}; the list is complete{unique}"
    if result.stopped_by:
        return f"{plans} found before the search stopped; there may be more"
    return f"{plans} listed; there are more, see --max-plans"
