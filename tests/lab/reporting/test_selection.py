import pytest

from made_up import NO_PLAN, UNCHECKED, printed, rows, run, unwritten, words


def test_entrants_that_are_left_out_still_check_the_others():
    runs = [run("a", 0, 1, **UNCHECKED), run("b", 0, 1, **NO_PLAN, **UNCHECKED)]
    runs.append(run("oracle", 0, 1, kind="oracle", plan=None))
    alone = unwritten(runs, only=["a"])
    assert alone.ok and alone.unchecked == 0
    assert not unwritten(runs, only=["b"]).ok


def test_excluding_an_entrant_ends_its_disputes():
    guess = run("b", 0, 1, kind="command", plan=None, throws=5, lower_bound=5, **UNCHECKED)
    runs = [run("a", 0, 1, **UNCHECKED), guess]
    assert rows(unwritten(runs), "checks", "disputed") == [(1,), (1,)]
    assert not unwritten(runs, only=["a"]).ok
    assert unwritten(runs, exclude=["b"]).ok


def test_ranking_by_conflicts(cli):
    def counted(entrant, board, time, *conflicts):
        return run(entrant, board, time, calls=[{"conflicts": n} for n in conflicts])

    runs = [counted("a", 0, 1, 30, 10), counted("a", 1, 1, 0), counted("a", 2, 1, 50)]
    # The timeout came too early to show that b needs more conflicts than a.
    runs += [counted("b", 0, 5, 10), counted("b", 1, 5, 0), counted("b", 2, None, 7)]
    runs += [run("c", 0, 1, calls=[{}]), run("e", 0, None, calls=[{}])]
    runs += [run("d", 0, 1, kind="command", plan=None)]
    report = unwritten(runs, clock="conflicts")
    assert rows(report, "summary", "entrant", "f (3) PAR2") == [("a", 90 / 3), ("b", 110 / 3)]
    counts = "boards", "won", "tied", "open", "reading", "conflicts ratio"
    bound = pytest.approx((10 / 40 * 7 / 50) ** (1 / 3))
    assert rows(report, "speedups", *counts) == [(3, 1, 1, 1, "at least", bound)]
    assert "speed-up" not in printed("speedups", clock="conflicts")
    assert report.cautions == ["Left out, as they count no conflicts: c, d and e."]
    assert next(report.remarks()).endswith("no conflicts: c, d, e")
    for name in ("cactus", "scatter"):
        shown = " ".join(words(report.figure(name)))
        assert "conflicts" in shown and "limit" not in shown
    for option in ("--baseline", "--only"):
        refused = cli("report", "r", "--clock", "conflicts", option, "c")
        assert refused.code == 2 and "conflicts" in refused.err


def test_chosen_families(cli):
    runs = [run("a", ord(family), 1, family=family) for family in "fgh"]
    report = unwritten([*runs, run("b", ord("g"), 1, family="g")], family=["f", "h"])
    assert rows(report, "deciding", "family", "entrant") == [("f", "a"), ("h", "a")]
    assert rows(report, "checks", "entrant", "runs") == [("a", 2)]
    assert "choose from f, g, h" in cli("report", "r", "--family", "z").err
    assert "have no runs" in cli("report", "r", "--family", "f", "--only", "b").err


def test_ranking_by_the_time_of_the_solver():
    runs = [run("a", 0, 1, seconds={"solve": 0.5}), run("b", 0, 2, seconds={"solve": 0.1})]
    report = unwritten([*runs, run("c", 0, 1, kind="command", plan=None)], clock="solver")
    assert rows(report, "speedups", "entrant", "speed-up") == [("b", pytest.approx(5))]
    assert report.cautions == ["Left out, as they have no solver's time: c."]
