"""One Boolean per brick hit, with sliding shared along a line.

Ice has no variables. A throw jumps from obstacle to obstacle, and at each brick it either ends or
crosses. All origins on a line share those variables.

Variables, per step t:
    end[target, d]          the throw ends at this brick, or in the goal, heading in direction d
    cross[brick, d]         it slides onto this broken brick
    stay[cell]              the step is idle, and the stone waits on this cell
    at[cell], gone[brick]   the state before the throw

Size: O(T B) variables and constraints for B bricks, at most 10 and 17 per brick and step.
"""

from satcurl.kit import (
    Approach,
    Formula,
    Literals,
    Reach,
    Step,
    Timeline,
    break_bricks,
    grouped,
    settle,
    stay,
    timeline,
)

IDLE_STEPS = True


def encode(f: Formula, reach: Reach) -> Timeline:
    turns = timeline(f, reach)
    gone: Literals[int] = Literals()
    for step in reach:
        staying = stay(f, step, turns, turns.at[step.t])
        end, cross = slide(f, reach, step, turns, staying)
        remember_bricks(f, step, turns, gone, end, cross)
        turns.at.append(stop(f, reach, step, turns, end, staying))
    return turns


def slide(
    f: Formula, reach: Reach, step: Step, turns: Timeline, staying: Literals[int]
) -> tuple[Literals[Approach], Literals[Approach]]:
    """The `end` and `cross` variables of a step: one unbroken chain from the stone to an end."""
    board, at, direction = reach.board, turns.at[step.t], turns.direction[step.t]
    end = f.variables("end({step},{cell},{direction})", [*step.hits, *step.wins], step.t)
    cross = f.variables("cross({step},{cell},{direction})", step.crossings, step.t)
    # What can bring the stone to an obstacle: in motion, or at rest and touching it.
    moving: dict[Approach, list[int]] = {}
    touching: Literals[Approach] = Literals()

    for (brick, d), crossing in cross.items():
        approach = reach.ahead[d][brick], d
        f.clause([-crossing, end[approach], cross[approach]])
        moving[approach] = [crossing]

    for cell, here in at.items():
        ways_out = [-here, staying[cell]]
        for d, offset in enumerate(board.offsets):
            obstacle = reach.ahead[d][cell]
            approach = obstacle, d
            ways_out.append(cross[approach])
            if obstacle == cell + offset and obstacle != board.goal:
                touching[approach] = here
            else:
                moving.setdefault(approach, []).append(here)
                ways_out.append(end[approach])
        f.clause(ways_out)

    for approach, ending in end.items():
        f.clause([-ending, *moving.get(approach, ())])
    for approach, crossing in cross.items():
        f.clause([-crossing, touching[approach], *moving.get(approach, ())])
    # A throw has a direction exactly if it has an end in that direction. Crossings need no such
    # constraint, as each leads to an end.
    for d, endings in grouped([(d, ending) for (_, d), ending in end.items()]).items():
        f.implies(-direction[d], [-ending for ending in endings])
        # This is implied, but without it the solver must try a direction to see that it is blocked.
        f.clause([-direction[d], *endings])
    return end, cross


def remember_bricks(
    f: Formula,
    step: Step,
    turns: Timeline,
    gone: Literals[int],
    end: Literals[Approach],
    cross: Literals[Approach],
) -> None:
    """Only a broken brick can be crossed, and a hit breaks one."""
    for brick, blocked in grouped([(b, -way) for (b, _), way in cross.items()]).items():
        f.implies(-gone[brick], blocked)
    turns.gone.add_step(break_bricks(f, step, gone, [(hit[0], end[hit]) for hit in step.hits]))


def stop(
    f: Formula,
    reach: Reach,
    step: Step,
    turns: Timeline,
    end: Literals[Approach],
    staying: Literals[int],
) -> Literals[int]:
    """The stone rests in the cell before the brick that it hit, or it stays, or it has won."""
    offsets = reach.board.offsets
    stops = [(brick - offsets[d], end[brick, d]) for brick, d in step.hits]
    return settle(f, step, turns, [*stops, *staying.items()], [end[win] for win in step.wins])
