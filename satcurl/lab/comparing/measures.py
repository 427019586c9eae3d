"""The size of the model behind one question. It is built again for this, after the timed run."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from satcurl.errors import Stopped
from satcurl.formula.cnf import Cnf
from satcurl.formula.tracing import TracedFormula
from satcurl.lab.comparing.propagation import propagator
from satcurl.puzzle.board import Board
from satcurl.runtime.limits import Limits
from satcurl.solving.model import build_model
from satcurl.solving.solver import Solver

MEASURE_SECONDS = 60.0
NO_MEASURES = dict.fromkeys(("model", "clauses", "literals", "rules", "tree", "scattered"))
ADDED_BY_SATCURL = "(satcurl)"


def measure_model(solver: Solver, *, board: Board, propagation: bool) -> dict[str, Any]:
    """The keys of a record that describe the model which `decide` builds for this board."""
    config = solver.config
    limits = Limits(MEASURE_SECONDS, config.memory_limit)
    search = solver.new_search(board, config.max_throws, limits)
    reach, formula = search.whole_game_facts(search.limit), TracedFormula(limits)
    model = build_model(config.loaded_encoding, reach, limits, formula)
    if config.loaded_encoding.native:
        return {"model": "native", **_expanded_size(model.body)}

    at_most_one = config.settings().at_most_one
    rules = _clauses_by_function(formula, at_most_one, limits)
    cnf = Cnf(formula, at_most_one, limits)
    if model.has_idle_steps and search.limit < len(model.direction):
        # There are more steps than throws, so the question is a bound on the steps with a throw.
        within = cnf.at_most([-each for each in model.no_throw], search.limit)
        cnf.rows += (within, 0)
    clauses = cnf.clause_count
    measures: dict[str, Any] = {
        "model": "lazy" if model.refine else "formula",
        "clauses": clauses,
        "literals": len(cnf.rows) - clauses,
        "rules": rules | {ADDED_BY_SATCURL: clauses - sum(rules.values())},
    }
    if propagation:
        with suppress(ImportError, Stopped), propagator(cnf.rows, model, limits) as unit:
            measures |= {"scattered": unit.scattered(), "tree": unit.tree()}
    return measures


def _clauses_by_function(
    formula: TracedFormula, at_most_one: str, limits: Limits
) -> dict[str, int]:
    """Functions of the same name in two files are told apart as `file.function`."""
    parts = formula.divided(lambda place: (place.file, place.function))
    functions = Counter(key[1] for key in parts if key)
    clauses: Counter[str] = Counter()
    for key, part in parts.items():
        if key:
            file, function = key
            name = f"{PurePath(file).stem}.{function}" if functions[function] > 1 else function
            clauses[name] += Cnf(part, at_most_one, limits).clause_count
    return dict(clauses.most_common())


def _expanded_size(proto: Any) -> dict[str, int]:
    """The variables and constraints once CP-SAT has expanded its global constraints.

    Only its log gives them.
    """
    from ortools.sat.python import cp_model

    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    model.proto.copy_from(proto)
    solver.parameters.merge_text_format(
        "cp_model_presolve:false stop_after_presolve:true num_workers:1 "
        "log_search_progress:true log_to_stdout:false log_to_response:true"
    )
    solver.solve(model)
    sizes = re.findall(r"PresolvedNum(Variables|Constraints): (\d+)", solver.solve_log)
    return {name.lower(): int(count) for name, count in sizes}
