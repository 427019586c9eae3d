"""`replay` tests a plug-in on one plan, and never lets it judge that plan."""

import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.kit import LEFT, LEVELS, Refinement
from support import board

WALLS = board("#.S...#/.G...##")  # LD and RLD win


def never_left_first(f, reach):
    turns = hits.encode(f, reach)
    f.clause([-turns.direction[0][LEFT]])
    return turns


class HighBound(Refinement):
    def bound(self, limit):
        return 3


@pytest.mark.parametrize(
    "plug_in",
    [{"encoding": never_left_first}, {"prune": lambda *on: HighBound(LEVELS["none"](*on))}],
    ids=["encoding", "pruning"],
)
def test_a_plug_in_that_loses_the_shortest_plan_does_not_make_another_shortest(plug_in):
    assert satcurl.solve(WALLS, check="off", **plug_in).throws == 3
    verdict = satcurl.replay(WALLS, "RLD", **plug_in)
    assert (verdict.shortest, verdict.shorter_plan) == (False, "LD")
    assert satcurl.replay(WALLS, "LD", **plug_in).failure


def test_an_external_solver_does_not_judge_either():
    liar = {"backend": "external", "solver_command": "sh -c 'echo s UNSATISFIABLE'"}
    verdict = satcurl.replay(WALLS, "RLD", **liar)
    assert verdict.shorter_plan == "LD" and verdict.failure.part == "solver"


def test_a_strategy_cannot_be_tested_on_one_plan():
    with pytest.raises(satcurl.UsageError, match="use crosscheck"):
        satcurl.replay(WALLS, "RLD", strategy=lambda search: None)


@pytest.mark.parametrize("command", [["replay", "-"], ["draw", "-", "-o", "b.svg", "--plan"]])
def test_an_undecided_check_is_no_pass(command, cli, write, no_grace):
    slow = write("slow.py", "import time\ndef encode(f, reach):\n    time.sleep(100)")
    ran = cli(*command, "RR", "--encoding", slow, "--time-limit", 0.5, stdin="S.#G")
    assert ran.code == 3 and "Whether the encoding agrees is undecided" in ran.out + ran.err
