"""The options that put encodings on the same footing when each run asks one question."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from satcurl.errors import UsageError
from satcurl.lab.results.record import NO_PRESOLVE
from satcurl.plugins import ENCODING
from satcurl.solving.config import Config

# The two questions of a comparison: one throw fewer than the optimum, and the optimum.
OFFSETS = (-1, 0)
# Stronger pruning refutes most small boards before any encoding is run.
PRUNING = "forward"
# Entrants that differ in these do not get the same question, or the same solver.
SETTINGS = (
    "prune", "prune_params", "idle", "backend", "params", "branching", "amo", "solver_command"
)  # fmt: skip
# The boards of a comparison that is given none, and the time limit there. They are the output of
# `satcurl generate knotty --size 7,8x7,8,9x8 --count 3`, which takes longer than comparing on them.
BOARDS, SECONDS_ON_BOARDS = Path(__file__).with_name("knotty.txt"), 5.0


def encodings_to_compare(given: list[Any], idle: bool) -> list[Any]:
    """With none, the built-in ones that can take part. A single one stands beside the default."""
    if len(given) > 1:
        return given
    others = given or [name for name in ENCODING.names() if not idle or Config(encoding=name).idles]
    return [Config.encoding, *(each for each in others if each != Config.encoding)]


def for_one_question(axes: Mapping[str, Sequence[Any]], compare: bool) -> dict[str, Sequence[Any]]:
    """The values of each option, with the defaults of a study with offsets or of a comparison."""
    if any(axes.get("split", ())):
        raise UsageError("a horizon offset asks one question of one model, so nothing is split")
    axes = {"idle": [False], **axes, "split": [False]}
    if not compare:
        return axes
    if "cpsat" in axes.get("backend", [Config.backend]):
        axes["params"] = [NO_PRESOLVE | dict(each) for each in axes.get("params", [{}])]
        # `auto` would choose for each model, and so differ between encodings.
        fixed = "solver" if any(axes["idle"]) else "time"
        axes["branching"] = [fixed if b == "auto" else b for b in axes.get("branching", ["auto"])]
    return {"prune": [PRUNING], **axes}
