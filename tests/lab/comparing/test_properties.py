"""Three properties of every figure, in a comparison and in a study's report, on made-up records."""

import math
import re
from random import Random

import pytest

from made_up import asked, compared, failed, store
from satcurl.lab.reporting.findings import findings
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.speedups import speedups

COSTS = [f"{span} {cost}" for span in ("refutation", "plan") for cost in ("conflicts", "ms")]
SIZES = ["variables", "clauses", "literals", "tree"]
CLOCKS = ["wall", "cpu", "solver", "conflicts"]


def solved_runs(rng, names="abc", twins=False, boards=8, families="f", study=False):
    """With zeros, capped trees and several seeds. Twins share every number."""
    seeds, runs = range(rng.choice([1, 2, 3])), []
    strength = {name: rng.choice([1, 3, 9]) for name in names}
    for board in range(boards):
        draw = rng.random()
        for name in names:
            own = Random(f"{draw}{'' if twins else name}")
            tree = own.choice([0, 7, 300, 300, 900, None])
            facts = {"clauses": own.randint(100, 999), "tree": tree}
            facts["family"] = families[board % len(families)]
            for seed in seeds:
                for offset in (0,) if study else (-1, 0):
                    count = own.choice([0, *range(5, 14)]) * (1 if twins else strength[name])
                    runs.append(asked(name, board, offset, count, seed, **facts))
    return [run | {"compared": False, "horizon_offset": None} for run in runs] if study else runs


def with_failures(rng, runs, chosen=None):
    """Timeouts, memory stops and crashes, which have spent less than the runs needed."""
    chances = {run["entrant"]: rng.choice([0, 0, 0.1, 0.4, 1]) for run in runs}
    chosen = chosen or (lambda run: rng.random() < chances[run["entrant"]])
    outcomes, shares = ["timeout", "memory", "crash"], [0, 0.1, 0.9]
    return [failed(r, rng.choice(outcomes), rng.choice(shares)) if chosen(r) else r for r in runs]


def with_gaps(rng, runs):
    return [run for run in runs if rng.random() > 0.05]


def allows(value, reading, truth):
    if value is None or math.isnan(value):
        return True
    low = -math.inf if reading == "at most" else value * (1 - 1e-9)
    high = math.inf if reading == "at least" else value * (1 + 1e-9)
    return low <= truth <= high


def winners(sentences):
    """By the cost."""
    return dict(re.findall(r'On ([^,]+), "?(\w+)"? wins', " ".join(sentences)))


def reported(*folders, clock):
    """The ratios with their readings, by row; and the findings."""
    selection = Selection(folders, clock=clock, baseline="a")
    frame = speedups(selection, all_pairs=False).frame
    ratios = {
        (row["family"], row["entrant"]): (
            row.get("speed-up", row.get("conflicts ratio")),
            row["reading"],
        )
        for row in frame.to_dict("records")
    }
    return ratios, findings(selection, frame if len(frame) else None)


def first_in_ranking(found):
    return re.findall(r'Ranking by [^:]*: "?(\w+)', " ".join(found))


def significant(found):
    claims = re.findall(r"Significantly (\w+)[^:]*: ([^.]*)", " ".join(found))
    return {(word, name) for word, rest in claims for name in re.findall(r'\b([bc])"? \(', rest)}


@pytest.mark.parametrize("seed", range(24))
def test_twins_are_never_told_apart(seed):
    rng = Random(seed)
    found = compared(with_gaps(rng, with_failures(rng, solved_runs(rng, "ab", twins=True))))
    for key in COSTS + SIZES:
        for row in found.rows:
            assert allows(row.get(f"{key} ratio"), row.get(f"{key} reading"), 1), key
        assert len({row.get(key) for row in found.rows} - {None}) <= 1, key
    assert not winners(found.verdicts)


