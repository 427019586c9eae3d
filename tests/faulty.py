"""Faulty encodings, and the suites on which tests of the checks try them."""

from functools import cache

from satcurl.encodings import hits
from satcurl.lab.checking.checker import Checker
from satcurl.lab.checking.methods import check_method
from satcurl.lab.checking.samples import suites
from satcurl.lab.checking.tallies import Watchers
from satcurl.solving.config import Config
from support import ROOT

MINE = (ROOT / "examples" / "my_encoding.py").read_text()
DIRECT = (ROOT / "encodings" / "direct.py").read_text()
# The source, the edits that break it, and the most cells that a minimal counterexample has.
FAULTS = {
    "no touching-brick rule": (MINE, {"f.clause([*unless, gone[cell]])": "pass"}, 3),
    "bricks that never vanish": (MINE, {"gone[brick] = f.one_of(": "f.one_of("}, 4),
    "a brick that vanishes unhit": (
        DIRECT,
        {"f.clause([-gone_next[brick], gone[brick], *ways])": "pass"},
        6,
    ),
    "stopping on open ice": (
        DIRECT,
        {"-clear, slide[ahead, d]]": "-clear, slide[ahead, d], at_next[cell]]"},
        4,
    ),
    "sliding past the goal": (
        MINE,
        {
            "in (ICE, BRICK):": "in (ICE, BRICK) or "
            "(cell == board.goal and board.grid[cell + offset] == BRICK):"
        },
        3,
    ),
    "a horizon one short": (
        MINE,
        {"    return turns": "    f.clause([turns.won[-2]])\n    return turns"},
        2,
    ),
    "a horizon one long": (
        MINE,
        {"    return turns": "    return Timeline(turns.direction, [*turns.won[1:], TRUE])"},
        2,
    ),
}


def broken(name):
    source, edits, _ = FAULTS[name]
    for old, new in edits.items():
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


@cache
def default_suites():
    return {suite.name: suite for suite in suites(200, 0)}


def on_suite(name, optimum_only=False, first=None, **options):
    """One suite of a default run, or its first boards, under one pruning."""
    suite, config = default_suites()[name], Config(**options)
    suite = suite._replace(boards=suite.boards[:first])
    return check_method(Checker(config, [config], optimum_only), [suite], Watchers(), 1)


def loses_long_plans(f, reach, longest=32):
    turns = hits.encode(f, reach)
    f.clause([turns.won[min(longest, reach.horizon)]])
    return turns
