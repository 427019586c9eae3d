"""CP-SAT. The only user of `cp_model_helper`, which starts in a quarter of `cp_model`'s time."""

import math
import sys
import threading
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ortools.sat.python import cp_model_helper as helper

from satcurl.backends.base import Answer, Backend, Problem, Session, Settings, wait_within
from satcurl.errors import EncodingError, Stopped, UsageError
from satcurl.formula.cpsat_text import constraint_blocks, reference
from satcurl.formula.formula import TRUE, Formula
from satcurl.runtime.limits import Limits

DEFAULT_PARAMS = {
    # Only one worker is deterministic.
    "num_workers": 1,
    # These models arrive pruned, and all of this costs more than it saves on them.
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 0,
    "use_sat_inprocessing": False,
    # Throw by throw from the start, so that every decision propagates a whole position.
    "search_branching": "FIXED_SEARCH",
    "minimization_algorithm": "SIMPLE",
    # Otherwise a solve removes Python's Ctrl-C handler.
    "catch_sigint_signal": False,
    "log_to_stdout": False,
}
# Without some random decisions, every seed would give the same search.
WIDE_PARAMS = {"search_branching": "AUTOMATIC_SEARCH", "random_polarity_ratio": 0.01}
# CP-SAT does not notice a request to stop while it loads a model.
SECONDS_TO_STOP = 0.3
# Starting a thread costs more than solving most small models. They get a first try without one,
# which ends long before anyone could wait for Ctrl-C or a limit.
SMALL_FORMULA, FIRST_TRY_CONFLICTS = 5000, 1000
Status = helper.CpSolverStatus


def prepare(settings: Settings) -> Backend:
    narrow, wide = _sessions(settings, {}), _sessions(settings, WIDE_PARAMS)

    def start(problem: Problem, limits: Limits) -> Session:
        sessions = wide if problem.wide and not _has_own_order(problem) else narrow
        return sessions(problem, limits)

    return start


def _sessions(settings: Settings, adjustments: Mapping[str, Any]) -> Backend:
    chosen = {"random_seed": settings.seed, "log_search_progress": settings.log}
    values = {**DEFAULT_PARAMS, **adjustments, **chosen, **settings.params}
    parameters, first_try = _parameters(*values.items()), None
    if settings.params:
        _check_ranges(parameters)
    elif not settings.log:
        first_try = _parameters(*values.items(), ("max_number_of_conflicts", FIRST_TRY_CONFLICTS))
    return partial(CpSatSession, parameters=parameters, first_try=first_try)


def _has_own_order(problem: Problem) -> bool:
    """An encoding on cp_model may have set a branching order of its own."""
    return not isinstance(problem.model, Formula) and len(problem.model.search_strategy) > 0


def load(problem: Problem, limits: Limits) -> Any:
    """The problem as a CpModelProto."""
    proto: Any = problem.model
    if isinstance(problem.model, Formula):
        proto = helper.CpModelProto()
        boolean = helper.IntegerVariableProto()
        boolean.domain.extend([0, 1])
        proto.variables.extend([boolean] * problem.model.variable_count)
        for text in constraint_blocks(problem.model):
            limits.check_time()
            if not proto.merge_text_format(text):
                raise EncodingError("CP-SAT could not read the model")
    if problem.branching and not _has_own_order(problem):
        proto.merge_text_format(
            f"search_strategy{{variables:{list(map(reference, problem.branching))} "
            "domain_reduction_strategy:SELECT_MAX_VALUE}"
        )
    return proto


def set_objective(proto: Any, literals: Sequence[int], least: int) -> None:
    """Minimise `least` plus the number of the literals that are false."""
    weights: dict[int, int] = {}
    for literal in literals:
        weights[abs(literal) - 1] = weights.get(abs(literal) - 1, 0) + (1 if literal > 0 else -1)
    total = least + sum(literal > 0 for literal in literals)
    # A variable of its own keeps the offset at 0, so that an unset bound of 0 claims nothing.
    cost = len(proto.variables)
    proto.merge_text_format(
        f'variables{{name:"objective" domain:[{least},{least + len(literals)}]}}'
        f"constraints{{linear{{vars:{[cost, *weights]} coeffs:{[1, *weights.values()]} "
        f"domain:[{total},{total}]}}}} objective{{vars:{cost} coeffs:1}}"
    )


