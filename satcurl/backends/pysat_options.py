"""The options of PySAT's solvers. PySAT ignores a wrong name or value, so they are checked here."""

import ctypes
from collections.abc import Mapping
from typing import Any

from satcurl.errors import UsageError, check_name

Options = dict[str, int | float]
# The type, the least and the greatest value of each.
GLUCOSE = {
    "rnd-seed": (int, 1, 2**31 - 2),
    "rnd-freq": (float, 0, 1),
    "rnd-init-act": (bool, 0, 1),
    "rnd-pol": (bool, 0, 1),
    "rnd-first-descent": (bool, 0, 1),
}
CADICAL_FIND_OPTION = "_ZN10CaDiCaL1957Options3hasEPKc"  # CaDiCaL195::Options::has(const char *)


class CadicalOption(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), *((n, ctypes.c_int) for n in ("default", "low", "high")))


def cadical_options(seed: int, params: Mapping[str, Any]) -> Options:
    options: Options = {"seed": seed}
    for name, value in params.items():
        import pysolvers

        find = ctypes.CDLL(pysolvers.__file__)[CADICAL_FIND_OPTION]
        find.restype = ctypes.POINTER(CadicalOption)
        if not (option := find(name.encode(errors="replace"))):
            raise UsageError(
                f"CaDiCaL has no option {name!r}; its options, such as phase, restartint and "
                "elim, are in options.hpp of CaDiCaL 1.9.5"
            )
        options[name] = _number("CaDiCaL", name, value, int, option[0].low, option[0].high)
    return options


def glucose_options(seed: int, params: Mapping[str, Any]) -> Options:
    options: Options = {"rnd-seed": min(seed, GLUCOSE["rnd-seed"][2])} if seed else {}
    for name, value in params.items():
        check_name("Glucose option", name, GLUCOSE)
        options[name] = _number("Glucose", name, value, *GLUCOSE[name])
    return options


def kissat_options(seed: int, params: Mapping[str, Any]) -> Options:
    if params:
        raise UsageError(
            "PySAT cannot set Kissat's options; to use --param, run Kissat's own program "
            "with --backend external --solver-command kissat"
        )
    return {}


def _number(solver: str, name: str, value: Any, kind: type, low: int, high: int) -> int | float:
    text = str(value).lower()
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
        if low <= number <= high and (kind is float or number.is_integer()):
            converted: int | float = kind(number)
            return converted
    except ValueError:
        pass
    what = "a number" if kind is float else "a whole number"
    raise UsageError(f"{solver}'s option {name} takes {what} from {low} to {high}, not {value!r}")
