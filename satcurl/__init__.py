"""A constraint solver for Curling 2.0. docs/python.md is the manual of this API."""

import importlib
from typing import TYPE_CHECKING

from satcurl.errors import (
    CheckFailed,
    EncodingError,
    InputError,
    PluginError,
    SatcurlError,
    UsageError,
)
from satcurl.version import __version__

# Each name is imported from its module at its first use.
_MODULES = {
    "Board": "puzzle.board",
    "Explanation": "answers.explanation",
    "Result": "solving.result",
    "Verdict": "answers.verdict",
    "bench": "api.bench",
    "compare": "api.compare",
    "crosscheck": "api.crosscheck",
    "export": "api.export",
    "generate": "api.generate",
    "load_results": "api.report",
    "parse": "puzzle.reader",
    "prove": "api.prove",
    "read": "puzzle.reader",
    "replay": "api.replay",
    "report": "api.report",
    "solve": "api.solving",
    "solve_many": "api.solving",
    "verify": "api.verify",
    "write": "api.write",
}

if TYPE_CHECKING:
    from satcurl.answers.explanation import Explanation
    from satcurl.answers.verdict import Verdict
    from satcurl.api.bench import bench
    from satcurl.api.compare import compare
    from satcurl.api.crosscheck import crosscheck
    from satcurl.api.export import export
    from satcurl.api.generate import generate
    from satcurl.api.prove import prove
    from satcurl.api.replay import replay
    from satcurl.api.report import load_results, report
    from satcurl.api.solving import solve, solve_many
    from satcurl.api.verify import verify
    from satcurl.api.write import write
    from satcurl.puzzle.board import Board
    from satcurl.puzzle.reader import parse, read
    from satcurl.solving.result import Result
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'satcurl' has no attribute {name!r}")
        value = globals()[name] = getattr(
            importlib.import_module(f"satcurl.{_MODULES[name]}"), name
        )
        return value

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Board", "CheckFailed", "EncodingError", "Explanation", "InputError", "PluginError", "Result",
    "SatcurlError", "UsageError", "Verdict", "__version__", "bench", "compare", "crosscheck",
    "export", "generate", "load_results", "parse", "prove", "read", "replay", "report", "solve",
    "solve_many", "verify", "write",
]  # fmt: skip
