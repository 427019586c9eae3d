"""One Boolean per whole throw (origin, direction, target), as planners ground actions.

A throw needs the stone on its origin, the bricks on its way gone and its target standing.

Variables, per step t:
    throw[origin, d, target]   this throw is made; the target is a brick or the goal
    at[cell], gone[brick]      the state before the throw

Size: O(T W H (W + H)) variables, and O(T W H (W + H)^2) literals for the bricks on the way.
"""

from satcurl.kit import (
    Board,
    Formula,
    Literals,
    Reach,
    Step,
    Throw,
    Timeline,
    break_bricks,
    grouped,
    settle,
    stay,
    timeline,
)

IDLE_STEPS = True
Made = list[tuple[Throw, int]]


def encode(f: Formula, reach: Reach) -> Timeline:
    board = reach.board
    turns = timeline(f, reach)
    gone: Literals[int] = Literals()
    for step in reach:
        throws = reach.throws(step)
        keys = [(throw.origin, throw.direction, throw.target) for throw in throws]
        chosen = f.variables("throw({step},{cell},{direction},{cell})", keys, step.t)
        made = list(zip(throws, chosen.values()))
        hits = [(throw, literal) for throw, literal in made if throw.target != board.goal]
        wins = [literal for throw, literal in made if throw.target == board.goal]

        staying = stay(f, step, turns, turns.at[step.t])
        the_stone_is_thrown_once(f, made, turns.at[step.t], staying)
        the_way_is_clear(f, made, turns.direction[step.t], gone)
        a_hit_breaks_its_target(f, step, turns, hits, gone)
        the_stone_stops_before_it(f, board, step, turns, hits, wins, staying)
    return turns


def the_stone_is_thrown_once(
    f: Formula, made: Made, at: Literals[int], staying: Literals[int]
) -> None:
    by_origin = grouped((throw.origin, literal) for throw, literal in made)
    for cell in at.keys() | by_origin.keys():
        f.exactly_one([-at[cell], staying[cell], *by_origin.get(cell, ())])


def the_way_is_clear(f: Formula, made: Made, direction: list[int], gone: Literals[int]) -> None:
    for throw, literal in made:
        f.implies(literal, [direction[throw.direction], *map(gone.__getitem__, throw.crossed)])


def a_hit_breaks_its_target(
    f: Formula, step: Step, turns: Timeline, hits: Made, gone: Literals[int]
) -> None:
    broken = ((throw.target, literal) for throw, literal in hits)
    turns.gone.add_step(break_bricks(f, step, gone, broken))


def the_stone_stops_before_it(
    f: Formula,
    board: Board,
    step: Step,
    turns: Timeline,
    hits: Made,
    wins: list[int],
    staying: Literals[int],
) -> None:
    stops = ((hit.target - board.offsets[hit.direction], literal) for hit, literal in hits)
    turns.at.append(settle(f, step, turns, [*stops, *staying.items()], wins))
