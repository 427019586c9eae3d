from made_up import NO_PLAN, printed, rows, run, unwritten, words
from satcurl.lab.reporting.latex import to_latex
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.short_names import LONGEST, short_names
from satcurl.lab.reporting.tables import all_tables


def test_long_names_get_short_ones_and_a_key():
    options = ["hits/cpsat/mutex", "direct/cpsat/mutex", "hits/glucose/mutex", "hits/cpsat/forward"]
    names = [*options, "direct", "a planner (blind)", "a planner (LM-cut)"]
    names += [f"{'x' * 20}{n}{'y' * 20}" for n in range(3)]
    short = short_names({name: name for name in names})
    assert [short[name] for name in options[2:]] == ["glucose", "forward"]
    labels = {short.get(name, name) for name in names}
    assert len(labels) == len(names) and max(map(len, labels)) <= LONGEST
    report = unwritten(run(name, 0, 1) for name in options)
    assert ("glucose", options[2]) in rows(report, "key", "short name", "stands for")
    assert "glucose" in words(report.figure("cactus"))
    latex = to_latex(all_tables(Selection(["r"]))[0], short)
    assert latex.index("glucose & ") < latex.index("glucose & hits/glucose/mutex")


def test_what_satcurl_adds_to_a_name_is_never_cut():
    endings = [", at optimum-1", ", limit none, at optimum", " (no idle steps) (source 12ab34)"]
    assert short_names({f"knotty{ending}": "knotty" for ending in endings}) == {}
    long = {f"my own very long name{ending}": "my own very long name" for ending in endings}
    assert list(short_names(long).values()) == [f"my own very…{ending}" for ending in endings]
    asked = {"family": "fifteen letters", "horizon_offset": -1, "config": {"max_throws": 5}}
    report = unwritten([run("a", 0, 1, **asked, **NO_PLAN)])
    assert "fifteen letters, at optimum-1" in words(report.figure("cactus"))
    assert "fifteen letters, at optimum-1" in printed("coverage")


def test_names_that_the_font_lacks_can_be_told_apart():
    report = unwritten(run(name, 0, 1) for name in ("直接", "行", "Müller"))
    assert {"no. 1", "no. 2", "Müller"} <= words(report.figure("cactus"))
    assert dict(rows(report, "key", "stands for", "short name")).keys() == {"直接", "行"}
    assert "cannot draw" in report.cautions[0]