@pytest.mark.parametrize("seed", range(24))
def test_failures_leave_every_figure_true(seed):
    rng = Random(seed)
    runs = solved_runs(rng, boards=10)
    hurt = with_failures(rng, runs)
    before, after = compared(runs), compared(hurt)
    # A size is about the boards on which all have one, of the encodings that have any.
    models = [run for run in hurt if run["horizon_offset"]]
    lost = {(run["entrant"], run["board_hash"]) for run in models if not run["clauses"]}
    sized = {r["entrant"] for r in models if (r["entrant"], r["board_hash"]) not in lost}
    kept = [run for run in runs if not any((each, run["board_hash"]) in lost for each in sized)]
    for keys, truth in ((COSTS, before), (SIZES, compared(kept))):
        for true, row in zip(truth.rows, after.rows):
            for key in filter(row.__contains__, keys):
                assert row[key] in (None, true[key]), key
                if true[key] is not None:
                    assert allows(row.get(f"{key} at least"), "at least", true[key]), key
                ratio = row[f"{key} ratio"], row[f"{key} reading"]
                if true[f"{key} reading"] or true[f"{key} ratio"] is None:  # a tree is capped
                    assert ratio[0] in (None, true[f"{key} ratio"]), key
                else:
                    assert allows(*ratio, true[f"{key} ratio"]), key
    assert winners(after.verdicts).items() <= winners(before.verdicts).items()


def mostly_won_by_a(**fields):
    """On 8 of the 40 boards, b is the better."""
    return [
        asked(name, board, offset, 10 if (board < 32) == (name == "a") else 200) | fields
        for name in "ab"
        for board in range(40)
        for offset in ((0,) if fields else (-1, 0))
    ]


def hiding_the_wins(runs):
    return with_failures(Random(0), runs, lambda run: int(run["board_hash"], 16) < 32)


def test_failures_on_the_winner_s_boards_make_no_other_winner():
    runs = mostly_won_by_a()
    assert set(winners(compared(runs).verdicts).values()) == {"a"}
    killed = [failed(run) if int(run["board_hash"], 16) < 32 else run for run in runs]
    for hurt in (killed, hiding_the_wins(runs)):
        assert "b" not in winners(compared(hurt).verdicts).values()


@pytest.mark.parametrize("seed", range(8))
def test_no_order_changes_a_comparison(seed):
    rng = Random(seed)
    runs = solved_runs(rng, "abcd", twins=seed < 2, families="fg")
    runs = with_gaps(rng, with_failures(rng, runs))
    places = dict(zip("dcb", range(200, 203)))
    other = [run | {"position": places.get(run["entrant"], 0)} for run in runs]
    rng.shuffle(other)
    one, two = compared(runs), compared(other)
    assert two.entrants == list("adcb") and one.verdicts == two.verdicts
    assert sorted(map(str, one.rows)) == sorted(map(str, two.rows))


@pytest.mark.parametrize("seed", range(8))
def test_a_report_never_tells_twins_apart(seed):
    rng = Random(seed)
    runs = with_gaps(rng, with_failures(rng, solved_runs(rng, twins=True, study=True)))
    ratios, found = reported(store(runs), clock=CLOCKS[seed % 4])
    assert all(allows(*ratio, 1) for ratio in ratios.values()) and not significant(found)


@pytest.mark.parametrize("seed", range(8))
def test_failures_leave_a_report_true(seed):
    rng, clock = Random(seed), CLOCKS[seed % 4]
    runs = solved_runs(rng, boards=12, study=True)
    truth, said = reported(store(runs), clock=clock)
    ratios, found = reported(store(with_failures(rng, runs)), clock=clock)
    assert all(allows(*ratio, truth[row][0]) for row, ratio in ratios.items())
    assert first_in_ranking(said) and first_in_ranking(found) in ([], first_in_ranking(said))
    assert significant(found) <= significant(said)


def test_failures_on_the_winner_s_boards_turn_no_report_round():
    runs = mostly_won_by_a(compared=False, horizon_offset=None)
    assert significant(reported(store(runs), clock="wall")[1]) == {("slower", "b")}
    _, found = reported(store(hiding_the_wins(runs)), clock="wall")
    assert ("faster", "b") not in significant(found) and first_in_ranking(found) != ["b"]


@pytest.mark.parametrize("study", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_no_order_of_folders_changes_a_report(seed, study):
    rng = Random(seed)
    runs = with_failures(rng, solved_runs(rng, twins=not seed, families="fg", study=study))
    whole, said = reported(store(runs), clock="solver")
    rng.shuffle(runs)
    parts = [store([run for run in runs if run["entrant"] == name], name) for name in "cba"]
    ratios, found = reported(*parts, clock="solver")
    assert str(sorted(ratios.items())) == str(sorted(whole.items()))
    assert first_in_ranking(found) == first_in_ranking(said)
