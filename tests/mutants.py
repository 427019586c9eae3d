"""Measure crosscheck on the built-in encodings, with one constraint or literal changed at a time.

    python tests/mutants.py [ENCODING ...]

It lists the mutants that are missed, and those that rule out a legal plan but whose changed line is
not named. `kit` stands for the constraints that the encodings share. It takes minutes, so it is no
test.
"""

import ast
import copy
import sys
from collections import Counter
from contextlib import closing
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path
from random import Random
from statistics import median

import satcurl
from satcurl.answers.enumeration import Enumeration
from satcurl.lab.checking.extremes import WAITING_TRAP
from satcurl.lab.checking.unrollings import Unrolling
from satcurl.lab.families.batch import Batch
from satcurl.lab.families.makers import random_board
from satcurl.plugins import builtin_names
from satcurl.puzzle.state_graph import plans_in_order
from satcurl.reach import LEVELS
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver

ROOT = Path(__file__).resolve().parent.parent
LONG_HORIZON = 14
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


def mutants(source):
    """Each mutant's line, its changed text, and its whole source."""
    lines = source.splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        for text in variants(node, "~" if "encode_cp" in source else "-"):
            before = "".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
            after = lines[node.end_lineno - 1][node.end_col_offset :]
            yield node.lineno, text, before + text + after + "".join(lines[node.end_lineno :])


def file_of(name):
    return ROOT / ("satcurl" if name == "kit" else "encodings") / f"{name}.py"


def source_of(name):
    return file_of(name).read_text()


def encoding_from(name, source):
    names = {"__name__": __name__}
    exec(compile(source, file_of(name), "exec"), names)
    if name != "kit":
        return names.get("encode") or names["encode_cp"]
    encode = encoding_from("hits", source_of("hits"))
    names["Timeline"] = encode.__globals__["Timeline"]
    shared = ("timeline", "stay", "break_bricks", "settle")
    encode.__globals__.update({key: names[key] for key in shared})
    return encode


def other_boards():
    """Boards with all their plans within a horizon. Crosscheck uses only the last of them."""
    rng = Random("not a seed of crosscheck")
    boards = [random_board(rng, rng.randint(3, 6), rng.randint(2, 6), 0.5) for _ in range(3000)]
    cases = [(board, 7) for board in boards]
    cases += [(board, LONG_HORIZON) for board in Batch("knotty", ["4x4", "5x4"], count=2, seed=77)]
    cases = [(b, h, set(plans_in_order(b, h, inf, lambda: inf))) for b, h in cases]
    trap = WAITING_TRAP, 5, set(plans_in_order(WAITING_TRAP, 5, inf, lambda: inf))
    # Boards with long plans have the most ways to go wrong.
    cases = [case for case in cases if len(case[2]) <= 12]
    return sorted(cases, key=lambda case: -sum(map(len, case[2])))[:30] + cases[:30] + [trap]


def models_of(encode, horizon):
    backend = "cpsat" if encode.__name__ == "encode_cp" else "glucose"
    for level in LEVELS:
        yield (config := Config(encoding=encode, backend=backend, prune=level)), Unrolling(horizon)
    if config.loaded_encoding.idle_steps:
        yield config, Unrolling(horizon, "idle")


def wrong_plans(encode, cases):
    """Whether the plans change, and the first legal one that is lost, as arguments of `replay`."""
    changed = False
    for board, horizon, plans in cases:
        for config, unrolling in models_of(encode, horizon):
            if not (reach := unrolling.reach(config, board, Limits())):
                continue
            model = partial(Enumeration, Solver(config), reach, Limits(), horizon)
            try:
                with closing(model()) as found:
                    if set(islice(iter(found.next_plan, None), len(plans) + 1)) == plans:
                        continue
                changed = True
                for plan in sorted(plans, key=lambda plan: (len(plan), plan)):
                    with closing(model()) as found:
                        found.insist_on(plan)
                        if not found.next_plan():
                            return True, {"board": board, "plan": plan, "prune": config.prune}
            except satcurl.CheckFailed:
                changed = True
        if changed:
            break
    return changed, None


def is_named(name, line, lines):
    """A helper of the kit is charged to the line of `hits` that calls it."""
    if name != "kit":
        return any(Path(file).stem == name and number == line for file, number in lines)
    functions = ast.parse(source_of("kit")).body
    helper = next(each.name for each in functions if each.lineno <= line <= each.end_lineno)
    return any(f"{helper}(" in source_of("hits").splitlines()[number - 1] for _, number in lines)


def outcome(encode, cases):
    """What crosscheck says. If a legal plan is lost, also the lines, and who named them."""
    try:
        changed, lost = wrong_plans(encode, cases)
        if not changed:
            return "same plans", None, []
        if not (failure := satcurl.crosscheck(encoding=encode).failure):
            return "MISSED", None, []
    except satcurl.EncodingError:
        return "does not build", None, []
    if "rules out the legal plan" in str(failure):
        return "caught", "crosscheck", failure.lines
    if not lost:
        return "caught", None, []
    # It admits an illegal plan too, and crosscheck met that first.
    failure = satcurl.replay(**lost, max_throws=LONG_HORIZON, encoding=encode).failure
    return "caught", "replay", failure.lines if failure else []


def main(names):
    cases = other_boards()
    for name in names or [*builtin_names(), "kit"]:
        assert not wrong_plans(encoding_from(name, source_of(name)), cases)[0]
        counts, sizes = Counter(), []
        for line, text, source in mutants(source_of(name)):
            found, command, lines = outcome(encoding_from(name, source), cases)
            counts[found] += 1
            if command:
                named = is_named(name, line, lines)
                found = f"{'named' if named else 'NOT NAMED'} by {command}"
                counts[found] += 1
                sizes += [len(lines)] if named else []
            if found.startswith(("MISSED", "NOT", "same")):
                print(f"  {name}:{line} {found}: {text}", flush=True)
        among = f"; among {median(sizes)} lines in the median" if sizes else ""
        print(f"{name}: {dict(counts)}{among} {dict(sorted(Counter(sizes).items()))}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
