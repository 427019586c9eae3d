"""CP-SAT. The only user of `cp_model_helper`, which starts in a quarter of `cp_model`'s time."""

import math
import os
import sys
import threading
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from satcurl.backends import check_ortools
from satcurl.backends.base import Answer, Backend, Problem, Settings, checked_budget
from satcurl.errors import EncodingError, Stopped, UsageError
from satcurl.formula.cpsat_text import at_most_text, constraint_blocks, reference, sum_terms
from satcurl.formula.formula import TRUE, Formula
from satcurl.runtime.limits import Limits

check_ortools()
from ortools.sat.python import cp_model_helper as helper  # noqa: E402

DEFAULT_PARAMS = {
    # Only one worker is deterministic.
    "num_workers": 1,
    # These models arrive pruned, and all of this costs more than it saves on them.
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 0,
    "use_sat_inprocessing": False,
    "auto_detect_greater_than_at_least_one_of": False,
    # Throw by throw from the start, so that every decision propagates a whole position.
    "search_branching": "FIXED_SEARCH",
    "minimization_algorithm": "SIMPLE",
    "log_to_stdout": False,
}
# For a problem with no order. Without some random decisions, every seed would search alike.
FREE_BRANCHING = {"search_branching": "AUTOMATIC_SEARCH", "random_polarity_ratio": 0.01}
# A long, loose sum is slow to minimise until its fixed and equivalent literals have been found.
PRESOLVING = {"cp_model_presolve": True, "cp_model_probing_level": 2}
# CP-SAT enumerates only in a single search.
ENUMERATING = {
    "enumerate_all_solutions": True,
    "num_workers": 1,
    "num_search_workers": 0,
    "interleave_search": False,
}
# Starting a thread costs more than solving most small models. They get a first try without one,
# which ends long before anyone could wait for Ctrl-C or a limit.
SMALL_FORMULA, FIRST_TRY_CONFLICTS, FIRST_TRY_SECONDS = 5000, 1000, 1.0
# CP-SAT does not notice a request to stop while it loads a model. One of more constraints than
# this takes long to load, and much memory, so it is solved in a child that can be killed.
LARGE_MODEL, SECONDS_TO_STOP = 100_000, 0.3
ENDED_BY_A_PARAMETER = "a CP-SAT parameter ended the search"
SolverStatus = helper.CpSolverStatus


class Response(NamedTuple):
    """What satcurl needs of a CpSolverResponse, which cannot be pickled."""

    status: str
    values: list[int]
    objective: int
    bound: int
    work: dict[str, float]
    solutions: Sequence[set[int]] = ()  # from a `_Collector`


NO_RESPONSE = Response("UNKNOWN", [], 0, 0, {})


def prepare(settings: Settings) -> Backend:
    defaults = {**DEFAULT_PARAMS, "random_seed": settings.seed, "log_search_progress": settings.log}
    if "num_search_workers" in settings.params:  # the older name; CP-SAT refuses to get both
        del defaults["num_workers"]

    @cache
    def parameters(has_order: bool, needs_presolve: bool) -> Any:
        chosen = {**({} if has_order else FREE_BRANCHING), **(PRESOLVING if needs_presolve else {})}
        return _parameters(*{**defaults, **chosen, **settings.params}.items())

    if settings.params:
        _check_parameters(parameters(True, False))

    def start(problem: Problem, limits: Limits) -> CpSatSession:
        has_order = bool(problem.branching) or _has_own_order(problem)
        return CpSatSession(problem, limits, parameters(has_order, problem.needs_presolve))

    return start


def _has_own_order(problem: Problem) -> bool:
    """An encoding on cp_model may have set a branching order of its own."""
    return not isinstance(problem.model, Formula) and len(problem.model.search_strategy) > 0


def load(problem: Problem, limits: Limits) -> Any:
    """The problem as a CpModelProto."""
    proto: Any = problem.model
    if isinstance(problem.model, Formula):
        proto = helper.CpModelProto()
        _extend(proto, problem.model, limits)
    if problem.branching:  # it follows any order that the encoding has set
        proto.merge_text_format(
            f"search_strategy{{variables:{list(map(reference, problem.branching))} "
            "domain_reduction_strategy:SELECT_MAX_VALUE}"
        )
    return proto


def _extend(proto: Any, formula: Formula, limits: Limits) -> None:
    _grow(proto, formula.variable_count)
    for text in constraint_blocks(formula):
        limits.check_time()
        if not proto.merge_text_format(text):
            raise EncodingError("CP-SAT could not read the model")


def _grow(proto: Any, variable_count: int) -> None:
    boolean = helper.IntegerVariableProto()
    boolean.domain.extend([0, 1])
    proto.variables.extend([boolean] * (variable_count - len(proto.variables)))


def set_objective(proto: Any, literals: Sequence[int], least: int) -> None:
    """Minimise `least` plus the number of the literals that are false."""
    # The offset stays 0, so that an unset bound of 0 claims nothing.
    terms = sum_terms([-literal for literal in literals], least)
    proto.clear_objective()
    proto.merge_text_format(f"objective{{{terms}}}")


