"""The solution behind an illegal plan, step by step beside what really happens."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

from satcurl.exporting.names import cell_name
from satcurl.formula.formula import TRUE
from satcurl.kit import Value
from satcurl.lab.checking.contradiction import Facts
from satcurl.lab.checking.layout import paragraph, some_of
from satcurl.lab.checking.tallies import Diagnosis
from satcurl.lab.checking.traced_model import TracedModel
from satcurl.lab.checking.true_game import STATE, Moment, TrueGame, Variable, timeline_variables
from satcurl.puzzle.board import LETTERS, Board
from satcurl.solving.model import Model

# Only so many steps are shown up to the first disagreement, and after them only the last one.
MOST_STEPS, MOST_BRICKS, MOST_VARIABLES = 5, 3, 24
NATIVE = (
    "satcurl cannot tell what the variables of encode_cp mean, so it compares only the directions "
    "and the win with the game. Each variable is listed under the first number in its name."
)


class SolutionTable:
    """The steps of a solution, up to the one at which its plan fails."""

    def __init__(self, model: Model, board: Board, solution: Value) -> None:
        self._model, self._board, self._solution = model, board, solution
        self._moments: list[Moment] = []
        plan, broken_off = "", None
        for t, (throw, no_throw) in enumerate(zip(model.direction, model.no_throw)):
            idle = solution(no_throw) and not solution(model.won[t])
            self._moments.append(Moment(len(plan), idle))
            letters = [letter for letter, way in zip(LETTERS, throw) if solution(way)]
            if solution(no_throw):
                continue
            if len(letters) != 1:
                broken_off = f"The model admits a throw with {len(letters)} directions at step {t}."
                break
            plan += letters[0]
        else:
            self._moments.append(Moment(len(plan)))
        self._game = game = TrueGame(board, plan)
        self._opening = broken_off or f"The model admits the illegal plan {plan!r}."
        for t, moment in enumerate(self._moments):
            fails = moment == Moment((game.failed_throw or 0) - 1) and not solution(model.won[t])
            if fails or (moment.thrown == len(plan) and solution(model.won[t])):
                del self._moments[t + 1 :]
                break

    def of_formula(self, traced: TracedModel) -> Diagnosis:
        """Shows the solution that follows the game longest, so that nothing is marked by chance."""
        timeline = [each.literal for each in timeline_variables(self._model.timeline)]
        plan = [literal if self._solution(literal) else -literal for literal in timeline]
        truths = self._truths(traced.variables)

        def solution_with(agreeing: int) -> Value | None:
            literals = [*plan, *(literal for _, literal in truths[:agreeing])]
            return Facts(([x] for x in literals), traced.limits).solution(traced.constraints)

        too_many = bisect_left(range(len(truths) + 1), True, key=lambda n: not solution_with(n))
        solution = solution_with(max(0, too_many - 1)) or self._solution
        # What satcurl added, such as its count of the throws, is of no interest.
        used = {abs(x) for each in traced.constraints for x in each.literals} - {TRUE}
        true = (traced.named[x] for x in sorted(used & traced.named.keys()))
        names = [(each.step, each.spelled(self._board)) for each in true if solution(each.literal)]
        return self._table(names, truths, solution)

    def of_proto(self, proto: Any, values: Sequence[int]) -> Diagnosis:
        names: list[tuple[int | None, str]] = []
        for variable, value in list(zip(proto.variables, values))[1:]:  # the first is TRUE
            is_boolean = list(variable.domain) == [0, 1]
            if variable.name and (value or not is_boolean):
                number = re.search("[0-9]{1,9}", variable.name)
                text = variable.name if is_boolean else f"{variable.name}={value}"
                names.append((int(number[0]) if number else None, text))
        truths = self._truths(timeline_variables(self._model.timeline))
        return self._table(names, truths, self._solution, NATIVE)

    def _truths(self, variables: Iterable[Variable]) -> list[tuple[Variable, int]]:
        """In the order of events: each variable that the game decides, and its true literal."""
        truths = []
        for each in variables:
            if each.step is None or not 0 <= each.step < len(self._moments):
                continue
            moment = self._moments[each.step]
            if each.meaning not in STATE and moment == Moment(len(self._game.plan)):
                continue  # the plan has no throw here to compare it with
            if (value := self._game.value(each, moment)) is not None:
                truths.append((each, each.literal if value else -each.literal))
        # Within a step, a variable that is wrongly true tells more than one that is wrongly false.
        truths.sort(key=lambda pair: pair[1] == pair[0].literal)
        return sorted(truths, key=lambda pair: (pair[0].step, pair[0].meaning not in STATE))

    def _table(
        self,
        names: list[tuple[int | None, str]],
        truths: list[tuple[Variable, int]],
        solution: Value,
        note: str = "",
    ) -> Diagnosis:
        wrong = next((variable for variable, truth in truths if not solution(truth)), None)
        last = len(self._moments) - 1
        end = wrong.step or 0 if wrong else last
        steps = sorted({*range(max(0, end - MOST_STEPS + 1), end + 1), last})
        rows = []
        for t in [*steps, None]:
            of_step = [name for step, name in dict.fromkeys(names) if step == t]
            true = some_of(of_step, most=MOST_VARIABLES)
            if t is not None:
                rows += [self._game_row(t), paragraph(true or "none", "  solution: ")]
            elif true:
                rows += ["no step", paragraph(true, "  solution: ")]
            if wrong and t == wrong.step:
                marker = "  >>> first disagreement: "
                rows.append(paragraph(self._disagreement(wrong, solution), marker))
        opening = f"{self._opening} These are the true variables of its solution. {note}"
        return Diagnosis(paragraph(opening) + "\n\n" + "\n".join(rows))

    def _disagreement(self, variable: Variable, solution: Value) -> str:
        name = variable.spelled(self._board)
        if not solution(variable.literal):
            return f"{name} is false, but it is true in the game"
        if variable.meaning == "direction":
            return f"{name} is true, but the game does not allow that throw"
        return f"{name} is true, but it is false in the game"

    def _game_row(self, t: int) -> str:
        moment = self._moments[t]
        text = self._game.describe(moment)
        if gone := [move.brick for move in self._game.moves[: moment.thrown] if move.brick]:
            latest_first = [cell_name(self._board, brick) for brick in reversed(gone)]
            text += f"; already broken: {some_of(latest_first, most=MOST_BRICKS)}"
        return f"step {t}\n" + paragraph(text, "  game:     ")
