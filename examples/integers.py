"""An encoding on CP-SAT's own constraints, in which the stone's position is an integer."""

from ortools.sat.python.cp_model import CpModel

from satcurl.kit import DIRECTIONS, Reach, Timeline


def encode_cp(model: CpModel, reach: Reach) -> Timeline:
    board, turns = reach.board, Timeline(direction=[], won=[False])
    at = model.new_constant(board.start)
    ends = {cell: [] for cell in [board.goal, *board.bricks()]}  # the throws so far that end there
    for step in reach:
        at_next = model.new_int_var(0, len(board.grid), f"at({step.t + 1})")
        direction = [model.new_bool_var(f"direction({step.t},{d})") for d in DIRECTIONS]
        made = {throw: model.new_bool_var("") for throw in reach.throws(step)}
        model.add_exactly_one([turns.won[-1], *direction])
        model.add_exactly_one([turns.won[-1], *made.values()])
        for (origin, d, crossed, target), throw in made.items():
            model.add_implication(throw, direction[d])
            model.add(at == origin).only_enforce_if(throw)
            model.add(at_next == target - board.offsets[d]).only_enforce_if(throw)
            for brick in crossed:
                model.add_bool_or(ends[brick]).only_enforce_if(throw)
            ends[target].append(throw)
        turns.direction.append(direction)
        turns.won.append(model.new_bool_var(f"won({step.t + 1})"))
        model.add(turns.won[-1] == sum(ends[board.goal]))
        at = at_next
    for throws in ends.values():
        model.add_at_most_one(throws)
    return turns
