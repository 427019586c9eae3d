"""Solvers behind one interface. They know formulas and literals, and no puzzle."""

import importlib
from typing import NamedTuple

from satcurl.backends.base import Backend, Settings


class Kind(NamedTuple):
    module: str
    summary: str
    incremental: bool = False


BACKENDS = {
    "cpsat": Kind("cpsat", "OR-Tools CP-SAT, with its own objective; tune it with --param"),
    "cadical": Kind("pysat", "CaDiCaL 1.9.5 through PySAT (extra: sat)", incremental=True),
    "glucose": Kind("pysat", "Glucose 4.2.1 through PySAT (extra: sat)", incremental=True),
    "kissat": Kind("pysat", "Kissat 4.0.4 through PySAT (extra: sat)"),
    "external": Kind("external", "Any DIMACS solver, given with --solver-command"),
}


def open_backend(settings: Settings) -> Backend:
    """Import the back end and check its settings. Raises UsageError."""
    module = importlib.import_module(f"satcurl.backends.{BACKENDS[settings.name].module}")
    backend: Backend = module.prepare(settings)
    return backend
