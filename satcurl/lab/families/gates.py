"""The `gates` family: a CNF formula as a board that can be won exactly when it is satisfiable.

Each literal has a row and each clause a column, with a brick where the clause holds the literal.

Choosing. For each variable the stone comes down a column beside the clauses, stops on one of the
variable's two rows, and must break every brick of that row to cross to the next variable's column
on the other side. The cleared row is that of the literal made false.

Checking. The stone then climbs a staircase above the rows, one stair per clause. A brick touches
it from above on each stair, and it can break that one only by going down the clause's column and
bouncing off a brick that is left: a true literal.

No other way wins. Rows and columns in use are even. A brick that ends a throw along an even row is
in an odd column and the other way round, and no brick is in an odd row and an odd column. So a
stone that turns aside while clearing or bouncing falls, or stops in an odd row and an odd column.
From there every throw keeps both odd, and none passes the goal, where both are even.
"""

from itertools import combinations
from math import comb
from random import Random

from satcurl.backends import check_ortools
from satcurl.errors import Stopped
from satcurl.lab.families.dimacs import ClauseList
from satcurl.lab.families.grids import (
    ORIENTATIONS,
    UNSOLVABLE,
    Built,
    Layout,
    below,
    from_layout,
    oriented,
    sample,
)
from satcurl.lab.families.searches import LONGEST_CALL
from satcurl.puzzle.board import BRICK, GOAL, START
from satcurl.runtime.limits import Limits

# Random 3-CNF formulas are hardest here, where about half are satisfiable.
CLAUSES_PER_VARIABLE = 4.26
THROWS_PER_VARIABLE = 2  # down to its first row, and against the end of the cleared row
THROWS_PER_CLAUSE = 4  # to its column, down to a literal, and twice up

Rows = dict[int, list[int]]  # for each literal, the columns of its bricks, counted in steps of two


def gates(rng: Random, variables: int, solvable: bool, weighted: bool) -> Built | None:
    """The board of a random 3-CNF formula, or None if that is not as solvable as was asked."""
    clauses = []
    for _ in range(round(CLAUSES_PER_VARIABLE * variables)):
        chosen = sample(rng, range(1, variables + 1), min(3, variables))
        clauses.append([variable if below(rng, 2) else -variable for variable in chosen])
    board, optimum = from_formula(ClauseList(variables, clauses), weighted)
    if solvable == (optimum == UNSOLVABLE):
        return None
    return Built(oriented(board, below(rng, ORIENTATIONS)), optimum)


def pigeonhole(rng: Random, holes: int, weighted: bool) -> Built:
    """The board of a pigeonhole formula, with its clauses in a random order."""
    variables, clauses = pigeonhole_formula(holes)
    cnf = ClauseList(variables, sample(rng, clauses, len(clauses)))
    board = from_layout(_layout(_rows(cnf, weighted), len(clauses)))
    return Built(oriented(board, below(rng, ORIENTATIONS)), UNSOLVABLE)


def pigeonhole_formula(holes: int) -> ClauseList:
    """Each pigeon is in some hole and no two share one, though there is a pigeon too many."""
    pigeons = [range(1 + n * holes, 1 + (n + 1) * holes) for n in range(holes + 1)]
    clauses = [list(in_some_hole) for in_some_hole in pigeons]
    for hole in zip(*pigeons, strict=True):
        clauses += [[-one, -other] for one, other in combinations(hole, 2)]
    return ClauseList(len(pigeons) * holes, clauses)


def pigeonhole_height(holes: int) -> int:
    return gates_height((holes + 1) * holes, holes + 1 + holes * comb(holes + 1, 2))


def gates_height(variables: int, clauses: int) -> int:
    return 4 * variables + 2 * clauses + 2


def from_formula(cnf: ClauseList, weighted: bool) -> Built:
    rows = _rows(cnf, weighted)
    board = from_layout(_layout(rows, len(cnf.clauses)))
    clearing = _cheapest_clearing(cnf, rows)
    if clearing is None:
        return Built(board, UNSOLVABLE)
    fixed = THROWS_PER_VARIABLE * cnf.variables + 1 + THROWS_PER_CLAUSE * len(cnf.clauses)
    return Built(board, fixed + clearing)


def _rows(cnf: ClauseList, weighted: bool) -> Rows:
    """Unless `weighted`, rows are padded so that every win takes equally many throws."""
    rows: Rows = {sign * v: [] for v in range(1, cnf.variables + 1) for sign in (1, -1)}
    for column, clause in enumerate(cnf.clauses):
        for literal in set(clause):
            rows[literal].append(column)
    if not weighted:
        for literal, columns in rows.items():
            lacking = _clearing_cost(rows, -literal) - _clearing_cost(rows, literal)
            columns += range(len(cnf.clauses), len(cnf.clauses) + lacking)
    return rows


def _clearing_cost(rows: Rows, literal: int) -> int:
    """A throw per brick, and one more to get down to a negative literal's row."""
    return len(rows[literal]) + (1 if literal < 0 else 0)


def _layout(rows: Rows, clauses: int) -> Layout:
    variables = len(rows) // 2
    right = 2 * max([clauses, *(column + 1 for columns in rows.values() for column in columns)])
    # The columns that the stone comes down, on alternate sides. It goes up the last, on the left.
    ways = [right + n - 1 if n % 2 else -2 - n for n in range(variables, -1, -1)]
    layout: Layout = {(-1, ways[0]): START}
    for variable in range(1, variables + 1):
        way_in, way_out = ways[variable - 1], ways[variable]
        for row, literal in ((4 * variable - 4, variable), (4 * variable - 2, -variable)):
            layout[row + 1, way_in] = BRICK
            layout |= {(row, 2 * column): BRICK for column in rows[literal]}
            layout[row, way_out + (1 if way_out > way_in else -1)] = BRICK
    row, column = -2, ways[-1]
    for clause in range(clauses):
        layout[row - 1, column] = BRICK  # stops the stone on this stair
        column = 2 * clause
        layout[row, column + 1] = layout[row - 1, column] = BRICK
        row -= 2
    layout[row, column] = GOAL
    return layout


def _cheapest_clearing(cnf: ClauseList, rows: Rows) -> int | None:
    """The least cost of the false literals in a model of the formula; None if it has no model.

    This solves the formula, not the board, and uses none of satcurl's solving code.
    """
    check_ortools()
    from ortools.sat.python import cp_model

    from satcurl.backends.cpsat import solve_proto

    model = cp_model.CpModel()
    true = {v: model.new_bool_var("") for v in range(1, cnf.variables + 1)}
    literals = true | {-v: ~variable for v, variable in true.items()}
    for clause in cnf.clauses:
        model.add_bool_or(literals[literal] for literal in clause)
    model.minimize(sum(_clearing_cost(rows, literal) * literals[-literal] for literal in rows))
    response = solve_proto(
        model.proto, Limits(), linearization_level=0, max_deterministic_time=LONGEST_CALL
    )
    if response.status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        raise Stopped("time", "the formula is too hard to find the board's optimum")
    return None if response.status == cp_model.INFEASIBLE else round(response.objective_value)
