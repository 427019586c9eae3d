"""Any program that reads a DIMACS file and answers as in the SAT Competition."""

import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from satcurl.backends.base import Answer, Backend, Problem, Settings, wait_within
from satcurl.backends.sat import SatSession, solution_from
from satcurl.errors import Stopped, UsageError
from satcurl.runtime.limits import Limits
from satcurl.runtime.processes import kill_descendants

DEFAULT_COMMAND = "cadical"
SATISFIABLE, UNSATISFIABLE = 10, 20


def prepare(settings: Settings) -> Backend:
    try:
        command = shlex.split(settings.command or DEFAULT_COMMAND)
    except ValueError as error:
        raise UsageError(f"--solver-command cannot be split into words: {error}") from None
    if not command or not shutil.which(command[0]):
        raise UsageError(
            f"the external solver {' '.join(command[:1])!r} is not a program on PATH; name one "
            "with --solver-command, or choose the back end cpsat, cadical, glucose or kissat"
        )
    return partial(ExternalSession, settings=settings, command=command)


class ExternalSession(SatSession):
    def __init__(
        self, problem: Problem, limits: Limits, settings: Settings, command: list[str]
    ) -> None:
        super().__init__(problem, limits, settings)
        self._command = command

    def solve(self, assumption: int) -> Answer:
        with tempfile.TemporaryDirectory(prefix="satcurl-") as folder:
            path = Path(folder, "formula.cnf")
            try:
                with path.open("w") as file:
                    clauses = self._cnf.rows.count(0) + 1
                    file.write(f"p cnf {self.variables} {clauses}\n{assumption} 0\n")
                    for block in self._cnf.lines():
                        self._limits.check_time()
                        file.write(block)
                return self._answer(*self._run(path))
            except OSError as error:
                return Answer(None, {}, Stopped("crash", f"cannot run the solver: {error}"))
            except Stopped as stopped:
                return Answer(None, {}, stopped)

    def _run(self, path: Path) -> tuple[int, str]:
        words = [word.replace("{}", str(path)) for word in self._command]
        if words == self._command:
            words.append(str(path))
        printed: list[bytes] = []

        def finished(seconds: float) -> bool:
            try:
                printed.append(solver.communicate(timeout=seconds)[0])
            except subprocess.TimeoutExpired:
                return False
            return True

        with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as solver:
            try:
                wait_within(self._limits, finished)
            finally:
                if solver.poll() is None:
                    kill_descendants(solver.pid)
                    solver.kill()
        return solver.returncode, printed[0].decode(errors="replace")

    def _answer(self, code: int, output: str) -> Answer:
        if self._settings.log:
            sys.stderr.write(output)
        lines = [line.split() for line in output.splitlines()]
        values = [word for line in lines if line[:1] == ["v"] for word in line[1:]]
        # A solver that exits with 0 and says nothing has proved nothing.
        if ["s", "UNSATISFIABLE"] in lines and code in (0, UNSATISFIABLE):
            return Answer(None, {})
        if ["s", "SATISFIABLE"] in lines and code in (0, SATISFIABLE) and values[-1:] == ["0"]:
            literals = [int(word) for word in values if word.removeprefix("-").isdecimal()]
            return Answer(solution_from(literals), {})
        raise Stopped(
            "crash",
            f"{self._command[0]} exited with {code} and gave no answer; it must print "
            "'s UNSATISFIABLE', or 's SATISFIABLE' and 'v' lines",
        )
