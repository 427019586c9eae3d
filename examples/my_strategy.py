"""The tutorial's strategy: gallop up from the bound until there is a plan, then bisect."""

from satcurl.solving.search import Search


def strategy(search: Search, growth: int = 2) -> None:
    stride = 1
    while not search.done():
        if search.plan is None:
            horizon = search.lower + stride - 1
            stride *= growth
        else:
            horizon = (search.lower + len(search.plan) - 1) // 2
        with search.unrolled(horizon) as model:
            model.ask(model.horizon)