class CpSatSession:
    def __init__(self, problem: Problem, limits: Limits, parameters: Any, first_try: Any) -> None:
        self._limits, self._parameters = limits, parameters
        small = isinstance(problem.model, Formula) and problem.model.literal_count() < SMALL_FORMULA
        self._first_try = first_try if small else None
        self._proto = proto = load(problem, limits)
        self.variables, self.constraints = len(proto.variables), len(proto.constraints)

    def add_clause(self, literals: Sequence[int]) -> None:
        self._proto.constraints.add().bool_or.literals.extend(list(map(reference, literals)))

    def minimize(self, literals: Sequence[int], least: int) -> Answer:
        set_objective(self._proto, literals, least)
        return self.solve(TRUE)

    def solve(self, assumption: int) -> Answer:
        self._proto.assumptions.clear()
        if assumption != TRUE:
            self._proto.assumptions.append(reference(assumption))
        response, stopped = self._first_try and _solver(self._first_try).solve(self._proto), None
        if response is None or response.status in (Status.UNKNOWN, Status.FEASIBLE):
            response, stopped = self._run()
        if response is None:
            return Answer(None, {}, stopped)
        status = response.status
        if status == Status.MODEL_INVALID:
            raise EncodingError(f"CP-SAT rejects the model: {response.solution_info[:300]}")
        statistics = {
            "branching": self._parameters.search_branching.name,
            "conflicts": response.num_conflicts,
            "decisions": response.num_branches,
            "propagations": response.num_binary_propagations + response.num_integer_propagations,
            "deterministic_time": response.deterministic_time,
        }
        if status == Status.INFEASIBLE:
            return Answer(None, statistics)
        # A gap limit can end a search as OPTIMAL, so only the bound counts as proof.
        bound = response.best_objective_bound
        proved = status == Status.OPTIMAL and bound >= response.objective_value
        stopped = (
            None if proved else stopped or Stopped("time", "a CP-SAT parameter ended the search")
        )
        solution = None if status == Status.UNKNOWN else partial(_value, response)
        return Answer(
            solution, statistics, stopped, math.ceil(bound) if math.isfinite(bound) else 0
        )

    def close(self) -> None:
        self._proto = None

    def _run(self) -> tuple[Any, Stopped | None]:
        """Solve in a thread, so that this one can heed Ctrl-C and the limits."""
        solver = _solver(self._parameters)
        if self._parameters.log_search_progress:
            solver.add_log_callback(partial(print, file=sys.stderr))
        proto, responses = self._proto, []

        def work() -> None:
            try:
                responses.append(solver.solve(proto))
            except Exception as error:
                responses.append(error)

        thread = threading.Thread(target=work)

        def finished(seconds: float) -> bool:
            thread.join(seconds)
            return not thread.is_alive()

        stopped = None
        try:
            thread.start()
            wait_within(self._limits, finished)
        except Stopped as limit:
            stopped = limit
            solver.stop_search()
            finished(SECONDS_TO_STOP)
        except BaseException:
            solver.stop_search()
            raise
        if responses and isinstance(responses[0], Exception):
            raise responses[0]
        return (responses[0] if responses else None), stopped


def _solver(parameters: Any) -> Any:
    solver = helper.SolveWrapper()
    solver.set_parameters(parameters)
    return solver


def _value(response: Any, literal: int) -> bool:
    return bool(response.solution[abs(literal) - 1]) == (literal > 0)


def _parameters(*values: tuple[str, Any]) -> Any:
    parameters = helper.SatParameters()
    for name, value in values:
        if not isinstance(getattr(helper.SatParameters, name, None), property):
            import difflib

            names = [
                n for n, field in vars(helper.SatParameters).items() if type(field) is property
            ]
            close = ", ".join(difflib.get_close_matches(name, names, cutoff=0.4))
            raise UsageError(f"CP-SAT has no parameter {name!r}; the closest are: {close}")
        try:
            _set(parameters, name, str(value))
        except (KeyError, TypeError, ValueError):
            default = getattr(parameters, name)
            kind = ", ".join(
                getattr(default, "__members__", [f"values of type {type(default).__name__}"])
            )
            raise UsageError(f"CP-SAT's parameter {name} takes {kind}, not {value!r}") from None
    return parameters


def _set(parameters: Any, name: str, text: str) -> None:
    default = getattr(parameters, name)
    if isinstance(default, bool):
        setattr(
            parameters, name, {"true": True, "1": True, "false": False, "0": False}[text.lower()]
        )
    elif hasattr(default, "__members__"):
        setattr(parameters, name, default.__members__[text.upper()])
    elif isinstance(default, int | float | str):
        setattr(parameters, name, type(default)(text))
    elif not parameters.merge_text_format(f"{name}:{text}"):
        raise ValueError(text)


def _check_ranges(parameters: Any) -> None:
    """CP-SAT validates its parameters only when it solves."""
    quiet = helper.SatParameters()
    quiet.copy_from(parameters)
    quiet.log_search_progress = False
    response = _solver(quiet).solve(helper.CpModelProto())
    if response.status == Status.MODEL_INVALID:
        raise UsageError(f"CP-SAT rejects its parameters: {response.solution_info}")
