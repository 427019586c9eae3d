"""A bound that the solver proves on the last room alone, and a plan that often meets it.

An *entrance* is a brick of the room that the stone can hit from away. No plan hits it sooner than
it would win the board with the goal in that place. The solver minimises the game on the room's
bricks with those times, so spare throws stay inside the room.
"""

from contextlib import closing
from typing import NamedTuple

from satcurl.plugins import ENCODING, load
from satcurl.puzzle.replay import replay
from satcurl.reach.facts import Reach, Throw
from satcurl.reach.last_room import AWAY, RoomReach, last_room, room_throws
from satcurl.reach.mutex import Mutexes, unroll_through
from satcurl.reach.trimming import trimmed
from satcurl.solving.bounds import Bounds
from satcurl.solving.model import build_model
from satcurl.solving.search import Search
from satcurl.solving.strategies import Strategy
from satcurl.solving.unrolled import Unrolled


class Room(NamedTuple):
    bricks: set[int]
    throws: list[Throw]
    ways: dict[int, Search]  # for each entrance, the board with the goal in its place

    def arrivals(self) -> dict[int, int]:
        """For each entrance that the stone may reach, a lower bound on the throws to hit it."""
        return {cell: way.lower for cell, way in self.ways.items() if way.lower <= way.limit}


def find_room(search: Search) -> Room | None:
    """None if the board has no last room, or if the stone can slide straight into the goal."""
    board = search.board
    if not (bricks := search.log.timed("prune", last_room, board)):
        return None
    throws = search.log.timed("prune", room_throws, board, bricks)
    entrances = {throw.target for throw in throws if _enters(throw)}
    if board.goal in entrances:
        return None
    ways = {
        entrance: search.piece(
            board.changed(board.start, entrance), 0, search.limit, last_room=False
        )
        for entrance in entrances
    }
    for way in ways.values():
        way.relax()
    return Room(bricks, throws, ways)


def _enters(throw: Throw) -> bool:
    """Whether the throw can be the first at the room."""
    return throw.origin == AWAY and throw.target != AWAY and not throw.crossed


def bound_by_last_room(search: Search, solve: Strategy) -> None:
    """Raise the lower bound by the last room, if the board has one."""
    if not (room := find_room(search)):
        return
    lower = search.lower
    # The pruning's bound on an entrance is proved exact only once the shortest game enters there.
    while shortest := _shortest_game(search, room, room.arrivals()):
        throws, entrance = shortest
        if throws <= lower:
            return  # the bound is not short in this room
        search.raise_bound(throws)
        way = room.ways[entrance]
        assumed = way.lower
        solve(way)
        if way.plan and way.lower == assumed:
            for each in sorted(room.ways.values(), key=lambda other: other is not way):
                _try_to_meet_the_bound(search, each, solve)
            return
    search.raise_bound(search.limit + 1)


def _try_to_meet_the_bound(search: Search, way: Search, solve: Strategy) -> None:
    """Take a shortest way to an entrance, and solve the real game from there."""
    if search.done() or way.lower >= search.lower:
        return
    solve(way)
    board, moves = search.board, replay(search.board, way.plan or "").moves
    # The way may end by touching its entrance, or pass over the real goal.
    if way.plan and len(moves) == len(way.plan) < search.lower and moves[-1].brick:
        broken = [move.brick for move in moves if move.brick]
        after = board.changed(moves[-1].stop, board.goal, broken)
        solve(rest := search.piece(after, len(moves), search.lower, last_room=False))
        if rest.plan:
            search.accept(way.plan + rest.plan)


def facts_by_entry(search: Search, most_spare: int) -> list[Reach] | None:
    """The facts of the plans of `search.lower` throws, by where and when they first hit the room.

    The room's game says how late that can be, so the way there has few spare throws. None if there
    is no last room, or if they are more than `most_spare`.
    """
    if not (room := find_room(search)):
        return None
    board, entries = search.board, []
    for entrance, arrival in room.arrivals().items():
        if shortest := _shortest_game(search, room, {entrance: arrival}):
            if (spare := search.lower - shortest[0]) > most_spare:
                return None
            entries += [(entrance, throws) for throws in range(arrival, arrival + spare + 1)]
    facts = []
    for entrance, throws in entries:
        way = Mutexes(room.ways[entrance].board, search.limits).unroll(throws, throws)
        beside = {entrance + offset for offset in board.offsets}
        stops = [*(step.stops for step in way.steps[:-1]), beside]
        reach = unroll_through(board, stops, search.lower, search.lower, search.limits)
        facts.append(trimmed(reach))
    return [reach for reach in facts if reach.can_win()]


def _shortest_game(search: Search, room: Room, arrivals: dict[int, int]) -> tuple[int, int] | None:
    """The fewest throws of a room's game that begins with one of these arrivals, and with which."""
    if not arrivals:
        return None
    reachable = room.arrivals()
    throws = [throw for throw in room.throws if not _enters(throw) or throw.target in reachable]
    before = min(arrivals.values()) - 1
    opening = {entrance: arrival - 1 - before for entrance, arrival in arrivals.items()}
    # After the last arrival, at most one throw outside the room separates two hits inside it.
    limit = min(search.limit, max(arrivals.values()) + 2 * len(room.bricks))
    # A plan of the room's game need not be one of the real game, so it is not replayed.
    piece, game = search.piece(search.board, before, limit), Bounds(limit - before)
    encoding, horizon = load(ENCODING, "throws"), max(1, search.lower - before)
    while not game.done():
        horizon = min(horizon, game.limit)
        facts = piece.board, throws, opening, horizon, piece.limits
        reach = piece.log.timed("prune", RoomReach, *facts)
        model = piece.log.timed("build", build_model, encoding, reach, piece.limits)
        loaded = piece.load(model, in_time_order=False)
        with closing(Unrolled(game, horizon, False, loaded)) as unrolled:
            unrolled.minimize()
        if game.plan and (holds := unrolled.solution):
            hit = (brick for gone in model.timeline.gone for brick in opening if holds(gone[brick]))
            return before + len(game.plan), next(hit)
        horizon *= 2
    return None
