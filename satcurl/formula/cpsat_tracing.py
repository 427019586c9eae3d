"""Noting which line of an `encode_cp` stated each constraint and each domain."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from types import FrameType
from typing import Any

from satcurl.formula.cpsat_text import literal_of
from satcurl.formula.formula import TRUE
from satcurl.formula.tracing import Constraint, Place, role_of, stack_of

# A variable in the text of a constraint. It must be Boolean if the field's name says "literal".
REFERENCE = re.compile(r"^ *(\w*literals?|vars|f_direct|f_inverse): (-?\d+)", re.MULTILINE)
# An integer whose domain is left out may be this large. No domain at all would overflow sums.
WIDE = 100_000


class TracedProto:
    """Runs an `encode_cp`. A trace function sees every route by which it can fill its model."""

    def __init__(self, encode: Callable[[Any, Any], Any]) -> None:
        self._encode = encode
        # The stack of each constraint and of each variable, in the order of the proto.
        self.stacks: list[tuple[Place, ...]] = []
        self._variable_stacks: list[tuple[Place, ...]] = []

    def __call__(self, model: Any, reach: Any) -> Any:
        self._model, self.proto = model, model.proto  # the proto dies with its model
        parts = (self.stacks, self.proto.constraints), (self._variable_stacks, self.proto.variables)
        running: tuple[FrameType | None, int] = None, 0

        def trace(frame: FrameType, event: str, _: object) -> Any:
            nonlocal running
            if role_of(frame.f_code.co_filename) != "encoding":
                return None
            for stacks, stated in parts:
                if len(stated) > len(stacks):
                    stacks += [stack_of(*running)] * (len(stated) - len(stacks))
            here = frame.f_back if event == "return" else frame
            running = here, here.f_lineno if here else 0
            return trace

        debugger = sys.gettrace()
        sys.settrace(trace)
        try:
            return self._encode(model, reach)
        finally:
            sys.settrace(debugger)

    def constraints(self) -> list[Constraint]:
        """And then the domains of the integers, as one that is too small also rules out plans."""
        self._texts = list(map(str, self.proto.constraints))
        self._domains = [list(variable.domain) for variable in self.proto.variables]
        constraints, booleans = [], {TRUE}
        for k, (text, stack) in enumerate(zip(self._texts, self.stacks)):
            fields = [(field, literal_of(int(index))) for field, index in REFERENCE.findall(text)]
            constraints.append(Constraint("native", tuple(x for _, x in fields), stack, k))
            booleans.update(abs(x) for field, x in fields if "literal" in field)
        self._integers = set(range(1, len(self._domains) + 1)) - booleans
        stacks = enumerate(self._variable_stacks, 1)
        domains = [Constraint("domain", (x,), stack) for x, stack in stacks if x in self._integers]
        return constraints + domains

    def part(self, constraints: Iterable[Constraint], known: set[int]) -> Any:
        """A proto of these constraints and of the variables in them, in which `known` is true."""
        constraints, variables = list(constraints), list[str]()
        bounded = {each.literals[0] for each in constraints if each.kind == "domain"}

        @cache
        def renumbered(index: int) -> int:
            if index < 0:
                return ~renumbered(~index)
            x, domain = literal_of(index), self._domains[index]
            if x in known or -x in known:
                domain = [int(x in known)] * 2
            elif x in self._integers and x not in bounded:
                domain = [min(domain[0], -WIDE), max(domain[-1], WIDE)]
            variables.append(f"variables{{domain:{domain}}}")
            return len(variables) - 1

        chosen = {each.k: self._texts[each.k] for each in constraints if each.kind == "native"}
        text = "".join(f"constraints{{\n{each}}}" for each in chosen.values())
        text = REFERENCE.sub(lambda found: f"{found[1]}:{renumbered(int(found[2]))}", text)
        # An interval is named by the number of its constraint. One that is left out is invalid.
        place = {str(k): number for number, k in enumerate(chosen)}
        text = re.sub(r"(?<=intervals: )\d+", lambda found: str(place.get(found[0], -1)), text)
        part = type(self.proto)()
        part.parse_text_format("".join(variables) + text)
        return part
