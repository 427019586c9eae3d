"""Which encodings and boards the report on a folder of several comparisons shows."""

import shutil
from pathlib import Path

import pytest

import satcurl
from made_up import both_questions, compared, store
from satcurl.lab.reporting.report import Report
from satcurl.lab.reporting.selection import Selection
from support import DATA

FIRST, SECOND = list(satcurl.generate("knotty", size=5, count=3))[1:]


def shown(folder, **options):
    return Selection([Path(folder)], **options).comparison


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """An encoding is compared on one board, edited, and compared on another with another limit."""
    folder = tmp_path_factory.mktemp("lineup")
    for board, limit in ((FIRST, 50), (SECOND, 60)):
        (folder / "mine.py").write_text(f"from satcurl.encodings.hits import encode  # {limit}")
        encodings = [folder / "mine.py", "hits"]
        last = satcurl.compare(board, folder / "r", encoding=encodings, time_limit=limit, jobs=1)
    return last


@pytest.mark.parametrize("released", [False, True])
def test_a_report_shows_the_last_comparison(edited, released):
    shutil.copytree(edited, "r")
    if released:
        Path("r/comparison.json").unlink()
    found = shown("r")
    assert found.rows == edited.rows and found.entrants[1] == "hits"
    boards, version = found.notes()
    assert boards == "Left out 1 of 2 boards: not every entrant has run them."
    assert version.startswith('Left out "mine.py (') and found.entrants[0] not in version


def test_an_earlier_version_can_be_asked_for(edited):
    earlier = edited.entrants[0].replace("60 s", "50 s")
    (block,) = shown(edited, only=[earlier, "hits"]).blocks
    assert block.boards == [FIRST.digest()] and {*block.entrants} == {earlier, "hits"}
    assert "Run them all on the same boards" in shown(edited, baseline=earlier).verdicts[0]


@pytest.mark.parametrize(("config", "entrants"), [({}, "cab"), ({"prune": "none"}, "ca")])
def test_an_earlier_encoding_joins_if_it_has_run_the_same(config, entrants, write):
    store(both_questions({"a": [1], "c": [3]}) + both_questions({"b": [2, 2]}, config=config))
    roster = dict.fromkeys("abc", '{"recipe": "", "name": "%s", "values": {}}')
    entries = ", ".join(f'"{name}": {entry % name}' for name, entry in roster.items())
    write("r/entrants.json", f'{{"format": 2, "entrants": {{{entries}}}}}')
    write("r/comparison.json", '{"format": 1, "entrants": ["c", "a"]}')
    assert shown("r").entrants == list(entrants) and shown("r").baseline == "c"
    write("r/comparison.json", "[")
    with pytest.raises(satcurl.InputError, match="damaged"):
        shown("r")


def test_two_limits_never_split_an_encoding():
    def runs(limit, boards):
        conflicts = {f"{name}{limit}": [limit] * boards for name in "ab"}
        made = both_questions(conflicts, config={"time_limit": limit})
        return [run | {"entrant_name": run["entrant"][0]} for run in made]

    found = shown(store(runs(5, 3) + runs(60, 1)))
    assert found.entrants == ["a", "b"] and len(found.records) == 12 and not found.left_out
    assert {run.config.time_limit for run in found.records if not int(run.board_hash, 16)} == {60}


def test_a_seed_that_one_encoding_lacks_is_left_out_and_counted():
    found = compared(both_questions({"a": [4], "b": [4]}) + both_questions({"a": [90]}, seed=1))
    assert [row["refutation conflicts"] for row in found.rows] == [4, 4]
    assert "not every entrant has run on that board: 2." in repr(found)


def test_a_released_comparison_opens_whole():
    lines = (DATA / "results-v4/runs.jsonl").read_text().splitlines(keepends=True)
    shutil.copytree(DATA / "results-v4", "r")
    Path("r/runs.jsonl").write_text("".join(line for line in lines if '"compared": true' in line))
    selection = Selection([Path("r")])
    assert len(satcurl.load_results("r")) == 8 and "CP-SAT variables" in repr(selection.comparison)
    assert selection.comparison.left_out == {"pruning decides them": 1}
    table = Report(selection).tables["comparison"]
    assert table[["variables", "clauses ratio", "tree", "refutation ms"]].notna().all(axis=None)
