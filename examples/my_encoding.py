"""The tutorial's encoding: no variables for sliding, and one clause per way that a throw can end.

Variables, per step t:
    at[cell], gone[brick]   the state before the throw
    hit[brick]              the throw breaks this brick

Size: O(T W H) variables and O(T W H (W + H)) clauses.
"""

from satcurl.kit import (
    BRICK,
    FALSE,
    GOAL,
    ICE,
    TRUE,
    Formula,
    Literals,
    Reach,
    Timeline,
    timeline,
)


def encode(f: Formula, reach: Reach) -> Timeline:
    board = reach.board
    turns = timeline(f, reach)
    at = Literals({board.start: TRUE})
    gone: Literals[int] = Literals()
    for step in reach:
        t = step.t
        at_next = f.variables("at({step},{cell})", step.stops, t + 1)
        hit = f.variables("hit({step},{cell})", {brick for brick, _ in step.hits}, t)
        won = turns.won[t + 1]
        f.exactly_one([won, *at_next.values()])
        f.exactly_one([won, *hit.values()])

        for origin, here in at.items():
            for d, offset in enumerate(board.offsets):
                # Each clause reads: unless this throw gets as far as `cell`, ...
                unless = [-here, -turns.direction[t][d]]
                cell = origin + offset
                if board.grid[cell] == BRICK:
                    f.clause([*unless, gone[cell]])  # no throw at a touching brick
                while board.grid[cell] in (ICE, BRICK):
                    if board.grid[cell] == BRICK:
                        f.clause([*unless, gone[cell], hit[cell]])
                        f.clause([*unless, gone[cell], at_next[cell - offset]])
                        unless.append(-gone[cell])
                    cell += offset
                f.clause([*unless, won if board.grid[cell] == GOAL else FALSE])

        for brick, hitting in hit.items():
            gone[brick] = f.one_of([gone[brick], hitting], "gone({step},{cell})", t + 1, brick)
        at = at_next
    return turns
