"""The size of the model behind one question. It is built again for this, after the timed run."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import PurePath
from typing import Any, cast

from satcurl.errors import Stopped
from satcurl.formula.cnf import Cnf
from satcurl.formula.tracing import TracedFormula
from satcurl.lab.comparing.propagation import propagator
from satcurl.puzzle.board import Board
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.model import Model, build_model
from satcurl.solving.solver import Solver

MEASURE_SECONDS = 60.0
NO_MEASURES = dict.fromkeys(
    ("model", "cnf_variables", "clauses", "literals", "rules", "tree", "tree_at_least", "scattered")
)
ADDED_BY_SATCURL = "(satcurl)"


def traced_question(solver: Solver, board: Board, limits: Limits) -> tuple[Model, Reach]:
    """The model that `decide` builds for this board, in a formula that notes each line."""
    config = solver.config
    search = solver.new_search(board, config.max_throws, limits)
    reach, formula = search.whole_game_facts(search.limit), TracedFormula(limits)
    model = build_model(config.loaded_encoding, reach, limits, formula)
    if search.limit < len(model.direction):  # there are more steps than throws
        if model.has_idle_steps:
            formula.at_most(search.limit, [-each for each in model.no_throw])
        else:
            formula.clause([model.won[search.limit]])
    return model, reach


def measure_model(solver: Solver, *, board: Board, propagation: bool) -> dict[str, Any]:
    """The keys of a record that describe the model of its question."""
    config = solver.config
    limits = Limits(MEASURE_SECONDS, config.memory_limit)
    model, _ = traced_question(solver, board, limits)
    if config.loaded_encoding.native:
        return {"model": "native", **_expanded_size(model.body, limits)}

    at_most_one = config.settings().at_most_one
    cnf = Cnf(model.body, at_most_one, limits)
    variables, clauses = cnf.variable_count, cnf.clause_count
    rules = _clauses_by_function(cast(TracedFormula, model.body), at_most_one, limits)
    measures: dict[str, Any] = {
        "model": "lazy" if model.refine else "formula",
        "cnf_variables": variables,
        "clauses": clauses,
        "literals": len(cnf.rows) - clauses,
        "rules": rules | {ADDED_BY_SATCURL: clauses - sum(rules.values())},
    }
    if propagation:
        with suppress(ImportError, Stopped), propagator(cnf.rows, model, limits) as unit:
            sequences, whole = unit.tree()
            measures["tree" if whole else "tree_at_least"] = sequences
            # With idle steps a step is no throw, so the same draws would mean other throws.
            measures["scattered"] = None if model.has_idle_steps else unit.scattered()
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


def _expanded_size(proto: Any, limits: Limits) -> dict[str, int]:
    """The variables and constraints once CP-SAT has expanded its global constraints.

    Only its log gives them.
    """
    from satcurl.backends.cpsat import solve_proto

    logged = {"log_search_progress": True, "log_to_response": True}
    found = solve_proto(proto, limits, cp_model_presolve=False, stop_after_presolve=True, **logged)
    sizes = re.findall(r"PresolvedNum(Variables|Constraints): (\d+)", found.solve_log)
    return {name.lower(): int(count) for name, count in sizes}
