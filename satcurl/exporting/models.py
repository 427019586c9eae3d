"""An encoding's model as DIMACS, WCNF or a CP-SAT proto, and the map of its variables."""

import json
from collections.abc import Iterator
from functools import cached_property

import msgspec

from satcurl.answers.by_throw import by_throw
from satcurl.errors import UsageError
from satcurl.exporting.names import meanings
from satcurl.formula.cnf import Cnf
from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.puzzle.board import LETTERS
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.model import build_model

MAP_VERSION = 1
MODEL_OPTIONS = ("encoding", "encoding_params", "prune", "prune_params")


class ModelText:
    """The model of an unrolled board. Write it in one format, and then its map."""

    def __init__(self, reach: Reach, config: Config, amo: str, limits: Limits) -> None:
        self._board, self._config, self._amo, self._limits = reach.board, config, amo, limits
        self._model = by_throw(build_model(config.loaded_encoding, reach, limits), reach.horizon)
        self._horizon = reach.horizon
        if self._model.refine:
            raise UsageError(
                f"the {config.loaded_encoding} adds constraints while it is solved, so it has no "
                "whole model to export"
            )

    def dimacs(self) -> Iterator[str]:
        shown = self._projection()
        cnf = self._cnf()
        yield f"p cnf {cnf.variable_count} {cnf.clause_count}\n"
        yield f"c t pmc\nc p show {' '.join(map(str, shown))} 0\n"
        yield from cnf.lines()

    def wcnf(self) -> Iterator[str]:
        cnf, horizon = self._cnf(), self._horizon
        yield f"p wcnf {cnf.variable_count} {cnf.clause_count + horizon} {horizon + 1}\n"
        yield from cnf.lines(f"{horizon + 1} ")
        yield from self._soft_clauses()

    def wcnf2022(self) -> Iterator[str]:
        yield from self._cnf().lines("h ")
        yield from self._soft_clauses()

    def cpsat(self) -> Iterator[str]:
        from satcurl.backends import cpsat

        proto = cpsat.load(self._model.problem(), self._limits)
        cpsat.set_objective(proto, self._model.won[:-1], 0)
        variables = proto.variables
        for variable, names in self._meanings.items():
            variables[variable - 1].name = names[0]
        yield str(proto)

    def variable_map(self) -> bytes:
        options = self._config.describe()
        legend = {
            "format": MAP_VERSION,
            "board": str(self._board).split(),
            **{key: options[key] for key in MODEL_OPTIONS},
            "horizon": self._horizon,
            "direction": [dict(zip(LETTERS, throw)) for throw in self._model.direction],
            "won": self._model.won,
        }
        # msgspec is much quicker on the long part; json takes file names that are not UTF-8.
        spelled = {key: msgspec.Raw(json.dumps(value)) for key, value in legend.items()}
        return msgspec.json.encode({**spelled, "variables": self._meanings}) + b"\n"

    def _cnf(self) -> Cnf:
        return Cnf(self._model.body, self._amo, self._limits)

    def _soft_clauses(self) -> Iterator[str]:
        """Each step that starts with the game not yet won costs 1.

        Steps may share a literal, which is then repeated: some solvers take unit weights only.
        """
        return (f"1 {won} 0\n" for won in self._model.won[:-1])

    def _projection(self) -> list[int]:
        """Add variables that take one set of values per plan, and return them.

        The timeline's own will not do, as an encoding may leave directions free after the win.
        """
        formula, shown = self._model.body, []
        for t, (throw, won) in enumerate(zip(self._model.direction, self._model.won)):
            for direction, way in enumerate(throw):
                if way != FALSE:
                    played = formula.variable("played({step},{direction})", t, direction)
                    formula.implies(played, [way, -won])
                    formula.clause([-way, won, played])
                    shown.append(played)
        return shown or [TRUE]

    @cached_property
    def _meanings(self) -> dict[int, list[str]]:
        """By variable, counted from 1 as in DIMACS."""
        body = self._model.body
        if isinstance(body, Formula):
            return meanings(self._board, body)
        return {number: [each.name] for number, each in enumerate(body.variables, 1) if each.name}
