"""A formula's constraints as CP-SAT's text proto, the quickest way to hand them over in bulk."""

from collections.abc import Iterator

from satcurl.formula.formula import Formula, in_blocks


def reference(literal: int) -> int:
    """CP-SAT counts variables from 0 and negates index i as -i - 1."""
    return literal - 1 if literal > 0 else literal


def literal_of(reference: int) -> int:
    return reference + 1 if reference >= 0 else reference


def constraint_blocks(formula: Formula) -> Iterator[str]:
    count = formula.variable_count
    # Indexed by literal: negative ones count from the end, and 0 marks the end of a row.
    spelling = [";", *map(str, range(count)), *map(str, range(-count, 0))].__getitem__

    def rows(block: list[int]) -> str:
        return ",".join(map(spelling, block))[:-2]

    for kind, table in (
        ("bool_or", formula.clauses),
        ("exactly_one", formula.exactly_ones),
        ("at_most_one", formula.at_most_ones),
    ):
        opening = "constraints{" + kind + "{literals:["
        for block in in_blocks(table):
            yield opening + rows(block).replace(",;,", "]}}" + opening) + "]}}"
    opening = "constraints{enforcement_literal:"
    for block in in_blocks(formula.implications):
        split = [row.replace(",", " bool_and{literals:[", 1) for row in rows(block).split(",;,")]
        yield opening + ("]}}" + opening).join(split) + "]}}"
