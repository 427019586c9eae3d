"""A slower formula that notes which line of an encoding stated each constraint."""

import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, Literal, NamedTuple

from satcurl.formula.formula import Formula, Key
from satcurl.runtime.limits import Limits

Kind = Literal["clause", "implies", "exactly_one", "at_most_one", "at_most", "native", "domain"]
PACKAGE, CP_MODEL = Path(__file__).parents[1], "ortools/sat/python/*.py"


class Place(NamedTuple):
    """A line of an encoding. A method's `function` is `Class.method`."""

    file: str
    line: int
    function: str


class Constraint(NamedTuple):
    """One call of a Formula's method. The condition of `implies` is the first literal.

    An `encode_cp` has the kinds `native` and `domain`, and its integers count among the literals.
    """

    kind: Kind
    literals: tuple[int, ...]
    # The line that stated it, then the lines that called that one. Empty if satcurl added it.
    stack: tuple[Place, ...]
    k: int = 1  # of `at_most`; or the number of a `native` one in its proto

    def add_to(self, formula: Formula) -> None:
        if self.kind == "implies":
            formula.implies(self.literals[0], self.literals[1:])
        elif self.kind == "at_most":
            formula.at_most(self.k, self.literals)
        else:
            getattr(formula, self.kind)(self.literals)


class TracedFormula(Formula):
    """Holds the same rows as a Formula, and lists them again in `constraints`.

    What a helper of the kit states is charged to the line that called the helper.
    """

    def __init__(self, limits: Limits | None = None) -> None:
        super().__init__(limits)
        self.constraints: list[Constraint] = []
        self._stacks: dict[tuple[Place, ...], tuple[Place, ...]] = {}

    def clause(self, literals: Sequence[int]) -> None:
        super().clause(literals)
        self._note("clause", literals)

    def implies(self, condition: int, consequences: Sequence[int]) -> None:
        super().implies(condition, consequences)
        self._note("implies", [condition, *consequences])

    def exactly_one(self, literals: Sequence[int]) -> None:
        super().exactly_one(literals)
        self._note("exactly_one", literals)

    def at_most_one(self, literals: Sequence[int]) -> None:
        literals = list(literals)
        super().at_most_one(literals)
        self._note("at_most_one", literals)

    def at_most(self, k: int, literals: Sequence[int]) -> None:
        super().at_most(k, literals)
        self._note("at_most", literals, k)

    def one_of(self, literals: Sequence[int], name: str = "", *values: Any) -> int:
        result = super().one_of(literals, name, *values)
        self._note("exactly_one", [-result, *literals])
        return result

    def divided(self, key: Callable[[Place], Key]) -> dict[Key | None, Formula]:
        """The constraints by the key of their line, each part over all the variables.

        What satcurl added is under None. The parts' clauses add up to those of the whole.
        """
        parts: dict[Key | None, Formula] = {None: Formula()}
        for constraint in self.constraints:
            group = key(constraint.stack[0]) if constraint.stack else None
            if group not in parts:
                parts[group] = self.since(self.mark())
            constraint.add_to(parts[group])
        parts[None].variable_count = self.variable_count
        return parts

    def _note(self, kind: Kind, literals: Iterable[int], k: int = 1) -> None:
        # The first row is the constant's. A call that added no row, or left that to another
        # method, has nothing to note.
        if self.constraint_count > 1 + len(self.constraints):
            plain, stack = tuple(map(operator.index, literals)), stack_of(sys._getframe())
            # Few stacks differ, so they are shared.
            stack = self._stacks.setdefault(stack, stack)
            self.constraints.append(Constraint(kind, plain, stack, k))


class UnaliasedFormula(TracedFormula):
    """`one_of` makes a new variable even of one literal or none, so each name has its own.

    Otherwise a wrong argument could leave no constraint on its line, and show only on others.
    """

    def one_of(self, literals: Sequence[int], name: str = "", *values: Any) -> int:
        result = self.variable(name, *values)
        self.exactly_one([-result, *literals])
        return result


def stack_of(frame: FrameType | None, line: int = 0) -> tuple[Place, ...]:
    """The lines of the encoding that led to a frame. With `line`, the frame has since left that."""
    places = []
    while frame and (role := role_of(frame.f_code.co_filename)) != "satcurl":
        if role == "encoding":
            code = frame.f_code
            places.append(_place(code.co_filename, line or frame.f_lineno, code.co_qualname))
        frame, line = frame.f_back, 0
    # Python 3.11 has a frame for a comprehension too.
    return tuple(dict.fromkeys(places))


@cache
def role_of(file: str) -> Literal["helper", "encoding", "satcurl"]:
    path = Path(file)
    if path == PACKAGE / "kit.py" or path.parent == PACKAGE / "formula" or path.match(CP_MODEL):
        return "helper"
    if path.is_relative_to(PACKAGE) and path.parent != PACKAGE / "encodings":
        return "satcurl"
    return "encoding"


@cache
def _place(file: str, line: int, qualified_name: str) -> Place:
    """It names the innermost function that has a name, so never a comprehension or a lambda."""
    scopes = qualified_name.split(".<locals>.")
    named = (scope for scope in reversed(scopes) if not scope.startswith("<"))
    return Place(file, line, next(named, scopes[0]))
