"""The product of a table's options: one solver entrant for each combination."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from satcurl.backends import open_backend
from satcurl.errors import SatcurlError, UsageError
from satcurl.lab.entrants.commands import fill, words_of
from satcurl.lab.entrants.entrant import Entrant, import_limits, solver_entrant
from satcurl.plugins.plugin import is_file, name_of
from satcurl.runtime.arguments import as_list
from satcurl.solving.config import KINDS, OPTIONS, Config, NeedsCpsat, takes

PLUGINS = [kind.option for kind in KINDS]
# Each option that holds parameters, with the option that chooses who gets them.
PARAMETERS = {name: option.owner for name, option in OPTIONS.items() if option.owner}
MAX_ENTRANTS = 10_000

Axes = Mapping[str, Sequence[Any]]


def solver_entrants(
    axes: Axes, base: Path, limits: Mapping[str, Any]
) -> tuple[list[Entrant], list[str]]:
    """The entrants, and remarks on what was left out.

    Where an axis has several values, an option goes only to those of them that take it.
    """
    entrants, remarks, limits = [], [], import_limits(limits)
    for chosen in _combinations(axes):
        names = {key: os.fspath(chosen[key]) for key in PLUGINS if is_file(chosen.get(key))}
        options = chosen | {key: base / name for key, name in names.items()}
        backend, backends = chosen.get("backend", Config.backend), axes.get("backend", ())
        for option in chosen:
            if not takes(backend, option) and any(takes(other, option) for other in backends):
                del options[option]
        for option, owner in PARAMETERS.items():
            rivals = [base / each if is_file(each) else each for each in axes.get(owner, ())]
            for name, value in chosen.get(option, {}).items() if len(rivals) > 1 else ():
                takers = _takers(owner, rivals, {option: {name: value}}, limits)
                if takers and options[owner] not in takers:
                    options[option] = {k: v for k, v in options[option].items() if k != name}
                    remarks.append(f"{name_of(chosen[owner])} runs without the parameter {name}")
        if command := options.get("solver_command"):
            names["solver_command"] = command
            options["solver_command"] = shlex.join(fill(words_of(command), dir=base.resolve()))
        try:
            entrants.append(solver_entrant(options | dict(limits), names))
        except NeedsCpsat:
            if len(backends) * len(axes["encoding"]) == 1:
                raise
            encoding = name_of(chosen["encoding"])
            remarks.append(f"left out {encoding} on {backend}: it runs on cpsat only")
    if not entrants:
        raise UsageError("; ".join(dict.fromkeys(remarks)))
    return entrants, remarks


def _combinations(axes: Axes) -> Iterator[dict[str, Any]]:
    """A parameter with a list of values is one more axis."""
    values = {
        option: [each for table in choices for each in _combinations(_as_axes(table))]
        if option in PARAMETERS
        else choices
        for option, choices in axes.items()
    }
    count = 1
    for option, choices in values.items():
        if not choices:
            raise UsageError(f"the list of values for {option} is empty")
        if (count := count * len(choices)) > MAX_ENTRANTS:
            raise UsageError(f"the options make more than {MAX_ENTRANTS:,} entrants")
    return (dict(zip(values, chosen)) for chosen in product(*values.values()))


def _as_axes(parameters: Mapping[str, Any]) -> Axes:
    return {name: as_list(value) for name, value in parameters.items()}


def _takers(
    owner: str, rivals: list[Any], parameter: Mapping[str, Any], limits: Mapping[str, Any]
) -> list[Any]:
    def works(options: Mapping[str, Any]) -> bool:
        try:
            open_backend(Config(**options, **limits).settings())
        except SatcurlError:
            return False
        return True

    # One that cannot do without parameters is given them all.
    takers = [r for r in rivals if works({owner: r, **parameter}) or not works({owner: r})]
    # An external solver would take any name at all, also one of CP-SAT's.
    return ["cpsat"] if owner == "backend" and "cpsat" in takers else takers
