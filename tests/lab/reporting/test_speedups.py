import pytest

from made_up import printed, rows, run, unwritten


def test_a_censored_speed_up_has_one_end_in_every_format():
    runs = [run("a", n, 1 + n / 7) for n in range(6)]
    runs += [run("b", n, None if n else 3) for n in range(6)]
    report = unwritten(runs)
    ((reading, low, high),) = rows(report, "speedups", "reading", "95% from", "to")
    assert (reading, low) == ("at most", None) and high == pytest.approx(0.2426, abs=1e-4)
    assert r"$\le$0.17 & $\le$0.25 &" in printed("speedups")
    assert ">≤0.25</td>" in report._render("page.html", {})
    ((low, high),) = rows(unwritten(runs, "b"), "speedups", "95% from", "to")
    assert low == pytest.approx(1 / 0.2426, abs=0.01) and high is None


def test_a_median_with_a_failed_seed_is_not_taken_for_the_limit():
    runs = [run("a", 0, 1, seed) for seed in (0, 1)] + [run("b", 0, 2), run("b", 0, None, 1)]
    assert rows(unwritten(runs), "speedups", "reading", "speed-up") == [
        ("at most", pytest.approx(1 / 6))
    ]


@pytest.mark.parametrize(
    "repeat",
    [
        lambda n: {"limit": 10 + n},
        lambda n: {"copy_number": n},
        lambda n: {"copy_number": n, "family": f"f{n}"},
        lambda n: {"horizon_offset": n, "config": {"max_throws": 6 + n}},
    ],
    ids=["throw limits", "copies", "families", "offsets"],
)
def test_a_board_is_one_sample(repeat):
    report = unwritten(
        run(entrant, board, time, **repeat(n))
        for entrant, time in (("a", 2), ("b", 1))
        for board in range(4)
        for n in range(3)
    )
    assert set(rows(report, "speedups", "boards", "faster", "significant")) == {(4, 4, "no")}
    assert set(rows(report, "coverage", "boards")) == {(4,)}
    assert "4 of 4 boards" in report.findings[1]


def test_a_board_on_which_both_fail_leaves_only_a_figure_for_the_others():
    report = unwritten(
        run(e, n, time) for e in "ab" for n, time in enumerate([1 + (e == "a"), None])
    )
    columns = "boards", "open", "speed-up", "either solved: boards", "either solved"
    assert rows(report, "speedups", *columns) == [(2, 1, None, 1, pytest.approx(2))]
    assert "either solved" in printed("speedups")


def test_entrants_that_share_no_seed_are_compared_on_their_own():
    report = unwritten([run("a", 0, 4, seed=1), run("a", 0, 8, seed=2), run("b", 0, 2)])
    assert rows(report, "speedups", "speed-up") == [(pytest.approx(3),)]
