"""The graph of hits: which meeting with an obstacle can follow which, at whatever step.

A *meeting* is the stone's arrival at a brick or the goal from one direction. Each carries the
bricks that must be gone by then, as in the sweep, and these masks spread until nothing changes. The
graph is then cut into *parts*, its strongly connected components.

Soundness. Every real game is a path in the graph. By induction, the bricks in a meeting's `must`
are really gone. A real throw hits a brick that stands, so one outside `must`, and it crosses only
bricks that were hit before; the graph follows both. A path never returns to a part that it has
left, so the bricks gone in a part were hit in that part or in one that leads to it.
"""

from collections import deque
from typing import NamedTuple

from satcurl.puzzle.board import DIRECTIONS, OUTSIDE, Board
from satcurl.reach.components import components
from satcurl.reach.facts import lines_of_sight
from satcurl.runtime.limits import Limits

# Each meeting has a mask with a bit per brick, so the graph's memory grows with their square.
MOST_BRICKS = 15_000
# An obstacle, the direction in which the stone meets it, and whether it is moving by then.
Meeting = tuple[int, int, bool]


class Part(NamedTuple):
    """Meetings that can all follow each other, and the parts that lead directly to them."""

    meetings: list[Meeting]
    earlier: set[int]
    may: int  # the bricks that may be gone at these meetings


class HitGraph:
    def __init__(self, board: Board, limits: Limits) -> None:
        self.board, self.limits, self.ahead = board, limits, lines_of_sight(board)
        self.bits: dict[int, int] = {}  # of the bricks that the stone meets
        self._first_meetings: dict[int, list[Meeting]] = {}
        self.must = dict.fromkeys(self.first_meetings(board.start), 0)
        self._following: dict[Meeting, list[Meeting]] = {}
        self._pending = deque(self.must)
        self._is_pending = set(self.must)
        self._breakable: set[int] = set()

    def explore(self, width: float) -> bool:
        """Spread the masks until they settle, or pause when over `width` meetings are queued."""
        must, bits, pending, is_pending = self.must, self.bits, self._pending, self._is_pending
        while pending:
            if len(pending) > width or len(bits) > MOST_BRICKS:
                return False
            self.limits.check_time()
            is_pending.remove(meeting := pending.popleft())
            self._following[meeting] = successors = self._successors(meeting)
            gone = must[meeting] | bits.get(meeting[0], 0)
            for successor in successors:
                known = must.get(successor)
                if known is None:
                    must[successor] = gone
                elif (common := known & gone) != known:
                    must[successor] = common
                else:
                    continue
                if successor not in is_pending:
                    is_pending.add(successor)
                    pending.append(successor)
        return True

    def parts(self) -> list[Part]:
        """The parts on a way to the goal, each after all that lead to it. Call `explore` first."""
        groups = components(self._following)
        useful = {meeting for meeting in self.must if meeting[0] == self.board.goal}
        for group in reversed(groups):
            if any(not useful.isdisjoint(self._following[meeting]) for meeting in group):
                useful.update(group)
        groups = [group for group in groups if group[0] in useful]
        number = {meeting: n for n, group in enumerate(groups) for meeting in group}
        earlier: list[set[int]] = [set() for _ in groups]
        for meeting, n in number.items():
            for successor in self._following[meeting]:
                if number.get(successor, n) != n:
                    earlier[number[successor]].add(n)
        parts = []
        gone_after: list[int] = []
        for group, before in zip(groups, earlier):
            may = own = 0
            for n in before:
                may |= gone_after[n]
            for meeting in filter(self.is_hit, group):
                own |= self.bits[meeting[0]]
            gone_after.append(may | own)
            parts.append(Part(group, before, may | own if len(group) > 1 else may))
        return parts

    def first_meetings(self, cell: int) -> list[Meeting]:
        """Where each throw from a cell first meets a brick or the goal."""
        if (meetings := self._first_meetings.get(cell)) is None:
            board = self.board
            meetings = self._first_meetings[cell] = [
                (obstacle, d, obstacle != cell + offset or obstacle == board.goal)
                for d, offset in enumerate(board.offsets)
                if board.grid[obstacle := self.ahead[d][cell]] != OUTSIDE
            ]
        return meetings

    def may_stand(self, meeting: Meeting) -> bool:
        obstacle = meeting[0]
        return obstacle in self.bits and not self.must[meeting] & self.bits[obstacle]

    def is_hit(self, meeting: Meeting) -> bool:
        return meeting[2] and self.may_stand(meeting)

    def _successors(self, meeting: Meeting) -> list[Meeting]:
        brick, d, is_moving = meeting
        board = self.board
        if brick == board.goal:
            return []
        if (bit := self.bits.get(brick)) is None:
            bit = self.bits[brick] = 1 << len(self.bits)
        successors: list[Meeting] = []
        if is_moving and not self.must[meeting] & bit:
            successors += self.first_meetings(brick - board.offsets[d])
            if brick not in self._breakable:
                self._breakable.add(brick)
                self._revisit_touching(brick)
        if brick in self._breakable and board.grid[beyond := self.ahead[d][brick]] != OUTSIDE:
            successors.append((beyond, d, True))
        return successors

    def _revisit_touching(self, brick: int) -> None:
        """A stone that touches the brick can now slide over it."""
        for d in DIRECTIONS:
            if (meeting := (brick, d, False)) in self.must and meeting not in self._is_pending:
                self._is_pending.add(meeting)
                self._pending.append(meeting)
