from made_up import NO_PLAN, run, store

import satcurl


def test_the_gap_agrees_with_what_decided():
    def call(horizon, answer, **flags):
        return {"shortest": 3, "horizon": horizon, "answer": answer, **flags}

    idle = {"calls": [call(9, "plan", idle=True)], "relaxed_bound": None, "board_bound": 2}
    exact_leg = [call(3, "refined", part=True), call(3, "plan", part=True)]
    runs = [
        run("a", 0, 1, **idle),
        run("a", 1, 1, **idle),
        run("b", 1, 1, calls=[call(5, "no plan")], relaxed_bound=4, board_bound=2),
        run("a", 2, 1, calls=exact_leg, relaxed_bound=None, board_bound=2, **NO_PLAN),
    ]
    assert satcurl.load_results(store(runs))[["decider", "gap"]].to_numpy().tolist() == [
        ["solver", "unknown"],
        ["solver", "1-3"],
        ["solver", "1-3"],
        ["pruning", "bound proves -1"],
    ]
