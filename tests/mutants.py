"""Measure crosscheck on the built-in encodings, with one constraint or literal changed at a time.

    python tests/mutants.py [ENCODING ...]

`kit` stands for the constraints that the encodings share. It takes minutes, so it is no test.
"""

import ast
import copy
import sys
from collections import Counter
from contextlib import closing
from itertools import islice
from math import inf
from pathlib import Path
from random import Random

import satcurl
from satcurl.lab.checking.checker import Checker
from satcurl.lab.checking.samples import suites
from satcurl.lab.families.batch import Batch
from satcurl.lab.families.makers import random_board
from satcurl.plugins import builtin_names
from satcurl.puzzle.state_graph import plans_in_order
from satcurl.reach import LEVELS
from satcurl.reach.graph import HitGraph
from satcurl.reach.spans import unroll_in_spans
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.enumeration import Enumeration
from satcurl.solving.solver import Solver

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = (
    *(
        f"{f}.{name}"
        for f in ("f", "self._f")
        for name in ("clause", "implies", "exactly", "one_of")
    ),
    "model.add",
)


def is_constraint(node):
    return isinstance(node, ast.Call) and ast.unparse(node.func).startswith(CONSTRAINTS)


def variants(node, negation):
    """What may stand in place of a statement or of a constraint, as source text."""
    if isinstance(node, ast.Expr) and is_constraint(node.value):
        yield "pass"
    if not is_constraint(node):
        return
    text, name = ast.unparse(node), node.func.attr
    if name.endswith("exactly_one"):
        for weaker in ("at_most_one", "clause" if name == "exactly_one" else "bool_or"):
            yield text.replace("exactly_one", weaker)
    if name == "only_enforce_if":
        yield ast.unparse(node.func.value)
    if name in ("implies", "only_enforce_if"):
        yield with_argument(node, 0, f"{negation}({ast.unparse(node.args[0])})")
    if name == "add" and isinstance(node.args[0], ast.Compare):
        for other in ("<=", ">="):
            yield text.replace("==", other).replace("!=", other)
    for index, argument in enumerate(node.args):
        if isinstance(argument, ast.List):
            items = list(map(ast.unparse, argument.elts))
            for at, item in enumerate(items):
                negated = f"{negation}({item})"
                if item.startswith("*"):
                    negated = f"*({negation}x for x in ({item[1:]}))"
                for changed in ([], [negated]):
                    literals = ", ".join([*items[:at], *changed, *items[at + 1 :]])
                    yield with_argument(node, index, f"[{literals}]")
        elif (name, index) in (("clause", 0), ("implies", 1)):
            literals = f"list({ast.unparse(argument)})"
            for changed in (f"{literals}[1:]", f"{literals}[:-1]", f"[-x for x in {literals}]"):
                yield with_argument(node, index, changed)


def with_argument(call, index, text):
    call = copy.deepcopy(call)
    call.args[index] = ast.parse(text).body[0].value
    return ast.unparse(call)


def mutants(name):
    """Each mutant's line, its changed text, and its function."""
    source = source_of(name)
    lines = source.splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        for text in variants(node, "~" if "encode_cp" in source else "-"):
            before = "".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
            after = lines[node.end_lineno - 1][node.end_col_offset :]
            changed = before + text + after + "".join(lines[node.end_lineno :])
            yield node.lineno, text, encoding_from(name, changed)


def source_of(name):
    return (ROOT / ("satcurl" if name == "kit" else "encodings") / f"{name}.py").read_text()


def encoding_from(name, source):
    names = {"__name__": __name__}
    exec(source, names)
    if name != "kit":
        return names.get("encode") or names["encode_cp"]
    encode = encoding_from("hits", source_of("hits"))
    names["Timeline"] = encode.__globals__["Timeline"]
    shared = ("timeline", "stay", "break_bricks", "settle")
    encode.__globals__.update({key: names[key] for key in shared})
    return encode


def other_boards():
    """Boards that crosscheck does not use, with all their plans within a horizon."""
    rng = Random("not a seed of crosscheck")
    boards = [random_board(rng, rng.randint(3, 6), rng.randint(2, 6), 0.5) for _ in range(3000)]
    cases = [(board, 7) for board in boards]
    cases += [(board, 14) for board in Batch("knotty", ["4x4", "5x4"], count=2, seed=77)]
    cases = [(b, h, set(plans_in_order(b, h, inf, lambda: inf))) for b, h in cases]
    # Boards with long plans have the most ways to go wrong.
    cases = [case for case in cases if len(case[2]) <= 12]
    return sorted(cases, key=lambda case: -sum(map(len, case[2])))[:30] + cases[:30]


def models_of(board, horizon, idle_steps):
    for level in LEVELS.values():
        yield level(board, Limits()).unroll(1, horizon)
    graph = HitGraph(board, Limits())
    if idle_steps and graph.explore(inf) and (parts := graph.parts()):
        yield unroll_in_spans(graph, parts)


def changes_plans(encode, cases):
    config = Config(
        encoding=encode, backend="cpsat" if encode.__name__ == "encode_cp" else "glucose"
    )
    solver = Solver(config)
    for board, horizon, plans in cases:
        for reach in models_of(board, horizon, config.loaded_encoding.idle_steps):
            try:
                with closing(Enumeration(solver, reach, Limits(), horizon)) as found:
                    if set(islice(iter(found.next_plan, None), len(plans) + 1)) != plans:
                        return True
            except satcurl.SatcurlError:
                return True
    return False


def verdict(encode, sample, cases):
    """A whole cross-check is slow, so it comes last, for the mutants that need it."""
    checker = Checker(Config(encoding=encode), [Config(encoding=encode, prune="none")])
    try:
        if any(checker.mismatch(board, None) for board in sample):
            return "caught"
        if not changes_plans(encode, cases):
            return "same plans"
        return "MISSED" if satcurl.crosscheck(encoding=encode) else "caught"
    except satcurl.EncodingError:
        return "does not build"


def main(names):
    sample, cases = next(suites(200, 0)).boards[::17], other_boards()
    for name in names or [*builtin_names(), "kit"]:
        assert verdict(encoding_from(name, source_of(name)), sample, cases) == "same plans"
        counts = Counter()
        for line, text, encode in mutants(name):
            counts[found := verdict(encode, sample, cases)] += 1
            if found != "caught":
                print(f"  {name}:{line} {found}: {text}", flush=True)
        print(f"{name}: {counts.total()} mutants, {dict(counts)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
