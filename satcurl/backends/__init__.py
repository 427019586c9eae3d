"""Solvers behind one interface. They know formulas and literals, and no puzzle."""

import importlib
from typing import NamedTuple

from satcurl.backends.base import Backend, Settings
from satcurl.errors import SatcurlError

ORTOOLS = "9.15"  # as in pyproject.toml


class Capabilities(NamedTuple):
    """A back end and its capabilities, known without importing it."""

    module: str
    summary: str
    incremental: bool = False  # keeps what it has learnt from one call to the next
    objective: bool = False  # its sessions are `Minimizer`s and `Enumerator`s
    native: bool = False  # takes a model that is written on CP-SAT's own constraints
    branching: bool = False  # follows `Problem.branching`
    cnf: bool = True  # takes clauses, so at-most-one is lowered as `Settings.at_most_one` says
    command: bool = False  # runs `Settings.command`


BACKENDS = {
    "cpsat": Capabilities(
        "cpsat",
        "OR-Tools CP-SAT, with its own objective",
        objective=True,
        native=True,
        branching=True,
        cnf=False,
    ),
    "cadical": Capabilities("pysat", "CaDiCaL 1.9.5 through PySAT (extra: sat)", incremental=True),
    "glucose": Capabilities("pysat", "Glucose 4.2.1 through PySAT (extra: sat)", incremental=True),
    "kissat": Capabilities("pysat", "Kissat 4.0.4 through PySAT (extra: sat)"),
    "external": Capabilities(
        "external", "Any DIMACS solver, given with --solver-command", command=True
    ),
}


def open_backend(settings: Settings) -> Backend:
    """Import the back end and check its settings. Raises UsageError."""
    module = importlib.import_module(f"satcurl.backends.{BACKENDS[settings.name].module}")
    backend: Backend = module.prepare(settings)
    return backend


def check_ortools() -> None:
    """Installing another package may have replaced the release that satcurl is written for."""
    found = importlib.import_module("ortools").__version__
    if not found.startswith(f"{ORTOOLS}."):
        raise SatcurlError(
            f'ortools {ORTOOLS} is needed, not {found}; run: pip install "ortools=={ORTOOLS}.*"'
        )
