"""The options that put encodings on the same footing when each run asks one question."""

from collections.abc import Mapping, Sequence
from typing import Any

from satcurl.errors import UsageError
from satcurl.solving.config import Config

# The two questions of a comparison: one throw fewer than the optimum, and the optimum.
OFFSETS = (-1, 0)
# Stronger pruning refutes most small boards before any encoding is run.
PRUNING = "forward"
# Presolve rewrites a model, so it would measure CP-SAT and not the encoding.
NO_PRESOLVE = {"cp_model_presolve": False, "cp_model_probing_level": 0}


def for_one_question(axes: Mapping[str, Sequence[Any]], compare: bool) -> dict[str, Sequence[Any]]:
    """The values of each option, with the defaults of a study with offsets or of a comparison."""
    if any(axes.get("split", ())):
        raise UsageError("a horizon offset asks one question of one model, so nothing is split")
    axes = {"idle": [False], **axes, "split": [False]}
    if not compare:
        return axes
    if "cpsat" in axes.get("backend", [Config.backend]):
        axes["params"] = [NO_PRESOLVE | dict(each) for each in axes.get("params", [{}])]
    return {"prune": [PRUNING], **axes}
