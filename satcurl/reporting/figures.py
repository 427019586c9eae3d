"""The report's figures."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from satcurl.reporting.data import PHASES

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.alpha": 0.3,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a name may hold $
    "svg.fonttype": "none",
    "svg.hashsalt": "satcurl",
    "pdf.fonttype": 42,
}
MOST_PANELS, MOST_VECTOR_POINTS, MOST_GROWTH_POINTS = 12, 1500, 12
_COLOURS = [colormaps["tab10"](index) for index in range(10)]
_DASHES, _MARKERS = ("-", "--", ":", "-."), "os^vD"
_PLAIN_NUMBERS = FuncFormatter(lambda value, _: f"{value:g}")


class Plot(NamedTuple):
    name: str
    title: str
    note: str
    figure: Figure


class Plotter:
    def __init__(self, boards: pd.DataFrame, entrants: list[str], baseline: str) -> None:
        self._boards, self._entrants, self._baseline = boards, entrants, baseline
        self._families = list(boards.groupby("group"))[:MOST_PANELS]

    def plots(self) -> Iterator[Plot]:
        note = "Boards solved within a time. Further right and lower is better."
        yield Plot("cactus", "Cactus plot", note, self._per_family(self._cactus))
        note = "The share of boards solved within a factor of the fastest entrant on each board."
        yield Plot("profile", "Performance profile", note, self._per_family(self._profile))
        if len(self._entrants) > 1:
            note = (
                "Below the diagonal the entrant beats the baseline. Failures lie on the red lines."
            )
            yield Plot("scatter", "Board by board", note, self._scatter())
        note = "Median time. A line ends where the median run fails."
        for name, column, label in (("size", "cells", "cells"), ("optimum", "optimum", "throws")):
            figure = self._per_family(partial(self._growth, column, label), column)
            yield Plot(f"growth_{name}", f"Growth with the board's {name}", note, figure)
        if self._boards["seconds.solve"].notna().any():
            yield Plot("phases", "Building against solving", "Mean seconds.", self._phases())

    def _style(self, entrant: str) -> dict[str, Any]:
        index = self._entrants.index(entrant)
        return {"color": _COLOURS[index % 10], "linestyle": _DASHES[index // 10 % 4], "lw": 1.4}

    def _per_family(self, draw: Callable[[Any, pd.DataFrame], None], needs: str = "time") -> Figure:
        families = [each for each in self._families if each[1][needs].notna().any()]
        families = families or self._families
        handles = [Line2D([], [], **self._style(entrant)) for entrant in self._entrants]
        figure, panels = _grid(len(families), handles, self._entrants)
        for axes, (family, boards) in zip(panels, families):
            axes.set_title(family)
            draw(axes, boards)
        return figure

    def _cactus(self, axes: Any, boards: pd.DataFrame) -> None:
        for entrant, own in boards.groupby("label"):
            times = np.sort(own["time"][np.isfinite(own["time"])])
            marker = "." if len(times) < 30 else ""
            axes.plot(np.arange(1, len(times) + 1), times, marker=marker, **self._style(entrant))
        axes.set(xlabel="boards solved", ylabel="seconds")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        _logarithmic(axes, "y")

    def _profile(self, axes: Any, boards: pd.DataFrame) -> None:
        ratios = boards["time"] / boards.groupby("instance")["time"].transform("min")
        widest = 1.2 * max(2, ratios[np.isfinite(ratios)].to_numpy().max(initial=1))
        for entrant, own in ratios.groupby(boards["label"]):
            steps = np.sort(own[np.isfinite(own)])
            shares = np.array([0, *range(1, len(steps) + 1), len(steps)]) / len(own)
            axes.step([1, *steps, widest], shares, where="post", **self._style(entrant))
        axes.set(xlabel="times the fastest", ylabel="share of boards", ylim=(0, 1.03))
        _logarithmic(axes, "x")

    def _growth(self, column: str, label: str, axes: Any, boards: pd.DataFrame) -> None:
        boards = boards[boards[column].notna()]
        x = boards[column]
        if x.nunique() > MOST_GROWTH_POINTS:
            x = x.groupby(
                pd.qcut(x, MOST_GROWTH_POINTS, labels=False, duplicates="drop")
            ).transform("median")
        for entrant, own in boards.groupby("label"):
            medians = own["time"].groupby(x).median().replace(math.inf, math.nan)
            axes.plot(medians.index, medians, marker=".", **self._style(entrant))
        axes.set(xlabel=label, ylabel="seconds")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        _logarithmic(axes, "y")

    def _scatter(self) -> Figure:
        others = [entrant for entrant in self._entrants if entrant != self._baseline][
            : 3 * MOST_PANELS
        ]
        looks: list[dict[str, Any]] = [
            {
                "marker": _MARKERS[n % 5],
                "color": _COLOURS[n % 10],
                "ls": "",
                "ms": 3.5,
                "alpha": 0.65,
            }
            for n in range(len(self._families))
        ]
        handles = [Line2D([], [], **look) for look in looks]
        figure, panels = _grid(len(others), handles, [family for family, _ in self._families])
        failed = 2 * self._boards["config.time_limit"].max()
        span = min(self._boards["time"].min(), failed / 10) / 2, failed * 2
        dense = self._boards["instance"].nunique() > MOST_VECTOR_POINTS
        for (_, boards), look in zip(self._families, looks):
            times = boards.pivot(index="instance", columns="label", values="time").clip(
                upper=failed
            )
            times = times.reindex(columns=self._entrants)
            for axes, entrant in zip(panels, others):
                axes.plot(times[self._baseline], times[entrant], rasterized=dense, **look)
        for axes, entrant in zip(panels, others):
            axes.plot(span, span, color="grey", lw=0.8)
            axes.plot([span[0], failed, failed], [failed, failed, span[0]], color="tab:red", lw=0.6)
            axes.set(
                title=entrant,
                xlabel=f"{self._baseline} (s)",
                ylabel="seconds",
                xlim=span,
                ylim=span,
            )
            _logarithmic(axes, "xy")
        return figure

    def _phases(self) -> Figure:
        handles = [Line2D([], [], color=colour, lw=6) for colour in _COLOURS[: len(PHASES)]]
        height = 1 + 0.19 * len(self._entrants)
        figure, panels = _grid(len(self._families), handles, list(PHASES), height, across=2)
        columns = [f"seconds.{phase}" for phase in PHASES]
        for axes, (family, boards) in zip(panels, self._families):
            means = boards.groupby("label")[columns].mean().reindex(self._entrants[::-1]).dropna()
            starts = means.cumsum(axis=1) - means
            for column, colour in zip(columns, _COLOURS):
                axes.barh(range(len(means)), means[column], left=starts[column], color=colour)
            axes.set_yticks(range(len(means)), means.index)
            axes.set(title=family, xlabel="seconds")
        return figure


def _grid(
    count: int, handles: list[Line2D], names: list[str], height: float = 2.9, across: int = 3
) -> tuple[Figure, list[Any]]:
    """Panels in rows, with one legend below them all."""
    across = min(count, 2 if count == 4 else across)
    down = math.ceil(count / across)
    width = 6.5 if count == 1 else 10
    columns = max(1, min(len(names), int(width / (0.075 * max(map(len, names)) + 0.6))))
    legend_height = 0.15 + 0.2 * math.ceil(len(names) / columns)
    figure = Figure((width, height * down + legend_height), layout="constrained")
    panels = [figure.add_subplot(down, across, number + 1) for number in range(count)]
    figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)
    return figure, panels


def _logarithmic(axes: Any, which: str) -> None:
    for name in which:
        if not any(np.isfinite(np.asarray(line.get_ydata(), float)).any() for line in axes.lines):
            axes.set(**{f"{name}lim": (0.1, 10)})
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_major_formatter(_PLAIN_NUMBERS)
        low, high = axis.get_view_interval()
        if high / low < 20:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low > 4 else "all"))
        # Minor ticks would take most of the drawing time.
        axis.set_minor_locator(NullLocator())
