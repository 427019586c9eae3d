"""CP-native: an integer position, and element constraints over the table of throws.

Variables, per step t:
    throw                the number of a row of the table; the last row is "the game is over"
    heading, target      that row's direction and the brick or goal that it ends at
    position             the cell on which the stone rests afterwards
    alive[brick], hit    the brick stands afterwards; it is this throw's target

Size: 4 T integers and O(T B) Booleans for B bricks. The table has O(W H (W + H)) rows per step,
which CP-SAT expands into Booleans itself.
"""

from typing import Any

from ortools.sat.python.cp_model import CpModel, Domain, IntVar

from satcurl.kit import DIRECTIONS, Board, Reach, Throw, Timeline, grouped

NO_DIRECTION = 4


def encode_cp(model: CpModel, reach: Reach) -> Timeline:
    board = reach.board
    game_over = Throw(board.goal, NO_DIRECTION, (), board.goal)
    position = model.new_constant(board.start)
    alive: dict[int, IntVar] = {}
    turns = Timeline(direction=[], won=[False])
    for step in reach:
        t, table = step.t, [*reach.throws(step), game_over]
        throw = model.new_int_var(0, len(table) - 1, f"throw({t})")
        model.add_element(throw, [row.origin for row in table], position)
        heading = column(model, throw, [row.direction for row in table], f"heading({t})")
        target = column(model, throw, [row.target for row in table], f"target({t})")
        position = column(model, throw, [stop(board, row) for row in table], f"position({t + 1})")

        standing_bricks_block(model, throw, table, alive)
        the_target_breaks(model, t, target, {row.target for row in table} - {board.goal}, alive)
        model.add_bool_and([~alive[brick] if brick in alive else False for brick in step.due])
        turns.direction.append([has_value(model, heading, d) for d in DIRECTIONS])
        turns.won.append(has_value(model, position, board.goal))
    return turns


def stop(board: Board, throw: Throw) -> int:
    if throw.target == board.goal:
        return board.goal
    return throw.target - board.offsets[throw.direction]


def column(model: CpModel, index: IntVar, values: list[int], name: str) -> IntVar:
    value = model.new_int_var_from_domain(Domain.from_values(values), name)
    model.add_element(index, values, value)
    return value


def has_value(model: CpModel, integer: IntVar, value: int) -> IntVar:
    equal = model.new_bool_var(f"{integer.name}={value}")
    model.add(integer == value).only_enforce_if(equal)
    model.add(integer != value).only_enforce_if(~equal)
    return equal


def standing_bricks_block(
    model: CpModel, throw: IntVar, table: list[Throw], alive: dict[int, IntVar]
) -> None:
    blocked = grouped((brick, number) for number, row in enumerate(table) for brick in row.crossed)
    for brick, numbers in blocked.items():
        others = Domain.from_values(numbers).complement().intersection_with(Domain(0, len(table)))
        model.add_linear_expression_in_domain(throw, others).only_enforce_if(alive.get(brick, True))


def the_target_breaks(
    model: CpModel, t: int, target: IntVar, bricks: set[int], alive: dict[int, IntVar]
) -> None:
    """A brick is already gone, or it is hit now, or it goes on standing."""
    for brick in bricks:
        already_gone: list[Any] = [~alive[brick]] if brick in alive else []
        alive[brick] = model.new_bool_var(f"alive({t + 1},{brick})")
        model.add_exactly_one([*already_gone, has_value(model, target, brick), alive[brick]])
