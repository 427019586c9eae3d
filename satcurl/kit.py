"""Everything that an encoding or a pruning rule needs. The built-in encodings use nothing else."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from satcurl.formula.formula import FALSE, TRUE, Formula, Key, Literals
from satcurl.puzzle.board import BRICK, DIRECTIONS, DOWN, GOAL, ICE, LEFT, OUTSIDE, RIGHT, UP, Board
from satcurl.reach.facts import Approach, Reach, Step, Throw
from satcurl.reach.levels import LEVELS
from satcurl.reach.pruning import Pruning, Refinement
from satcurl.runtime.limits import Limits

__all__ = [
    "BRICK", "DIRECTIONS", "DOWN", "FALSE", "GOAL", "ICE", "LEFT", "LEVELS", "OUTSIDE", "RIGHT",
    "TRUE", "UP", "Approach", "Board", "Formula", "Limits", "Literals", "Pruning", "Reach",
    "Refinement", "Step", "Throw", "Timeline",
    "break_bricks", "grouped", "settle", "timeline",
]  # fmt: skip


class Timeline(NamedTuple):
    """What an encoding returns. Decoding, the objective and the strategies use nothing else.

    `direction[t][d]`: throw t + 1 goes in direction d, for t below the horizon.
    `won[t]`: the stone has reached the goal within t throws, for t up to the horizon.
    """

    direction: list[list[Any]]
    won: list[Any]


def timeline(f: Formula, reach: Reach) -> Timeline:
    """New literals for a timeline: one direction per throw until the game is won, then none."""
    direction, won = [], [FALSE]
    for step in reach:
        possible = {d for _, d in step.hits}.union(d for _, d in step.wins)
        thrown = f.variables("direction({step},{direction})", possible, step.t)
        direction.append([thrown[d] for d in DIRECTIONS])
        f.exactly_one([won[-1], *thrown.values()])
        won.append(f.variable("won({step})", step.t + 1) if step.wins else won[-1])
        if step.wins:
            f.clause([-won[-2], won[-1]])
    return Timeline(direction, won)


def grouped(pairs: Iterable[tuple[Key, int]]) -> dict[Key, list[int]]:
    """The literals of each key, from (key, literal) pairs."""
    groups: dict[Key, list[int]] = {}
    for key, literal in pairs:
        if key in groups:
            groups[key].append(literal)
        else:
            groups[key] = [literal]
    return groups


def break_bricks(
    f: Formula, step: Step, gone: Literals[int], hits: Iterable[tuple[int, int]]
) -> None:
    """Advance the `gone` flags over a step, given (brick, literal) pairs for its hits.

    A brick can be hit only while it stands, and vanishes only when hit. The flag of a brick that
    cannot be hit in this step is kept as it is, and that of a brick which is due is set.
    """
    for brick, ways in grouped(hits).items():
        gone[brick] = f.one_of([gone[brick], *ways], "gone({step},{cell})", step.t + 1, brick)
    if step.due:
        f.implies(TRUE, [gone[brick] for brick in step.due])


def settle(
    f: Formula, step: Step, turns: Timeline, stops: Iterable[tuple[int, int]], wins: list[int]
) -> Literals[int]:
    """The one-hot position after a step, given (cell, literal) pairs and the winning literals."""
    t = step.t + 1
    at = Literals(
        {
            cell: f.one_of(ways, "at({step},{cell})", t, cell)
            for cell, ways in grouped(stops).items()
        }
    )
    f.exactly_one([turns.won[t], *at.values()])
    if step.wins:
        f.exactly_one([turns.won[t - 1], -turns.won[t], *wins])
    return at
