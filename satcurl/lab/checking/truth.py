"""The right answers for a board, found without the code under test."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import OutOfBudget, fewest_throws
from satcurl.puzzle.state_graph import Arrivals, StateGraph

# Listing gives up after this much work. Once it has a win, it only looks for more plans.
BUDGET, BUDGET_AFTER_A_WIN = 2_000_000, 50_000
ORACLE_BUDGET = 300_000  # more positions than a contest board takes
MOST_PLANS = 12


class Truth(NamedTuple):
    """What is known about a board's plans of at most `limit` throws."""

    limit: int
    optimum: int | None  # None if no plan fits the limit
    plans: list[str]  # shortest first
    listed_to: int  # `plans` holds every plan of at most this many throws, and some longer ones
    source: Literal["oracle", "name", "default solver"] = "oracle"

    def plans_within(self, horizon: int) -> list[str]:
        return [plan for plan in self.plans if len(plan) <= horizon]

    def answer(self, max_throws: int) -> int:
        return self.optimum if self.optimum and self.optimum <= max_throws else -1


def searched(board: Board, max_throws: int | None) -> Truth | None:
    """By listing plans, or else by the oracle, which comes further. None if neither finishes."""
    if truth := listed(board, max_throws):
        return truth
    with suppress(OutOfBudget):
        optimum = fewest_throws(board, max_throws, ORACLE_BUDGET)
        return Truth(board.throw_limit(max_throws), optimum, [], 0)
    return None


def listed(board: Board, max_throws: int | None) -> Truth | None:
    """By breadth-first search. None if its budget ends before the optimum is known."""
    limit, graph = board.throw_limit(max_throws), StateGraph(board)
    layers: list[Arrivals] = [{graph.start: []}]
    plans: list[str] = []
    listed_to, budget = 0, BUDGET
    while len(layers) <= limit and layers[-1]:
        layers.append(graph.advance(layers[-1], budget))
        if graph.work > budget:
            return Truth(limit, len(plans[0]), plans, listed_to) if plans else None
        # One more than fits shows that the list is not whole, and is a plan of this length.
        plans += islice(_winning_plans(board, layers), max(0, MOST_PLANS - len(plans)) + 1)
        if len(plans) <= MOST_PLANS:
            listed_to = len(layers) - 1 if layers[-1] else limit
        if plans:
            budget = min(budget, graph.work + BUDGET_AFTER_A_WIN)
    return Truth(limit, len(plans[0]) if plans else None, plans, listed_to)


def shortest_plan(board: Board, max_throws: int | None = None) -> str:
    """Empty if there is none, or if search does not find it."""
    truth = listed(board, max_throws)
    return truth.plans[0] if truth and truth.plans else ""


def _winning_plans(board: Board, layers: list[Arrivals]) -> Iterator[str]:
    """The plans that end in the last layer, traced back from the goal."""
    pending = [(state, "") for state in layers[-1] if state[0] == board.goal]
    while pending:
        state, rest = pending.pop()
        if not (ways := layers[-1 - len(rest)][state]):
            yield rest
        pending += [(before, letter + rest) for before, letter in ways]
