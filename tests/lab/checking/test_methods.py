"""A whole cross-check: what it counts as checked, and how it reports a failure."""

import pytest

import satcurl
from faulty import loses_long_plans
from satcurl import Board, UsageError
from satcurl.encodings import hits
from satcurl.lab.families.batch import Batch
from support import KNOTTY, with_enough_time

pytestmark = pytest.mark.usefixtures("no_fork")


def test_a_whole_run_in_python(capsys, monkeypatch):
    fewer = {"TINY_SIZES": [(3, 1), (4, 1)], "LONG_GAMES": [20], "LONGEST_CORRIDOR": 12}
    for name, value in (fewer | {"CONTEST_SIDE": 9}).items():
        monkeypatch.setattr(f"satcurl.lab.checking.samples.{name}", value)
    monkeypatch.setattr("satcurl.lab.checking.symmetric.GROUPS", [["diagonal"]])
    seen = []
    result = satcurl.crosscheck(KNOTTY, prune="both", count=1, watch=seen.append)
    assert result and result.failure is None and (result.agreed, result.unchecked) == (len(seen), 0)
    assert all(suite.agreed == suite.boards for suite in result.suites)
    # Each kind of board gets a turn before the tiny ones are through.
    names = [tally.name for tally in seen]
    assert "tiny" in names[names.index("long games") :]
    assert [suite.name for suite in result.suites] == [
        "your boards", "tiny", "random", "symmetric", "unsolvable", "long games",
    ]  # fmt: skip
    assert repr(result).endswith("\nhits agrees with the oracle (pruning: both)")
    assert capsys.readouterr() == ("", "")


def test_a_failure_displays_with_its_board():
    result = satcurl.crosscheck(
        "S.###G", encoding=loses_long_plans, encoding_params={"longest": 2}, count=0
    )
    assert not result and result.failure.boards == [Board("S.##G")]
    assert "your boards: FAILED" in result._repr_html_() and "<svg" in result._repr_html_()


@pytest.fixture
def no_search(monkeypatch):
    """As on boards too hard for it."""
    monkeypatch.setattr("satcurl.lab.checking.truth.BUDGET", 0)
    monkeypatch.setattr("satcurl.lab.checking.truth.ORACLE_BUDGET", 0)
    monkeypatch.setattr("satcurl.lab.checking.methods.searched", lambda *_: None)


def test_a_name_is_an_independent_answer(no_search):
    boards = [*Batch("relay", [3], count=1, room=4), *Batch("gates", [1], count=2)]
    assert satcurl.crosscheck(boards, count=0).agreed == 3
    short = {"encoding": loses_long_plans, "encoding_params": {"longest": 15}}
    failure = satcurl.crosscheck(boards, count=0, **short).failure
    assert failure.boards == boards[:1] and not failure.minimal and "\nname: " in str(failure)


def test_a_wrong_name_is_blamed(cli, write):
    ran = cli("crosscheck", write("b.txt", "my board optimum=3\nS.#G\n"), "--count", 0)
    assert ran.code == 1 and ran.out.endswith("name:   3\noracle: 2\n")


def test_boards_that_nothing_can_check_are_counted(cli, write, no_search):
    files = write("a.txt", KNOTTY), write("b.txt", "my board optimum=2\nS.#G\n")
    ran = cli("crosscheck", *files, "--count", 0)
    assert ran.code == 0
    assert "1 board agrees; 1 unchecked" in ran.out and "oracle on 1 of 2 boards" in ran.out
    ran = cli("crosscheck", files[0], "--count", 0)
    assert ran.code == 3 and "no board could be checked" in ran.out
    short = {"encoding": loses_long_plans, "encoding_params": {"longest": 15}}
    assert "default solver: it wins in 19" in str(
        satcurl.crosscheck(KNOTTY, count=0, **short).failure
    )


def test_an_error_in_a_plug_in_names_the_board():
    def encode(f, reach):
        assert reach.board.height < 2
        return hits.encode(f, reach)

    with pytest.raises(satcurl.EncodingError, match=r"(?s)AssertionError.*on this board:\nS\nG"):
        satcurl.crosscheck(encoding=encode)


def test_a_limit_is_no_agreement(cli, write, pigeons, children):
    arguments = "crosscheck", write("b.txt", "S.G\n\nS.....G"), "--count", 0, "--prune", "none"
    ran = with_enough_time(
        lambda seconds: cli(*arguments, "--encoding", pigeons, "--time-limit", seconds),
        lambda ran: "1 board agrees" in ran.out,
    )
    assert ran.code == 3 and "1 board agrees; 1 unchecked, as the time ran out" in ran.out


@pytest.mark.parametrize(
    "options",
    [
        {"count": 0},
        {"count": -1},
        {"max_throws": 5},
        {"prune_params": {"depth": 1}},
        {"prune": ["none", "nothing"]},
        {"colour": "red"},
        {"check": "full"},
    ],
)
def test_an_option_that_cannot_act_is_refused(options):
    with pytest.raises(UsageError):
        satcurl.crosscheck(**options)


@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_names_the_suite_and_the_pruning(jobs, cli, write, monkeypatch, children):
    notes = []
    monkeypatch.setattr("satcurl.cli.progress.Progress.show", lambda _, note: notes.append(note))
    cli("crosscheck", write("b.txt", "S.G\n\nS.#G"), "--count", 0, "--prune", "both", "-j", jobs)
    assert set(notes) == {"your boards", "your boards, pruning both"}


LATE = """
from satcurl.encodings import hits

def encode(f, reach):
    turns = hits.encode(f, reach)
    for step in reach.steps[50:]:
        for brick, _ in step.hits:
            f.clause([-turns.gone[step.t][brick]])
    return turns
"""


def test_a_long_board_of_the_user_s_gets_weak_pruning_and_the_failure_reproduces(
    cli, write, monkeypatch
):
    """The default pruning lists only hits on bricks that stand, and so hides the wrong rule."""
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", 0)
    options = "--count", 0, "--encoding", write("late.py", LATE)
    row = write("b.txt", f"S.{'#' * 54}G")
    assert cli("solve", row, "--max-throws", "none", "--encoding", "late.py").out == "55\n"
    ran = cli("crosscheck", row, *options)
    assert ran.code == 1
    title, drawing = ran.out.split("\n\n")[:2]
    printed = title.removesuffix(":").partition(", with ")[2].split()
    assert cli("crosscheck", write("again.txt", drawing), *options, *printed).code == 1
