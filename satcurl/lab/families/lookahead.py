"""A relaxed game, by which families tell obvious boards from hard ones. FROZEN: seeds depend on it.

It remembers, per step and cell, only which bricks may be gone and which must be. Pruning uses the
same idea, but is free to change.
"""

from satcurl.puzzle.board import BRICK, GOAL, ICE, Board

Throws = set[tuple[int, int]]  # the cell that each starts from, and the cell that it stops on
Masks = tuple[int, int]  # the bricks that may be gone, and those that must be, a bit per cell
# Up to this many throws, each length gets a pass of its own. Beyond it, one pass covers all lengths
# up to 1.5 times the first.
ONE_PASS_PER_LENGTH = 10


def looks_winnable(board: Board) -> bool:
    limit = board.throw_limit(None)
    steps, breakable = _relaxed_game(board, limit)
    horizon, wins = 0, set[int]()
    for length, throws in enumerate(steps, 1):
        if all(stop != board.goal for _, stop in throws):
            continue
        if length > breakable[max(length, horizon) - 1] + 1:
            break
        if length > horizon:
            horizon = length if length <= ONE_PASS_PER_LENGTH else min(limit, length + length // 2)
            wins = _winning_lengths(board, steps[:horizon])
        if length in wins:
            return True
    return False


def lower_bound(board: Board) -> int:
    """The fewest throws that seem to win a board which can be won."""
    layer, cells, throws = {board.start: (0, 0)}, set(board.cells()), 0
    landmarks: dict[int, int] = {}
    while board.goal not in layer:
        layer, throws = _throw_all(board, layer, cells, landmarks), throws + 1
    return throws


def _relaxed_game(board: Board, limit: int) -> tuple[list[Throws], list[int]]:
    """Per step, the throws and the number of bricks hit, if a hit brick is both there and gone."""
    grid = board.grid
    rests, hit = {board.start}, set[int]()
    steps: list[Throws] = []
    breakable = []
    while len(steps) < limit:
        throws, passable = set(), hit.copy()
        for origin in rests:
            for offset in board.offsets:
                ahead = origin + offset
                while grid[ahead] in (ICE, BRICK):
                    if grid[ahead] == BRICK:
                        if ahead - offset != origin:
                            throws.add((origin, ahead - offset))
                            hit.add(ahead)
                        if ahead not in passable:
                            break
                    ahead += offset
                if grid[ahead] == GOAL:
                    throws.add((origin, ahead))
        stops = {stop for _, stop in throws} - {board.goal}
        repeats = limit - len(steps) if stops <= rests and hit == passable else 1
        steps += [throws] * repeats
        breakable += [len(hit)] * repeats
        rests |= stops
    return steps, breakable


def _winning_lengths(board: Board, steps: list[Throws]) -> set[int]:
    useful = [{board.goal}]  # after each step, the cells from which a win may still come
    for throws in reversed(steps[1:]):
        useful.insert(0, useful[0] | {origin for origin, stop in throws if stop in useful[0]})
    layer = {board.start: (0, 0)}
    landmarks: dict[int, int] = {}  # per brick, those that were gone at every hit on it so far
    lengths = set()
    for length, stops in enumerate(useful, 1):
        layer = _throw_all(board, layer, stops, landmarks)
        if layer.pop(board.goal, None):
            lengths.add(length)
    return lengths


def _throw_all(
    board: Board, layer: dict[int, Masks], stops: set[int], landmarks: dict[int, int]
) -> dict[int, Masks]:
    """The masks one throw later. Stones that slide into the same cell are merged."""
    following: dict[int, Masks] = {}
    cells = [cell for cell in board.cells() if cell != board.goal]
    for offset in board.offsets:
        sliding: dict[int, Masks] = {}
        for cell in cells if offset > 0 else reversed(cells):
            if cell not in sliding and cell not in layer:
                continue
            ahead = cell + offset
            bit = 1 << ahead if board.grid[ahead] == BRICK else 0
            for stones in (layer, sliding):
                if cell not in stones:
                    continue
                may, must = stones[cell]
                if stones is sliding and bit & ~must and cell in stops:
                    _merge(following, cell, may | bit, must | bit)
                    landmarks[ahead] = landmarks.get(ahead, -1) & (must | bit)
                if may & bit == bit:
                    _merge(sliding, ahead, may, must | landmarks.get(ahead, 0))
        if board.goal in sliding:
            following[board.goal] = sliding[board.goal]
    return following


def _merge(layer: dict[int, Masks], cell: int, may: int, must: int) -> None:
    other_may, other_must = layer.get(cell, (may, must))
    layer[cell] = may | other_may, must & other_must
