"""`compare`, from the command and from Python, and the report on its folder."""

import json
import shutil
from pathlib import Path

import pytest

import satcurl
from satcurl.lab.comparing.defaults import BOARDS, encodings_to_compare, for_one_question
from satcurl.lab.reporting.report import Report
from satcurl.lab.reporting.selection import Selection
from support import KNOTTY, ROOT, board

# It is `hits`, but each clause holds only through a pair of clauses that seldom propagate.
WEAKENED = """
from satcurl.encodings import hits

IDLE_STEPS = True

class Blurred:
    def __init__(self, f):
        self.f = f

    def __getattr__(self, name):
        return getattr(self.f, name)

    def clause(self, literals):
        either = self.f.variable()
        self.f.clause([*literals, either])
        self.f.clause([*literals, -either])

def encode(f, reach):
    return hits.encode(Blurred(f), reach)
"""
HARD = list(satcurl.generate("knotty", size=5, count=3))[1:]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """Two boards that take search, one that pruning decides, and one that cannot be won."""
    folder = tmp_path_factory.mktemp("compare")
    (folder / "weak.py").write_text(WEAKENED)
    satcurl.write([*HARD, board("S.#G"), board("S#G")], folder / "boards.txt")
    return satcurl.compare(folder / "boards.txt", folder / "r", encoding=folder / "weak.py", jobs=1)


def test_every_encoding_gets_the_same_two_questions(done):
    assert done.entrants == ["hits", "weak.py"] and done.ok and len(done.records) == 8
    for run in done.records:
        config, (call,) = run.config, run.calls
        assert (config.prune, config.split, config.idle) == ("forward", False, False)
        assert config.branching == "time" and 0 < call["solver_seconds"] <= call["seconds"]
        assert config.params["cp_model_presolve"] == "false"
        assert call["answer"] == ("no plan" if run.horizon_offset else "plan")
        assert (run.scattered is not None) == (run.horizon_offset == -1)
        assert sum(run.rules.values()) == run.clauses


def test_a_weakened_encoding_shows_as_weak(done):
    strong, weak = done.rows
    assert weak["tree ratio"] > 2 and weak["refutation conflicts ratio"] > 1
    assert weak["scattered"] < strong["scattered"] and weak["clauses ratio"] > 1


def test_boards_are_left_out_and_counted(done):
    assert done.left_out == {"they cannot be won": 1, "pruning decides them": 1}
    assert "Left out 1 of 4 boards: pruning decides them." in repr(done)
    assert "too few to tell (2, where it takes 6)" in done.verdicts[0]


def test_the_command_resumes_and_prints_records(done, cli):
    folder = Path(done).parent
    ran = cli(
        "compare", folder / "boards.txt", "--encoding", folder / "weak.py", "-o", folder / "r"
    )
    assert ran.out.splitlines() == done.lines() and "0 of 12 runs to do" in ran.err
    lines = cli("compare", folder / "r", "-o", folder / "r", "--json").out.splitlines()
    assert [json.loads(line)["clauses"] for line in lines] == [run.clauses for run in done.records]


def test_a_terminal_without_the_signs_gets_a_straight_table(done):
    lines = done.lines("cp1251")
    assert " x1." in lines[3] and len({*map(len, lines[:4])}) == 1 and "".join(lines).isascii()


def test_the_report_leads_with_the_finding(done):
    report = Report(Selection([Path(done)]))
    assert report.findings[0].startswith(
        'Ranking by conflicts to refute, as ratios to "hits": "hits" '
    )
    assert list(report.tables) == [
        "comparison", "size", "rules", "propagation", "speedups", "entrants", "boards",
    ]  # fmt: skip
    assert report.tables["rules"].groupby("entrant")["share"].sum().round(9).tolist() == [1, 1]
    assert report.tables["speedups"]["boards"].max() == 2
    assert "Left out 1 of 4 boards: they cannot be won." in report.cautions
    for name in ("size_by_board", "cost_by_board", "cost_by_propagation"):
        lines = report.figure(name).axes[0].lines
        assert [len(line.get_xdata()) for line in lines[:2]] == [2, 2]
    turned = Report(Selection([Path(done)], clock="solver", baseline="weak.py"))
    assert 'the solver\'s time to refute, as ratios to "weak.py"' in turned.findings[0]


def test_a_study_file_with_idle_steps_and_a_lazy_encoding(write):
    satcurl.write([KNOTTY], "boards.txt")
    shutil.copy(ROOT / "examples/lazy.py", ".")
    study = """
        [[boards]]
        file = "boards.txt"
        [[entrants]]
        idle = true
        [[entrants]]
        encoding = "lazy.py"
    """
    with pytest.raises(satcurl.UsageError, match="add compare = true"):
        satcurl.compare(write("study.toml", study))
    found = satcurl.compare(write("study.toml", "compare = true" + study), jobs=1)
    kinds = {(run.model, run.calls[0]["idle"]) for run in found.records}
    assert kinds == {("formula", True), ("lazy", False)}
    assert "differ not only in their encoding, but in branching and idle" in repr(found)
    with pytest.raises(satcurl.UsageError, match="not kept"):
        satcurl.report(found)


def test_the_defaults():
    assert encodings_to_compare(["mine.py"], idle=False) == ["hits", "mine.py"]
    assert encodings_to_compare(["direct", "hits"], idle=False) == ["direct", "hits"]
    everyone, idling = (encodings_to_compare([], idle) for idle in (False, True))
    assert everyone[0] == "hits" and len(everyone) == 6 and {*everyone} - {*idling} == {"table"}
    assert "params" not in for_one_question({"backend": ["glucose"]}, compare=True)
    for given, branching in (
        ({}, "time"),
        ({"idle": [True]}, "solver"),
        ({"branching": ["auto"]}, "time"),
    ):
        assert for_one_question(given, compare=True)["branching"] == [branching]
    cells = [each.width * each.height for each in satcurl.read(BOARDS)]
    assert cells == sorted(cells) and len(cells) == 12
