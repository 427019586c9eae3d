"""The tutorial's pruning: each wall costs a throw, and the last throw is in line with the goal."""

from satcurl.kit import BRICK, LEVELS, Board, Limits, Pruning, Reach, Refinement, Step


class Walls(Refinement):
    def __init__(self, base: Pruning, board: Board) -> None:
        super().__init__(base)
        self.board = board

    def bound(self, limit: int) -> int:
        board = self.board
        left, right = sorted(board.position(cell)[1] for cell in (board.start, board.goal))
        walls = sum(
            all(board.grid[board.cell(row, column)] == BRICK for row in range(board.height))
            for column in range(left + 1, right)
        )
        return max(self.base.bound(limit) or 1, walls + 1)

    def refine(self, step: Step, reach: Reach) -> Step:
        if step.t != reach.horizon - 2:
            return step
        stops = {cell for cell in step.stops if self.in_line_with_the_goal(cell)}
        hits = [(brick, d) for brick, d in step.hits if brick - self.board.offsets[d] in stops]
        return step._replace(stops=stops, hits=hits)

    def in_line_with_the_goal(self, cell: int) -> bool:
        row, column = self.board.position(cell)
        goal_row, goal_column = self.board.position(self.board.goal)
        return row == goal_row or column == goal_column


def prune(board: Board, limits: Limits, base: str = "forward") -> Pruning:
    return Walls(LEVELS[base](board, limits), board)
