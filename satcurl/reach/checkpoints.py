"""Checkpoints: hits after which the past no longer matters, and the legs between them.

A checkpoint is a hit in the graph of hits such that

1. no way leads from it back to it,
2. the stone meets its brick in no other way while that may stand, and
3. no way from it to the goal meets a brick that may or may not be gone there.

A leg leads from the start or a checkpoint to a next checkpoint or the goal. It is a board of its
own: the rectangle that holds all such ways, without the bricks that must be gone, and with the goal
in place of the next checkpoint's brick.

Soundness. By 3, a way on from a checkpoint meets only bricks that are in the same state however the
stone came there. So every plan is a chain of plans of legs. By 2, a plan of a leg ends with the
checkpoint's hit, so every such chain can be played; and the shortest chain does not pass over the
real goal early, as that would give a shorter one. Hence the shortest chain is a shortest plan.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from satcurl.puzzle.board import BRICK, GOAL, ICE, START, Board
from satcurl.reach.graph import HitGraph, Meeting, Part

Box = tuple[int, int, int, int]  # the first and last row, and the first and last column


class Leg(NamedTuple):
    """`first` and `last` are the cells of checkpoints' bricks, or the start and the goal."""

    first: int
    last: int
    board: Board


class _Checkpoint(NamedTuple):
    brick: int
    stop: int
    gone: int
    undecided: int  # the bricks that may or may not be gone


def legs_of(graph: HitGraph, parts: list[Part]) -> list[Leg]:
    """The legs in order: each after those that lead to it, and those to one checkpoint together.

    The list is empty if the board has no checkpoint that is worth splitting at.
    """
    board, clean = graph.board, _clean_hits(graph, parts)
    start = _Checkpoint(board.start, board.start, 0, 0)
    opening = set(graph.first_meetings(board.start))
    winning = [n for n, part in enumerate(parts) if part.meetings[0][0] == board.goal]
    undecided_at_goal = _undecided(graph, [parts[n] for n in winning])
    # For each part, the checkpoints passed last before it, and the box of the ways from there.
    since: list[dict[_Checkpoint, Box]] = []
    ways: list[tuple[_Checkpoint, int, Box]] = []
    for n, part in enumerate(parts):
        graph.limits.check_time()
        arrivals = [since[earlier] for earlier in part.earlier]
        if not opening.isdisjoint(part.meetings):
            arrivals.append({start: _box(board, [start.stop])})
        boxes = _merged(arrivals, _box(board, [meeting[0] for meeting in part.meetings]))
        # A checkpoint is only worth a leg if the game has choices both before it and after it.
        here = clean.get(n)
        if here and here.undecided not in (undecided_at_goal, *(each.undecided for each in boxes)):
            ways += [(first, here.brick, box) for first, box in boxes.items()]
            boxes = {here: _box(board, [here.stop])}
        since.append(boxes)
    if not ways:
        return []
    last_boxes = _merged([since[n] for n in winning], _box(board, [board.goal]))
    ways += [(first, board.goal, box) for first, box in last_boxes.items()]
    return [Leg(first.brick, last, _cut_out(graph, first, last, box)) for first, last, box in ways]


def _clean_hits(graph: HitGraph, parts: list[Part]) -> dict[int, _Checkpoint]:
    """The hits that meet the three conditions, by the number of their part."""
    ways_to_meet = Counter(meeting[0] for meeting in filter(graph.may_stand, graph.must))
    clean, met_later = {}, [0] * len(parts)
    for n, part in reversed(list(enumerate(parts))):
        brick, d, _ = hit = part.meetings[0]
        if len(part.meetings) == 1 and graph.is_hit(hit) and ways_to_meet[brick] == 1:
            undecided = _undecided(graph, [part])
            if not undecided & met_later[n]:
                gone = graph.must[hit] | graph.bits[brick]
                clean[n] = _Checkpoint(brick, brick - graph.board.offsets[d], gone, undecided)
        met = met_later[n] | _bricks_met(graph, part.meetings)
        for earlier in part.earlier:
            met_later[earlier] |= met
    return clean


def _bricks_met(graph: HitGraph, meetings: list[Meeting]) -> int:
    return sum({graph.bits.get(meeting[0], 0) for meeting in meetings})


def _undecided(graph: HitGraph, parts: list[Part]) -> int:
    may, must = 0, -1
    for part in parts:
        may, must = may | part.may, must & graph.must[part.meetings[0]]
    return may & ~must


def _box(board: Board, cells: Iterable[int]) -> Box:
    rows, columns = zip(*map(board.position, cells))
    return min(rows), max(rows), min(columns), max(columns)


def _merged(arrivals: list[dict[_Checkpoint, Box]], own: Box) -> dict[_Checkpoint, Box]:
    boxes: dict[_Checkpoint, Box] = {}
    for arrival in arrivals:
        for first, box in arrival.items():
            tops, bottoms, lefts, rights = zip(box, boxes.get(first, own))
            boxes[first] = min(tops), max(bottoms), min(lefts), max(rights)
    return boxes


def _cut_out(graph: HitGraph, first: _Checkpoint, last: int, box: Box) -> Board:
    board, (top, bottom, left, right) = graph.board, box
    rows = []
    for row in range(top, bottom + 1):
        begin, end = board.cell(row, left), board.cell(row, right + 1)
        cells = bytearray(board.grid[begin:end])
        brick = begin - 1
        while (brick := board.grid.find(BRICK, brick + 1, end)) >= 0:
            if first.gone & graph.bits.get(brick, 0):
                cells[brick - begin] = ICE
        for cell, kind in ((board.goal, ICE), (first.stop, START), (last, GOAL)):
            if begin <= cell < end:
                cells[cell - begin] = kind
        rows.append(bytes(cells))
    return Board(rows)
