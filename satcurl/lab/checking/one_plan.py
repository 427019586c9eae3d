"""Holding a user's encoding and pruning to the rules on one plan."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from satcurl.answers.enumeration import Enumeration
from satcurl.answers.verdict import ModelCheck
from satcurl.errors import CheckFailed, Stopped, UsageError
from satcurl.lab.checking.checker import HIGH_LIMIT, SPARE_THROWS
from satcurl.lab.checking.explanation import EXPLANATION_SECONDS, admits, explain
from satcurl.lab.checking.pruning_claims import losses
from satcurl.lab.checking.tallies import Counterexample
from satcurl.lab.checking.unrollings import LONG_SPAN, Unrolling, may_get_idle_steps, unpruned_facts
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.runtime.guard import SendProgress, guarded
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.model import NotRefined
from satcurl.solving.solver import Solver

# With the throws fixed there is little to search, so only the size of a model counts.
MOST_UNPRUNED_FACTS = 25_000
# To fix a plan in a model with idle steps takes a variable for each step and number of throws.
MOST_THROWS_WITH_IDLE_STEPS = 200


def check_plan(board: Board, plan: str, config: Config, only_its_pruning: bool) -> ModelCheck:
    """Each model must admit the plan if it wins, and rule it out if it does not."""
    if not (strategy := config.plugins["strategy"]).builtin:
        raise UsageError(f"one plan cannot test the {strategy}; use crosscheck for that")
    legal = replay(board, plan).fault is None
    # A long game may be solved quickly in pieces, and still be too large for one model.
    limits = Limits(config.time_limit or EXPLANATION_SECONDS, config.memory_limit)
    right, wrong = ("admits", "rules out") if legal else ("rules out", "admits")
    models = list(_models(board, len(plan), config, only_its_pruning))
    subject = "pruning" if config.loaded_encoding.builtin else "encoding"
    subject, culprit = (subject, "encoding") if config.runs_user_code else ("solver", "solver")
    agreed: list[str] = []

    def first_wrong(send_progress: SendProgress) -> tuple[int, str] | None:
        for number, (method, unrolling) in enumerate(models):
            if not (reach := unrolling.reach(method, board, limits)):
                continue
            if legal and unrolling.form != "idle" and any(losses(method, reach, plan, limits)):
                return number, "pruning"
            with closing(Enumeration(Solver(method), reach, limits, unrolling.horizon)) as plans:
                try:
                    if admits(plans, board, plan) != legal:
                        return number, culprit
                except (CheckFailed, NotRefined):
                    return number, culprit
            send_progress(_title(method, unrolling))
        return None

    try:
        found = guarded(first_wrong, limits, agreed.append)
    except Stopped as stopped:
        return ModelCheck(f"Whether the {subject} agrees is undecided: {stopped}.", decided=False)
    if not found:
        scope = ", ".join(dict.fromkeys(agreed))
        return ModelCheck(f"The {subject} agrees: it {right} this plan (tried with {scope}).")
    (method, unrolling), part = models[found[0]], found[1]
    explanation = explain(method, board, [(unrolling, plan)], limits)
    model = f"{_title(method, unrolling)} and a horizon of {unrolling.horizon}"
    account = f"The {part} disagrees, with {model}.\n\n{explanation.text}"
    claims = f"it {wrong} {plan}", f"it {right} {plan}"
    lines = list(explanation.lines)
    return ModelCheck(account, Counterexample([board], part, *claims, False, account, lines))


def without_users_code(config: Config) -> Config:
    """With the defaults in place of what `check_plan` tests, which must never judge a plan."""
    tested = ["encoding", "encoding_params", "prune", "prune_params"]
    if config.backend == "external":
        tested += ["backend", "params", "amo", "solver_command"]
    return replace(config, **{name: getattr(Config(), name) for name in tested})


def _title(config: Config, unrolling: Unrolling) -> str:
    if unrolling.form == "idle":
        return "idle steps"
    return f"--prune {config.plugins['prune'].name}"


def _models(
    board: Board, throws: int, config: Config, only_its_pruning: bool
) -> Iterator[tuple[Config, Unrolling]]:
    """A fault may lie in the steps after the win, so longer horizons are tried too."""
    horizons = {max(1, throws)}
    for horizon in (throws + SPARE_THROWS, config.max_throws or 0):
        if throws < (horizon := board.throw_limit(horizon)) <= HIGH_LIMIT:
            horizons.add(horizon)
    for horizon in sorted(horizons):
        # Strong pruning hides a missing rule.
        if not only_its_pruning and unpruned_facts(board, horizon) <= MOST_UNPRUNED_FACTS:
            yield replace(config, prune="none"), Unrolling(horizon)
        yield config, Unrolling(horizon)
    if may_get_idle_steps(config) and throws <= MOST_THROWS_WITH_IDLE_STEPS:
        yield config, Unrolling(max(1, throws), "idle", longest_span=LONG_SPAN)
