"""`compare --why` names true examples, and the line that a weakened encoding has lost."""

import json
import linecache
from functools import partial
from pathlib import Path

import pytest
from pysat.formula import CNF
from pysat.solvers import Glucose4

import satcurl
from support import KNOTTY, ROOT

HITS = (ROOT / "encodings" / "hits.py").read_text()
OTHER_NAMES = {"gone": "broken", "hit": "strike"}


def line_of(text):
    (number,) = (n for n, line in enumerate(HITS.splitlines(), 1) if text in line)
    return number


def without(text):
    line_of(text)
    Path("weak.py").write_text(HITS.replace(text, "pass"))
    return "weak.py"


def why(*encodings, boards=KNOTTY, **options):
    options = {"max_throws": None, "jobs": 1, **options}
    found = satcurl.compare(boards, encoding=list(encodings), why=True, **options)
    return {finding.encoding: finding for finding in found.why}


def propagated(inference, encoding, prune="forward"):
    """The facts that follow from the example's throws in the exported CNF. None if refuted."""
    options = {"max_throws": inference.max_throws, "encoding": encoding, "prune": prune}
    satcurl.export(inference.board, "b.cnf", **options)
    formula, key = CNF(from_file="b.cnf"), json.loads(Path("b.cnf.map.json").read_text())
    # PySAT lists only what follows from an assumption, so each clause waits for one.
    switch = formula.nv + 1
    throws = [key["direction"][step][letter] for step, letter in inference.throws.items()]
    with Glucose4(bootstrap_with=[[*clause, -switch] for clause in formula.clauses]) as solver:
        consistent, literals = solver.propagate([switch, *throws])
    names = {int(variable): names for variable, names in key["variables"].items()}
    facts = {("not " if x < 0 else "") + name for x in literals for name in names.get(abs(x), ())}
    for usual, other in OTHER_NAMES.items():
        facts = {fact.replace(other, usual) for fact in facts}
    return facts if consistent else None


def assert_true(finding, weak, strong, prune="forward"):
    assert finding.inferences and 1 <= len(finding.lines) <= 4
    for inference in finding.inferences:
        weaker, stronger = (propagated(inference, each, prune) for each in (weak, strong))
        assert weaker is not None and inference.conclusion not in weaker
        assert inference.conclusion in stronger and weaker & stronger >= {*inference.premises}


@pytest.mark.parametrize(
    "text",
    [
        "f.clause([-crossing, end[approach], cross[approach]])",
        "f.clause(ways_out)",
        "f.clause([-ending, *moving.get(approach, ())])",
    ],
)
def test_the_line_that_was_taken_out_comes_first(text):
    found = why("hits", without(text))
    assert found["weak.py"].lines[0][1] == line_of(text)
    assert f"\nhits.py:{line_of(text)}: {text}" in found["weak.py"].text
    assert_true(found["weak.py"], "weak.py", "hits")
    assert found["hits"].lines == [] and "sequences of throws on the one board" in str(
        found["hits"]
    )


def test_it_finds_what_the_manual_says_of_the_built_in_encodings():
    found = why("hits", "throws", "breaktime", "rowcol", "direct", "table", jobs=2)
    assert found["throws"].lines[0][1] == line_of("f.clause([-direction[d], *endings])")
    assert found["breaktime"].lines[0][1] == line_of("f.implies(-gone[brick], blocked)")
    for name in ("throws", "breaktime", "rowcol", "direct"):
        assert found[name].stronger == "hits"
        assert_true(found[name], name, "hits")
    assert "hits" not in found and found["table"].stronger is None
    assert "CP-SAT's own constraints" in found["table"].text


def test_twins_miss_nothing_and_a_lazy_one_is_only_partly_seen():
    twin, lazy = (str(ROOT / "examples" / name) for name in ("implied.py", "lazy.py"))
    found = satcurl.compare(KNOTTY, encoding=twin, why=True, max_throws=None)
    assert [(each.partings, each.lines) for each in found.why] == [(0, [])] * 2
    assert "is lazy: only its first formula is seen" in str(why("hits", lazy)["lazy.py"])


@pytest.mark.parametrize("options", [{"prune": "none"}, {"idle": True}], ids=["prune", "idle"])
def test_the_settings_hold_for_both(options):
    text = "f.clause([-direction[d], *endings])"
    finding = why("hits", without(text), **options)["weak.py"]
    assert finding.lines[0][1] == line_of(text)
    if "prune" in options:
        assert_true(finding, "weak.py", "hits", **options)
    else:
        assert "Steps so far" in finding.text


CELL = """
from satcurl.encodings import throws

def encode(f, reach, implied=True):
    turns = throws.encode(f, reach)
    for step in reach if implied else ():
        for d, way in enumerate(turns.direction[step.t]):
            stops = [brick - reach.board.offsets[d] for brick, e in step.hits if e == d]
            f.clause([-way, turns.won[step.t + 1], *map(turns.at[step.t + 1].__getitem__, stops)])
    return turns
"""


def test_a_notebook_s_function_is_held_against_itself_with_another_parameter(monkeypatch):
    names, cell = {"__name__": "__main__"}, "<cell 1>"
    monkeypatch.setitem(linecache.cache, cell, (0, None, CELL.splitlines(keepends=True), cell))
    exec(compile(CELL, cell, "exec"), names)
    weaker = partial(names["encode"], implied=False)
    finding = next(each for each in why(names["encode"], weaker).values() if each.partings)
    assert finding.lines == [(cell, 9)] and "\n<cell 1>:9: f.clause([-way, " in finding.text
    assert_true(finding, weaker, names["encode"])


def test_the_command_says_the_same_with_any_jobs_and_else_hints_at_it(cli, write):
    arguments = "compare", write("b.txt", KNOTTY), "--encoding", "direct", "-o", "r"
    assert cli(*arguments).out.endswith("to see what an encoding fails to infer.\n")
    one, two = (cli(*arguments, "--why", "--jobs", jobs).out for jobs in (1, 2))
    assert one == two and "--why" not in one
    finding = one[one.index('"direct" parts from "hits"') :]
    assert finding.count("\n") < 25 and max(map(len, finding.splitlines())) <= 110


def test_it_says_what_its_budget_left_out(monkeypatch):
    boards = list(satcurl.generate("knotty", size=5, count=3))[1:]
    monkeypatch.setattr("satcurl.lab.inference.why.MOST_BOARDS", 1)
    assert "on 1 of the 2 boards" in why("hits", "rowcol", boards=boards)["rowcol"].text
    monkeypatch.setattr("satcurl.lab.inference.why.MOST_CLAUSES", 100)
    [finding] = why("hits", "rowcol").values()
    assert "was not held against" in finding.text and not finding.lines


def test_a_name_that_misleads_is_not_used():
    """Its `at` is one step behind the usual one, and it infers all that `hits` does."""
    kit = (ROOT / "satcurl" / "kit.py").read_text()
    settle = kit[kit.index("def settle(") :].replace('{cell})", t, cell', '{cell})", t - 1, cell')
    source = HITS.replace("    return turns", "    return turns._replace(at=None)")
    Path("late.py").write_text(f"{source}\nfrom typing import Iterable\n{settle}")
    assert [each.partings for each in why("hits", "late.py").values()] == [0, 0]
    finding = why("late.py", "direct")["direct"]
    assert not any("at(" in name for each in finding.inferences for name in each.premises)
    assert_true(finding, "direct", "late.py")
