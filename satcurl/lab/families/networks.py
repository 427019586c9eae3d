"""The `relay` and `ladder` families: networks of rooms, laid along the diagonal.

    S . . . . . . .
    . . . r r r . .      The stone runs down a column, its lane, until a brick stops it at the
    # . . r r r . #      entrance of the room r. It leaves the room to the right on one row,
    . . . r r r . .      where another brick stops it on a lane of the next layer.
    . . . . . . G .

Rooms share no row and no column, so a stone that leaves one in any other way falls off. A lane may
have two rooms, one below the other; reaching the second takes one more throw. So the optimum is the
cheapest path through the network, plus the throw into the goal.
"""

from collections import Counter
from itertools import pairwise, product
from random import Random

from satcurl.lab.families.grids import ORIENTATIONS, Built, Layout, below, from_layout, oriented
from satcurl.lab.families.rooms import MARGIN, endless_rooms
from satcurl.puzzle.board import BRICK, GOAL, START

CHOICE_EVERY = 3  # stages of a relay
LANE_WIDTH = 2  # the lane, and the column of the bricks that stop a stone on it

# For each room, the lane that it starts from and the one that it leads to.
RoomLayer = list[tuple[int, int]]


def relay(stages: int) -> list[RoomLayer]:
    """One lane, so that every plan passes each stage. Some stages have a choice of two rooms."""
    return [[(0, 0)] * (1 if stage % CHOICE_EVERY else 2) for stage in range(1, stages + 1)]


def ladder(layers: int) -> list[RoomLayer]:
    """Two lanes, with a room from each to each, so that a plan can avoid any one room."""
    lanes = [[0], *[[0, 1]] * (layers - 1), [0]]
    return [list(product(before, after)) for before, after in pairwise(lanes)]


def network_sides(network: list[RoomLayer], side: int) -> tuple[int, int]:
    """The width and the height that a network is laid out in, before it is turned."""
    of_rooms = sum(map(len, network)) * (side + 1)
    of_lanes = sum(MARGIN + LANE_WIDTH * _last_exit(layer) for layer in network)
    return of_rooms + of_lanes + 2, of_rooms + 2


def from_network(rng: Random, network: list[RoomLayer], side: int) -> Built:
    """`side` is that of a room."""
    rooms = endless_rooms(rng, side, needed=sum(map(len, network)))
    layout: Layout = {(-1, 0): START}
    top, columns, fewest = 0, [0], [0]  # for each lane, its column and the throws to get there
    for layer in network:
        # Side by side, rooms need only one empty column between them.
        left, first_exit = columns[-1] + 1, columns[-1] + MARGIN + len(layer) * (side + 1)
        exits = [first_exit + LANE_WIDTH * lane for lane in range(_last_exit(layer) + 1)]
        arrivals: list[list[int]] = [[] for _ in exits]
        descents: Counter[int] = Counter()
        for lane, next_lane in layer:
            room, throws = next(rooms)
            for row, column in map(room.position, room.bricks()):
                layout[top + row, left + column] = BRICK
            layout[top + room.position(room.start)[0] + 1, columns[lane]] = BRICK
            layout[top + room.position(room.goal)[0], exits[next_lane] + 1] = BRICK
            top, left = top + side + 1, left + side + 1
            descents[lane] += 1
            arrivals[next_lane].append(fewest[lane] + descents[lane] + throws)
        columns, fewest = exits, [min(costs) for costs in arrivals]
    layout[top, columns[0]] = GOAL
    return Built(oriented(from_layout(layout), below(rng, ORIENTATIONS)), fewest[0] + 1)


def _last_exit(layer: RoomLayer) -> int:
    return max(next_lane for _, next_lane in layer)
