"""Working out what a picture of a board shows, and saving it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from satcurl.answers.questions import Questions
from satcurl.answers.verdict import Verdict
from satcurl.errors import Stopped, UsageError
from satcurl.pictures.output import check_format, save_pruning
from satcurl.pictures.pruned_steps import PrunedStep
from satcurl.puzzle.board import Board
from satcurl.reach import DEFAULT_LEVEL
from satcurl.runtime.files import check_output
from satcurl.runtime.guard import guarded
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver

MOST_CELLS = 3_000_000


class Drawn(NamedTuple):
    """What a picture says about its board, if anything."""

    finding: str = ""
    exit_code: int = 0


def draw_picture(
    board: Board,
    subject: Literal["solution", "board", "pruning"],
    judge: Callable[[], Verdict] | None,
    config: Config,
    path: Path,
    watch: Callable[[int], None],
) -> Drawn:
    """With `judge`, the user's plan is drawn. A bad path is refused before any work."""
    check_format(path)
    check_output(path)
    if subject == "board":
        board.draw(path)
        return Drawn()
    if subject == "pruning":
        _draw_pruning(board, config, path)
        return Drawn()
    if judge:
        verdict = judge()
        verdict.draw(path)
        return Drawn(str(verdict), verdict.exit_code)
    result = Questions().answer(Solver(config), board, watch)
    result.draw(path)
    return Drawn(result.figure().headline, 0 if result.decided else Stopped.exit_code)


def _draw_pruning(board: Board, config: Config, path: Path) -> None:
    """Each step up to the optimum or, without one, up to the throw limit."""
    # The pruning to draw may be far too weak to solve with, or unsound.
    result = Solver(replace(config, prune=DEFAULT_LEVEL, prune_params={})).solve(board)
    horizon = result.throws or board.throw_limit(config.max_throws)
    if not horizon:
        raise UsageError("there is no step to draw with --max-throws 0")
    if horizon * board.width * board.height > MOST_CELLS:
        raise UsageError(
            f"the pruning picture is too large; the limit is {MOST_CELLS:,} cells x steps"
        )
    limits = config.limits()

    def pruned_steps(_: object) -> list[PrunedStep]:
        return [
            PrunedStep(step.t + 1, set(step.origins), {brick for brick, _ in step.hits})
            for step in config.pruning(board, limits).unroll(1, horizon)
        ]

    steps = guarded(pruned_steps, limits)
    params = "".join(f" {name}={value}" for name, value in config.prune_params.items())
    save_pruning(board, steps, f"Pruning level {config.prune}{params}, horizon {horizon}", path)
