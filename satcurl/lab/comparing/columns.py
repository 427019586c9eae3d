"""What a comparison reads from a run. A new column is one more `Measure` in COLUMNS."""

from collections.abc import Callable
from typing import NamedTuple

from satcurl.lab.comparing.defaults import OFFSETS
from satcurl.lab.comparing.propagation import TREE_CAP
from satcurl.lab.results.record import Record

REFUTATION, PLAN = OFFSETS
Reader = Callable[[Record], float | None]


class Measure(NamedTuple):
    span: str  # the heading that it shares with its neighbours
    name: str
    read: Reader  # None if the run has no such figure
    meaning: str = ""  # a sentence for the caption in a paper
    form: str = ",.0f"
    has_ratio: bool = True
    floor: float = 1  # a ratio takes this in place of anything smaller
    is_cost: bool = False  # a run that failed would have needed more than it shows
    at_least: Reader = lambda run: None  # what is known of a figure that `read` lacks
    question: int = REFUTATION

    @property
    def key(self) -> str:
        """In `Comparison.rows` and in CSV files."""
        return f"{self.span} {self.name}" if self.is_cost else self.name.removeprefix("CP-SAT ")


def solver_seconds(run: Record) -> float | None:
    """Older records, and calls that were cut off, have only the time around the call."""
    own = [call.get("solver_seconds") for call in run.calls]
    return run.seconds.get("solve") if None in own or not own else sum(filter(None, own))


def has_idle_steps(run: Record) -> bool:
    return any(call.get("idle") for call in run.calls)


def _conflicts(run: Record) -> float | None:
    counts = [call["conflicts"] for call in run.calls if "conflicts" in call]
    return sum(counts) if counts else None


def _in_cpsat(run: Record) -> bool:
    return bool(run.model and run.calls and not run.config.amo)


def _cnf_variables(run: Record) -> float | None:
    """Older records have them only where a SAT solver got that very formula."""
    if run.cnf_variables is None and run.config.amo and run.model == "formula":
        return run.variables
    return run.cnf_variables


def _tree_at_least(run: Record) -> float | None:
    if run.tree_at_least is None and run.scattered is not None:
        # Older records say only that the count was cut off, and with idle steps it was of placings.
        return 1 if has_idle_steps(run) else TREE_CAP
    return run.tree_at_least


VARIABLES = Measure("size", "variables", _cnf_variables)
# It stands in for VARIABLES if no run has those.
CPSAT_VARIABLES = Measure(
    "size",
    "CP-SAT variables",
    lambda run: run.variables if _in_cpsat(run) else None,
    "CP-SAT variables are those of the solver's own model.",
)
CLAUSES = Measure(
    "size", "clauses", lambda run: run.clauses, "The size is that of the refutation as CNF."
)
LITERALS = Measure("size", "literals", lambda run: run.literals)
TREE = Measure(
    "propagation",
    "tree",
    lambda run: run.tree,
    "The tree is the number of sequences of throws that unit propagation does not refute: "
    "smaller is stronger.",
    at_least=_tree_at_least,
)
SCATTERED = Measure(
    "propagation",
    "scattered",
    lambda run: None if has_idle_steps(run) else run.scattered,
    "Scattered is the share that it refutes of random sets of throws at a quarter of the steps: "
    "larger is stronger.",
    form=".0%",
    has_ratio=False,
)
CONFLICTS = Measure("refutation", "conflicts", _conflicts, is_cost=True)
SOLVER_TIME = Measure(
    "refutation",
    "ms",
    lambda run: 1000 * (solver_seconds(run) or 0) if run.calls else None,
    "ms is the solver's own time.",
    form=",.1f",
    floor=0.01,
    is_cost=True,
)
COSTS = (CONFLICTS, SOLVER_TIME)
COLUMNS = [
    *(VARIABLES, CPSAT_VARIABLES, CLAUSES, LITERALS, TREE, SCATTERED, *COSTS),
    *(each._replace(span="plan", question=PLAN) for each in COSTS),
]

# These have no column.
BOARD_SIZE = Measure("", "board", lambda run: run.bricks * (run.config.max_throws or 0))
CPSAT_CONSTRAINTS = Measure(
    "", "constraints", lambda run: run.constraints if _in_cpsat(run) else None
)
RULES = Measure("", "rules", lambda run: sum(run.rules.values()) if run.rules else None)