class CpSatSession:
    def __init__(self, problem: Problem, limits: Limits, parameters: Any) -> None:
        self._limits, self._parameters = limits, parameters
        self._formula = formula = problem.model if isinstance(problem.model, Formula) else None
        self._mark = formula.mark() if formula else []
        self._proto = load(problem, limits)
        self._measure()

    def add_clause(self, literals: Sequence[int]) -> None:
        self._proto.constraints.add().bool_or.literals.extend(list(map(reference, literals)))

    def update(self) -> None:
        if formula := self._formula:
            _extend(self._proto, formula.since(self._mark), self._limits)
            self._mark = formula.mark()
            self._measure()

    def at_most(self, literals: Sequence[int], k: int) -> int:
        # Taken from the formula, so that it differs from any variable that the formula gets later.
        literal = self._formula.variable() if self._formula else len(self._proto.variables) + 1
        _grow(self._proto, literal)
        self._proto.merge_text_format(
            f"constraints{{enforcement_literal:{reference(literal)} {at_most_text(literals, k)}}}"
        )
        self._measure()
        return literal

    def minimize(self, literals: Sequence[int], least: int, conflicts: int | None = None) -> Answer:
        set_objective(self._proto, literals, least)
        return self._answer(TRUE, conflicts)

    def solve(self, assumption: int, conflicts: int | None = None) -> Answer:
        self._proto.clear_objective()
        return self._answer(assumption, conflicts)

    def solutions(
        self, assumption: int, shown: Collection[int], most: int
    ) -> tuple[list[Callable[[int], bool]], Stopped | None]:
        self._proto.clear_objective()
        self._assume(assumption)
        parameters = _changed(self._parameters, **ENUMERATING)
        response, stopped = self._watched(parameters, _Collector(shown, most))
        if not response.solutions and response.status != "INFEASIBLE":
            stopped = stopped or Stopped("time", ENDED_BY_A_PARAMETER)
        return [true.__contains__ for true in response.solutions], stopped

    def _assume(self, literal: int) -> None:
        self._proto.assumptions.clear()
        if literal != TRUE:
            self._proto.assumptions.append(reference(literal))

    def _answer(self, assumption: int, conflicts: int | None) -> Answer:
        self._assume(assumption)
        parameters, budget = self._parameters, checked_budget(conflicts) or math.inf
        if conflicts is not None and not _has_one_search(parameters):
            raise UsageError(
                "a budget of conflicts needs one CP-SAT worker and no interleave_search, "
                "as some of CP-SAT's other searches count no conflicts and would never end"
            )
        if budget < parameters.max_number_of_conflicts:
            parameters = _changed(parameters, max_number_of_conflicts=budget)
        response, stopped = self._search(parameters)
        statistics = {"branching": parameters.search_branching.name, **response.work}
        if response.status == "INFEASIBLE":
            return Answer(None, statistics)
        # A gap limit can end a search as OPTIMAL, so only the bound counts as proof.
        proved = response.status == "OPTIMAL" and response.bound >= response.objective
        gave_up = not proved and not stopped and response.work["conflicts"] >= budget
        if not gave_up:
            stopped = stopped or Stopped("time", ENDED_BY_A_PARAMETER)
        solution = None if response.status == "UNKNOWN" else partial(_value, response.values)
        return Answer(
            solution,
            statistics,
            None if proved else stopped,
            response.bound,
            gave_up,
            response.values,
        )

    def close(self) -> None:
        self._proto = None

    def _measure(self) -> None:
        self.variables, self.constraints = len(self._proto.variables), len(self._proto.constraints)
        self._small = self._formula is not None and self._formula.literal_count() < SMALL_FORMULA

    def _search(self, parameters: Any) -> tuple[Response, Stopped | None]:
        if not self._small:
            return self._watched(parameters)
        brief = _changed(
            parameters,
            max_number_of_conflicts=min(FIRST_TRY_CONFLICTS, parameters.max_number_of_conflicts),
            max_time_in_seconds=min(FIRST_TRY_SECONDS, parameters.max_time_in_seconds),
        )
        first = _summary(_solver(brief).solve(self._proto))
        if (
            first.status in ("OPTIMAL", "INFEASIBLE")
            or (first.status == "FEASIBLE" and parameters.stop_after_first_solution)
            or parameters.max_number_of_conflicts <= first.work["conflicts"]
        ):
            return first, None
        second, stopped = self._watched(parameters)
        # The second search repeats the first, so that one is not counted twice.
        work = {name: max(count, second.work.get(name, 0)) for name, count in first.work.items()}
        return (first if second.status == "UNKNOWN" else second)._replace(work=work), stopped

    def _watched(
        self, parameters: Any, collector: "_Collector | None" = None
    ) -> tuple[Response, Stopped | None]:
        """Solve in a way that Ctrl-C and the limits can stop."""
        solve = partial(self._in_thread, parameters, collector)
        if self.constraints <= LARGE_MODEL or not hasattr(os, "fork"):
            return solve()
        from satcurl.runtime.children import call

        try:
            return call(solve, self._limits, SECONDS_TO_STOP)
        except Stopped as limit:
            return NO_RESPONSE, limit

    def _in_thread(
        self, parameters: Any, collector: "_Collector | None"
    ) -> tuple[Response, Stopped | None]:
        solver = _solver(parameters)
        if collector:
            solver.add_solution_callback(collector)
        whole, stopped = _solve_in_thread(solver, self._proto, self._limits)
        response = NO_RESPONSE if whole is None else _summary(whole)
        return response._replace(solutions=collector.found[:] if collector else ()), stopped


