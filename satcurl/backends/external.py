"""Any program that solves a DIMACS file."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from satcurl.backends.base import Answer, Backend, Problem, Settings
from satcurl.backends.sat import SatSession, solution_from
from satcurl.backends.solver_output import SolverOutput, read_output
from satcurl.errors import Stopped, UsageError
from satcurl.formula.formula import split_rows
from satcurl.runtime.commands import run_command
from satcurl.runtime.files import note_input
from satcurl.runtime.limits import MIB, Limits
from satcurl.runtime.process import Ended, how_it_ended
from satcurl.runtime.scratch import scratch_folder
from satcurl.runtime.words import split_command

DEFAULT_COMMAND = "cadical"
FORMULA, RESULT, SEED = "{}", "{result}", "{seed}"
MOST_OUTPUT = 256 * MIB


def prepare(settings: Settings) -> Backend:
    words = split_command(settings.command or DEFAULT_COMMAND)
    if not words or not (program := shutil.which(words[0])):
        raise UsageError(
            f"the external solver {' '.join(words[:1])!r} is not a program on PATH; name one "
            "with --solver-command, or choose the back end cpsat, cadical, glucose or kissat"
        )
    for file in (program, *words[1:]):
        note_input(file)
    return partial(ExternalSession, settings=settings, command=_completed(words, settings))


def _completed(words: list[str], settings: Settings) -> list[str]:
    """The command, with its options and with places for its files."""
    minisat = Path(words[0]).name.startswith("minisat")
    if not _mentions(words, FORMULA):
        words = [*words, FORMULA]
    if minisat and FORMULA in words[-1] and not _mentions(words, RESULT):
        words = [*words, RESULT]
    if settings.params and FORMULA not in words:
        raise UsageError("--param goes before a lone {} in --solver-command, and there is none")
    for name, value in settings.params.items():
        text = str(value).lower() if isinstance(value, bool) else value
        words.insert(words.index(FORMULA), f"{'-' if minisat else '--'}{name}={text}")
    return [word.replace(SEED, str(settings.seed)) for word in words]


def _mentions(words: list[str], place: str) -> bool:
    return any(place in word for word in words)


class ExternalSession(SatSession):
    def __init__(
        self, problem: Problem, limits: Limits, settings: Settings, command: list[str]
    ) -> None:
        super().__init__(problem, limits, settings)
        self._command = command

    def _solve(self, assumption: int, conflicts: int | None) -> Answer:
        if conflicts is not None:
            raise UsageError(
                "an external solver cannot be given a budget of conflicts; "
                "choose the back end cpsat, cadical, glucose or kissat"
            )
        try:
            with scratch_folder() as folder:
                formula = folder / "formula.cnf"
                self._write(formula, assumption)
                said, ended = self._run(formula, self._command)
                if said.lacks_a_model() and not _mentions(self._command, RESULT):
                    # MiniSat's family gives its model only to a file that follows the formula.
                    said, ended = self._run(formula, [*self._command, RESULT])
                    if said.model:
                        self._command.append(RESULT)
                    said.claims.add("sat")
            solution = self._solution(said, ended, assumption)
            return Answer(solution, {"solver_seconds": ended.seconds})
        except OSError as error:
            return Answer(None, {}, Stopped("crash", f"cannot run the solver: {error}"))
        except Stopped as stopped:
            return Answer(None, {}, stopped)

    def _write(self, path: Path, assumption: int) -> None:
        with path.open("w") as file:
            file.write(f"p cnf {self._cnf.variable_count} {self._cnf.clause_count + 1}\n")
            file.write(f"{assumption} 0\n")
            for block in self._cnf.lines():
                self._limits.check_time()
                file.write(block)

    def _run(self, formula: Path, command: list[str]) -> tuple[SolverOutput, Ended]:
        result = formula.with_name("result")
        words = [w.replace(FORMULA, str(formula)).replace(RESULT, str(result)) for w in command]
        ended = run_command(words, self._limits, most_output=MOST_OUTPUT)
        output = ended.output.decode(errors="replace")
        if self._settings.log:
            print(output + ended.errors, file=sys.stderr)
        if ended.stopped:
            raise ended.stopped
        written = result.read_text(errors="replace") if result.exists() else ""
        return read_output(output, written, ended.code), ended

    def _solution(
        self, said: SolverOutput, ended: Ended, assumption: int
    ) -> Callable[[int], bool] | None:
        """A model speaks for itself. "Unsatisfiable" holds only if nothing speaks against it."""
        name = self._command[0]
        if said.model:
            holds = solution_from(said.model)
            clauses = split_rows([assumption, 0, *self._cnf.rows])
            if (said.claims == {"sat"} and said.closed) or all(
                any(map(holds, clause)) for clause in clauses
            ):
                return holds
            fault = "gave values that do not satisfy the formula"
        elif said.claims == {"unsat"} and said.stated and not ended.truncated:
            return None
        elif said.claims - {"failed"} == {"unknown"}:
            raise Stopped("time", f"{name} gave up without an answer")
        elif {"sat", "unsat"} <= said.claims:
            fault = "said both satisfiable and unsatisfiable"
        else:
            fault = "gave no answer ('s UNSATISFIABLE', or 's SATISFIABLE' and 'v' lines)"
        report = f"{name} ended with {how_it_ended(ended.code)} and {fault}"
        raise Stopped("crash", ": ".join([report, *ended.errors.splitlines()[-1:]]))
