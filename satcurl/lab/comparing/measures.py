"""The size of the model behind one question. It is built again for this, after the timed run."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any, cast

from satcurl.errors import Stopped
from satcurl.formula.cnf import Cnf
from satcurl.formula.cpsat_tracing import TracedProto
from satcurl.formula.tracing import TracedFormula
from satcurl.lab.checking.traced_model import build_traced_proto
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
    if config.loaded_encoding.native:
        return build_traced_proto(config.loaded_encoding, reach, limits), reach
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
    if isinstance(model.body, TracedProto):
        proto, places = model.body.proto, (stack[0] for stack in model.body.stacks if stack)
        stated = Counter((place.file, place.function) for place in places)
        rules = _rules(stated, len(proto.constraints))
        return {"model": "native", "rules": rules, **_expanded_size(proto, limits)}

    at_most_one = config.settings().at_most_one
    cnf = Cnf(model.body, at_most_one, limits)
    variables, clauses = cnf.variable_count, cnf.clause_count
    parts = cast(TracedFormula, model.body).divided(lambda place: (place.file, place.function))
    counts = {
        key: Cnf(part, at_most_one, limits).clause_count for key, part in parts.items() if key
    }
    measures: dict[str, Any] = {
        "model": "lazy" if model.refine else "formula",
        "cnf_variables": variables,
        "clauses": clauses,
        "literals": len(cnf.rows) - clauses,
        "rules": _rules(counts, clauses),
    }
    if propagation:
        with suppress(ImportError, Stopped), propagator(cnf.rows, model, limits) as unit:
            sequences, whole = unit.tree()
            measures["tree" if whole else "tree_at_least"] = sequences
            # With idle steps a step is no throw, so the same draws would mean other throws.
            measures["scattered"] = None if model.has_idle_steps else unit.scattered()
    return measures


def _rules(counts: Mapping[tuple[str, str], int], total: int) -> dict[str, int]:
    """`counts` are by file and function. Two functions of one name become `file.function`."""
    functions = Counter(function for _, function in counts)
    rules: Counter[str] = Counter()
    for (file, function), count in counts.items():
        rules[f"{PurePath(file).stem}.{function}" if functions[function] > 1 else function] += count
    return dict(rules.most_common()) | {ADDED_BY_SATCURL: total - rules.total()}


def _expanded_size(proto: Any, limits: Limits) -> dict[str, int]:
    """The variables and constraints once CP-SAT has expanded its global constraints.

    Only its log gives them.
    """
    from satcurl.backends.cpsat import solve_proto

    logged = {"log_search_progress": True, "log_to_response": True}
    found = solve_proto(proto, limits, cp_model_presolve=False, stop_after_presolve=True, **logged)
    sizes = re.findall(r"PresolvedNum(Variables|Constraints): (\d+)", found.solve_log)
    return {name.lower(): int(count) for name, count in sizes}
