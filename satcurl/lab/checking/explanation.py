"""Why a model and the rules disagree on a plan."""

import os
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from satcurl.answers.enumeration import Enumeration
from satcurl.errors import CheckFailed, EncodingError, SatcurlError
from satcurl.formula.formula import FALSE
from satcurl.formula.tracing import Constraint, UnaliasedFormula
from satcurl.lab.checking.blame import blame
from satcurl.lab.checking.contradiction import by_line
from satcurl.lab.checking.layout import paragraph
from satcurl.lab.checking.pruning_claims import losses
from satcurl.lab.checking.solution_table import SolutionTable
from satcurl.lab.checking.tallies import Diagnosis
from satcurl.lab.checking.traced_model import TracedModel, build_traced_proto
from satcurl.lab.checking.true_game import PLAN, TrueGame
from satcurl.lab.checking.truth import MOST_PLANS
from satcurl.lab.checking.unrollings import Unrolling, is_quick
from satcurl.plugins import Plugin
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.reach import LEVELS
from satcurl.reach.facts import Reach
from satcurl.runtime.guard import guarded
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.model import Model, NotRefined, build_model
from satcurl.solving.solver import Solver

# The time for an explanation, unless the user has set a limit.
EXPLANATION_SECONDS = 20
# The names of variables are tried out on the first of these games that the model admits.
SAMPLE_GAMES = [TrueGame(Board(["G#S.#"]), "RLL"), TrueGame(Board(["S.#", ".G."]), "RD")]
# A model to look at, and the plan on which it is wrong. With None, that is any illegal plan.
Suspect = tuple[Unrolling, str | None]


def explain(config: Config, board: Board, suspects: Iterable[Suspect], limits: Limits) -> Diagnosis:
    """Explains the first suspect that is confirmed. A limit or an error costs only the text."""
    limits = Limits(limits.seconds or EXPLANATION_SECONDS, limits.mib)

    def first_confirmed(_: object) -> Diagnosis | None:
        solver = Solver(config)
        explanations = (_explain(solver, board, *suspect, limits) for suspect in suspects)
        return next(filter(None, explanations), None)

    cause = "the fault does not show in a model of the whole game"
    try:
        if explanation := guarded(first_confirmed, limits):
            return explanation
    except SatcurlError as error:
        cause = str(error)
    except Exception as error:  # it reads values of the user's that nothing else reads
        cause = repr(error)
    return Diagnosis(paragraph(f"No explanation was found: {cause}."))


def admits(plans: Enumeration, board: Board, plan: str) -> bool:
    """Whether the model has a solution with this plan. It uses up the enumeration."""
    if plans.built.refine and is_quick(board, len(plans.choices)):
        # A lazy constraint may be wrong too, and only the search for other plans brings it in.
        for throw, letter in zip(plans.choices, plan):
            for _ in range(MOST_PLANS):
                if plans.next_plan(-throw.get(letter, FALSE)) is None:
                    break
    plans.insist_on(plan)
    return plans.next_plan() is not None


def _explain(
    solver: Solver, board: Board, unrolling: Unrolling, plan: str | None, limits: Limits
) -> Diagnosis | None:
    config, encoding = solver.config, solver.config.loaded_encoding
    if not (reach := unrolling.reach(config, board, limits)):
        return None
    game = TrueGame(board, plan or "")
    if not game.fault and unrolling.form != "idle":
        if len(game.plan) < unrolling.shortest:
            return None
        for loss in losses(config, reach, game.plan, limits):
            cause = f"the {config.plugins['prune']} {loss}"
            return Diagnosis(paragraph(f"The legal plan {plan} is lost, as {cause}."))

    formula = UnaliasedFormula(limits)
    with closing(Enumeration(solver, reach, limits, unrolling.horizon, formula=formula)) as plans:
        try:
            if plan is None:
                given = islice(iter(plans.next_plan, None), MOST_PLANS + 1)
                admitted = any(replay(board, each).fault for each in given)
            else:
                admitted = admits(plans, board, plan)
            if admitted != bool(game.fault):
                return None
        except (CheckFailed, NotRefined):  # the last solution is no plan, or an illegal one
            admitted = True
    if admitted:
        assert plans.answer and plans.answer.solution
        table = SolutionTable(plans.built, board, plans.answer.solution)
        if encoding.native:
            return table.of_proto(plans.built.body, plans.answer.values)
        return table.of_formula(trusted_model(plans.built, encoding, reach, limits))
    built = build_traced_proto(encoding, reach, limits) if encoding.native else plans.built
    return blame(trusted_model(built, encoding, reach, limits), game, partial(file_name, encoding))


def trusted_model(built: Model, encoding: Plugin, reach: Reach, limits: Limits) -> TracedModel:
    """The model, in which only those names have a meaning that hold what they seem to."""
    model = TracedModel(built, reach, limits)
    if not encoding.native:
        with suppress(EncodingError):  # it may be written for some boards only
            model.distrust(_misleading_names(encoding, limits))
    return model


def _misleading_names(encoding: Plugin, limits: Limits) -> set[str]:
    """The names whose variables do not hold what they seem to, as a sample game shows.

    An author may count steps in another way, and true values would then accuse right constraints.
    """
    for game in SAMPLE_GAMES:
        reach = LEVELS["none"](game.board, limits).unroll(1, len(game.plan))
        model = TracedModel(build_model(encoding, reach, limits, UnaliasedFormula()), reach, limits)
        plan = [each for each in model.variables if each.meaning in PLAN]
        if (throws := model.facts(game, plan)).solution(model.constraints):
            break
    # The fault may rule out all of them, so only lines that leave a solution are used.
    constraints: list[Constraint] = []
    for line in by_line(model.constraints).values():
        if throws.solution([*constraints, *line]):
            constraints += line
    misleading = set()
    for name in {each.name for each in model.variables if each.meaning not in (None, *PLAN)}:
        variables = [*plan, *(each for each in model.variables if each.name == name)]
        if not model.facts(game, variables).solution(constraints):
            misleading.add(name)
    return misleading


def file_name(encoding: Plugin, file: str) -> str:
    """As the user gave it, or else from the current folder if it lies below that."""
    if encoding.file and file == encoding.file.path:
        return encoding.file.name
    return os.path.relpath(file) if Path(file).is_relative_to(Path.cwd()) else file