def solve_proto(proto: Any, limits: Limits, **params: Any) -> Any:
    """The CpSolverResponse, on one worker and otherwise with CP-SAT's defaults. Raises Stopped.

    Use this in place of a `CpSolver`, which takes Ctrl-C away from Python for good.
    """
    parameters = _parameters(("num_workers", 1), ("log_to_stdout", False), *params.items())
    response, stopped = _solve_in_thread(_solver(parameters, quiet=True), proto, limits)
    if stopped:
        raise stopped
    return response


def _solve_in_thread(solver: Any, proto: Any, limits: Limits) -> tuple[Any, Stopped | None]:
    """Solve in another thread, so that this one can heed Ctrl-C and the limits."""
    responses = []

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
        limits.wait(finished)
    except Stopped as limit:
        stopped = limit.with_traceback(None)
        solver.stop_search()
        finished(SECONDS_TO_STOP)
    except BaseException:
        solver.stop_search()
        raise
    if responses and isinstance(responses[0], Exception):
        raise responses[0]
    return responses[0] if responses else None, stopped


class _Collector(helper.SolutionCallback):
    """Notes which of the literals `shown` are true in each solution, and stops after `most`."""

    def __init__(self, shown: Collection[int], most: int) -> None:
        super().__init__()
        self._references = {literal: reference(literal) for literal in shown}
        self._most = most
        self.found: list[set[int]] = []

    def OnSolutionCallback(self) -> None:
        holds = self.SolutionBooleanValue
        if len(self.found) < self._most:
            self.found.append({each for each, index in self._references.items() if holds(index)})
        if len(self.found) == self._most:
            self.StopSearch()


def _has_one_search(parameters: Any) -> bool:
    workers = parameters.num_workers or parameters.num_search_workers
    return workers == 1 and not parameters.interleave_search


def _solver(parameters: Any, quiet: bool = False) -> Any:
    solver = helper.SolveWrapper()
    solver.set_parameters(parameters)
    if parameters.log_search_progress and not quiet:
        solver.add_log_callback(partial(print, file=sys.stderr))
    return solver


def _summary(response: Any) -> Response:
    if response.status == SolverStatus.MODEL_INVALID:
        raise EncodingError(f"CP-SAT rejects the model: {response.solution_info[:300]}")
    work = {
        "conflicts": response.num_conflicts,
        "decisions": response.num_branches,
        "propagations": response.num_binary_propagations + response.num_integer_propagations,
        "deterministic_time": response.deterministic_time,
        "solver_seconds": response.wall_time,
    }
    # The objective is a whole number, but after presolve it comes back with rounding errors.
    objective, bound = (
        round(value) if math.isfinite(value) else 0
        for value in (response.objective_value, response.best_objective_bound)
    )
    return Response(response.status.name, list(response.solution), objective, bound, work)


def _value(values: list[int], literal: int) -> bool:
    return bool(values[abs(literal) - 1]) == (literal > 0)


def _changed(parameters: Any, **values: Any) -> Any:
    changed = helper.SatParameters()
    changed.copy_from(parameters)
    for name, value in values.items():
        setattr(changed, name, value)
    return changed


def _parameters(*values: tuple[str, Any]) -> Any:
    parameters = helper.SatParameters()
    parameters.catch_sigint_signal = False  # or a solve would remove Python's Ctrl-C handler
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
    if parameters.catch_sigint_signal:
        raise UsageError("with catch_sigint_signal, CP-SAT would take Ctrl-C away from Python")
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


def _check_parameters(parameters: Any) -> None:
    """CP-SAT validates its parameters only when asked to solve, and before it validates the model.

    So it gets an invalid model, on which no parameter can start a search that never ends.
    """
    invalid = helper.CpModelProto()
    invalid.variables.add()
    of_the_model, complaint = (
        _solver(_changed(each, log_search_progress=False)).solve(invalid).solution_info
        for each in (_parameters(), parameters)
    )
    if complaint != of_the_model:
        raise UsageError(f"CP-SAT rejects its parameters: {complaint}")
    if parameters.use_probing_search:
        raise UsageError("with use_probing_search, CP-SAT probes for ever in place of searching")
