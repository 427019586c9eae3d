"""A constraint solver for Curling 2.0. docs/python.md is the manual of this API."""

from satcurl.api.solving import load_results, solve, solve_many
from satcurl.errors import CheckFailed, EncodingError, InputError, SatcurlError, UsageError
from satcurl.puzzle.board import Board
from satcurl.puzzle.reading import parse, read
from satcurl.solving.result import Result
from satcurl.version import __version__

__all__ = [
    "Board",
    "CheckFailed",
    "EncodingError",
    "InputError",
    "Result",
    "SatcurlError",
    "UsageError",
    "__version__",
    "load_results",
    "parse",
    "read",
    "solve",
    "solve_many",
]
