import satcurl
from made_up import NO_PLAN, run, store
from satcurl.lab.results.folder import read_results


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


def test_records_share_equal_values_and_keep_unequal_ones():
    params = [{"n": 1}, {"n": True}, {"n": 1.0}, {"n": 1}]
    runs = [run("a", n, 1, config={"encoding_params": each}) for n, each in enumerate(params)]
    configs = [each.config for each in read_results(store(runs)).records]
    assert [repr(each.encoding_params) for each in configs] == list(map(repr, params))
    assert configs[0] is configs[3]
