"""The report's figures. Each can be drawn one column or two columns wide."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from satcurl.lab.comparing.block import Block
from satcurl.lab.comparing.columns import (
    BOARD_SIZE,
    CLAUSES,
    CONFLICTS,
    SCATTERED,
    SOLVER_TIME,
    TREE,
    Measure,
)
from satcurl.lab.comparing.statistics import Costs
from satcurl.lab.reporting import canvas
from satcurl.lab.reporting.canvas import SMALL_TYPE, Columns, PrintFigure
from satcurl.lab.reporting.runs import PHASES, printable
from satcurl.lab.reporting.selection import Selection, pooled

# A figure with more panels than this is continued in NAME_2, NAME_3 and so on.
PANELS = 6
MOST_FAMILIES, MOST_SCATTERED = 12, 36
MOST_VECTOR_POINTS, MOST_MARKERS = 1500, 10
TEXT_ROOM = 0.16  # the share of an axis that a line of text takes
BAR = 0.13  # inches
_HATCHES = ("", "//////", "", "......")
_POINTS: dict[str, Any] = {"linestyle": ""}
# Arrows that start at their point.
_UP = Path([(0, 0), (0, 1), (-0.2, 0.7), (0, 1), (0.2, 0.7)])
_RIGHT = Path(np.flip(_UP.vertices, axis=1))
_ARROW: dict[str, Any] = {"markersize": 18, "markerfacecolor": "none", **_POINTS}
_RULE: dict[str, Any] = {"color": "0.35", "linewidth": 0.6, "zorder": 1}
_RULE_LABEL: dict[str, Any] = {
    "color": "0.25",
    "fontsize": SMALL_TYPE,
    "xytext": (2, 2),
    "textcoords": "offset points",
}
_AXES = {
    BOARD_SIZE: "bricks \N{MULTIPLICATION SIGN} throws",
    CLAUSES: "clauses",
    TREE: "tree (sequences not refuted)",
    SCATTERED: "scattered throws refuted",
    CONFLICTS: "conflicts",
    SOLVER_TIME: "solver's milliseconds",
}
Panels = Sequence[tuple[str, pd.DataFrame]]


class Plot(NamedTuple):
    name: str
    title: str
    note: str
    draw: Callable[[Columns], PrintFigure]

    def figure(self, columns: Columns) -> PrintFigure:
        with canvas.styled():
            figure = self.draw(columns)
            # Laid out once, and not again for each file.
            ConstrainedLayoutEngine().execute(figure)
            figure.set_layout_engine(None)
            return figure


class Plotter:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._unit = selection, selection.unit
        self._boards = selection.boards.assign(cost=selection.boards["cost"].clip(selection.floor))
        self._looks = {entrant: canvas.look(n) for n, entrant in enumerate(selection.entrants)}
        self._timed = selection.clock != "conflicts"

    def plots(self, pairs: Sequence[tuple[str, ...]]) -> Iterator[Plot]:
        comparison = self._selection.comparison
        if comparison is not None and comparison.blocks:
            yield from self._explanations(comparison.blocks)
            yield from self._scatters(pairs)
            return
        if self._selection.boards["cost"].any():
            yield from self._costs(pairs)
        if len(models := self._selection.with_models):
            note = "The mean share, over the boards that the entrant solved with a model."
            yield Plot("phases", "Where the time goes", note, partial(self._phases, models))

    def _costs(self, pairs: Sequence[tuple[str, ...]]) -> Iterator[Plot]:
        shared = self._boards[self._boards["shared"]]
        families, whole = _paged(_families(shared)), pooled(shared)
        note = f"Boards solved within so many {self._unit}. Further right and lower is better."
        cactus = partial(self._curves, self._cactus, ("boards solved", self._unit))
        yield from _pages("cactus", "Cactus plot", note, cactus, families)
        if len(whole):
            pool = [("all families", whole)]
            yield Plot("cactus_all", "Cactus plot, all families", note, partial(cactus, pool))
        note = "The share of boards solved within a factor of the best entrant on each board."
        profile = partial(self._curves, self._profile, ("factor of the best", "share of boards"))
        yield from _pages("profile", "Performance profile", note, profile, families)
        yield from self._scatters(pairs)
        note = "A point is a solved board that has a plan."
        growth = partial(self._curves, self._growth, ("optimum (throws)", self._unit), joined=False)
        known = _paged(_families(shared.dropna(subset="optimum")))
        yield from _pages("growth_optimum", "Growth with the optimum", note, growth, known)

    def _explanations(self, blocks: Sequence[Block]) -> Iterator[Plot]:
        """The figures of a comparison, with a panel for each family and measure on the x axis."""
        cost, spent = (SOLVER_TIME, "Time") if self._timed else (CONFLICTS, "Conflicts")
        note = (
            "A point is one encoding's refutation of a board. An arrow marks a bound, where "
            "the run failed or the tree passed its cap."
        )
        for name, title, across, up in (
            ("size_by_board", "Size against the board", [BOARD_SIZE], CLAUSES),
            ("cost_by_board", f"{spent} against the board", [BOARD_SIZE], cost),
            ("cost_by_propagation", f"{spent} against propagation", [TREE, SCATTERED], cost),
        ):
            shown = [block for block in blocks[:MOST_FAMILIES] if block.having(up)]
            panels = [(block, x) for block in shown for x in across if block.having(x)]
            yield from _pages(name, title, note, partial(self._measures, up), _paged(panels))

    def _measures(
        self, up: Measure, panels: Sequence[tuple[Block, Measure]], columns: Columns
    ) -> PrintFigure:
        points = [_points(block, across, up) for block, across in panels]
        legend = {
            self._short(entrant): Line2D([], [], **look | _POINTS)
            for entrant, look in self._looks.items()
            if any(entrant in each for each in points)
        }
        if any((c.least < c.most).any() for each in points for own in each.values() for c in own):
            legend["at least"] = Line2D([], [], color="0.35", marker=_UP, **_ARROW)
            legend["at least"].set_markersize(10)
        titles = [self._short(printable(block.family)) for block, _ in panels]
        figure, made = canvas.panels(columns, titles, ("", _AXES[up]), legend)
        for axes, (_, across), own in zip(made, panels, points):
            for entrant, (x, y) in own.items():
                look = self._looks[entrant] | _POINTS
                xs, ys = (
                    x.least.clip(across.floor if across.has_ratio else 0),
                    y.least.clip(up.floor),
                )
                axes.plot(xs, ys, **look)
                for bounds, marker in ((y, _UP), (x, _RIGHT)):
                    if (open_ended := bounds.least < bounds.most).any():
                        ends = xs[open_ended], ys[open_ended]
                        axes.plot(*ends, marker=marker, color=look["color"], **_ARROW)
            axes.set_xlabel(_AXES[across])
            xs, ys = np.concatenate([np.empty((0, 2)), *(e.get_xydata() for e in axes.lines)]).T
            canvas.log_scale(axes, "y", *_padded(ys), 0.06)
            if across is SCATTERED:
                axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            elif across is TREE:
                canvas.log_scale(axes, "x", *_padded(xs), 0.04)
        return figure

    def _short(self, name: str) -> str:
        return self._selection.short.get(name, name)

    def _scatters(self, pairs: Sequence[tuple[str, ...]]) -> Iterator[Plot]:
        baseline = self._selection.baseline
        note = "Below the diagonal, the entrant beats the one on the x axis. A point is a board."
        trusted = [e for e in self._selection.entrants if e not in self._selection.in_doubt]
        others = [entrant for entrant in trusted if entrant != baseline and baseline in trusted]
        draw = partial(self._scatter, baseline)
        yield from _pages("scatter", "Board by board", note, draw, _paged(others[:MOST_SCATTERED]))
        names: set[str] = set()
        for x, y in dict.fromkeys(pairs):
            name = f"scatter_{_slug(x)}_vs_{_slug(y)}"
            while name in names:
                name += "_"
            names.add(name)
            yield self.pair(x, y)._replace(name=name, note=note)

    def pair(self, x: str, y: str) -> Plot:
        return Plot("scatter", f"{y} against {x}", "", partial(self._scatter, x, [y]))

    def _curves(
        self,
        draw: Callable[[Axes, pd.DataFrame], None],
        labels: tuple[str, str],
        families: Panels,
        columns: Columns,
        joined: bool = True,
    ) -> PrintFigure:
        present = {entrant for _, boards in families for entrant in boards["label"].unique()}
        legend = {
            self._short(entrant): Line2D([], [], **(look if joined else look | _POINTS))
            for entrant, look in self._looks.items()
            if entrant in present
        }
        titles = [self._short(name) for name, _ in families]
        figure, panels = canvas.panels(columns, titles, labels, legend)
        for axes, (_, boards) in zip(panels, families):
            draw(axes, boards)
        return figure

    def _line(self, axes: Axes, entrant: str, x: Any, y: Any, **options: Any) -> None:
        # Markers count back from the end, which is what a reader looks for.
        marked = list(range(len(x) - 1, -1, -math.ceil(len(x) / MOST_MARKERS) or -1))
        axes.plot(x, y, markevery=marked, **self._looks[entrant])[0].set(**options)

    def _cactus(self, axes: Axes, boards: pd.DataFrame) -> None:
        for entrant, own in boards.groupby("label")["cost"]:
            costs = np.sort(own[np.isfinite(own)])
            self._line(axes, entrant, np.arange(1, len(costs) + 1), costs)
        axes.set_xlim(0, 1.04 * boards["board_hash"].nunique())
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        self._cost_axis(axes, boards)

    def _profile(self, axes: Axes, boards: pd.DataFrame) -> None:
        ratios = boards["cost"] / boards.groupby("board_hash")["cost"].transform("min")
        widest = 1.3 * ratios[np.isfinite(ratios)].to_numpy().max(initial=2)
        for entrant, own in ratios.groupby(boards["label"]):
            steps = np.unique([1, *own[np.isfinite(own)], widest])
            shares = np.searchsorted(np.sort(own), steps, side="right") / len(own)
            self._line(axes, entrant, steps, shares, drawstyle="steps-post")
        axes.set(ylim=(-0.04, 1.04), yticks=[0, 0.25, 0.5, 0.75, 1])
        canvas.log_scale(axes, "x", widest**-0.03, widest, 0.04)

    def _growth(self, axes: Axes, boards: pd.DataFrame) -> None:
        # Boards with one optimum may differ in all else, so no line joins them.
        dense = len(boards) > MOST_VECTOR_POINTS
        for entrant, own in boards.groupby("label"):
            axes.plot(
                own["optimum"], own["cost"], rasterized=dense, **self._looks[entrant] | _POINTS
            )
        axes.set_xlim(0, 1.05 * boards["optimum"].max())
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        self._cost_axis(axes, boards)

    def _cost_axis(self, axes: Axes, boards: pd.DataFrame) -> None:
        canvas.log_scale(axes, "y", *_cost_range(boards), TEXT_ROOM)
        for limit in boards["limit"].unique() if self._timed else ():
            axes.axhline(limit, linestyle="--", **_RULE)
            edge = axes.get_yaxis_transform()
            axes.annotate(f"time limit {limit:g} s", (0, limit), xycoords=edge, **_RULE_LABEL)

    def _scatter(self, x: str, others: Sequence[str], columns: Columns) -> PrintFigure:
        boards = self._boards[self._boards["label"].isin([x, *others])]
        families = _families(boards)
        looks = [canvas.look(n) | _POINTS for n in range(len(families))]
        legend = {
            self._short(name): Line2D([], [], **look) for (name, _), look in zip(families, looks)
        }
        labels = f"{self._short(x)} ({self._unit})", self._unit
        titles = list(map(self._short, others))
        if len(others) == 1:
            labels, titles = (labels[0], f"{titles[0]} ({self._unit})"), [""]
        figure, panels = canvas.panels(columns, titles, labels, legend, aspect=1)
        limits = boards.groupby("label")["limit"].first()
        low, high = _cost_range(boards)
        failed = high * (high / low) ** TEXT_ROOM
        dense = boards["board_hash"].nunique() > MOST_VECTOR_POINTS
        for (_, own), look in zip(families, looks):
            costs = own.pivot(index="board_hash", columns="label", values="cost")
            costs = costs.reindex(columns=limits.index).replace(math.inf, failed)
            for axes, y in zip(panels, others):
                axes.plot(costs[x], costs[y], rasterized=dense, **look)
        for axes, y in zip(panels, others):
            axes.set_box_aspect(1)
            canvas.log_scale(axes, "x", low, high, 2 * TEXT_ROOM)
            canvas.log_scale(axes, "y", low, high, 2 * TEXT_ROOM)
            axes.plot(
                [low, failed, failed, low, failed], [failed, failed, low, low, failed], **_RULE
            )
            axes.annotate("failed", (low, failed), **_RULE_LABEL)
            axes.annotate("failed", (failed, low), rotation=90, **_RULE_LABEL)
            if self._timed:
                axes.plot([low, limits[x], limits[x]], [limits[y], limits[y], low], "--", **_RULE)
                axes.annotate(f"limit {limits[y]:g} s", (low, limits[y]), **_RULE_LABEL)
                axes.annotate(
                    f"limit {limits[x]:g} s", (limits[x], low), rotation=90, **_RULE_LABEL
                )
        return figure

    def _phases(self, models: pd.DataFrame, columns: Columns) -> PrintFigure:
        seconds = models[[f"seconds.{phase}" for phase in PHASES]]
        shares = seconds.div(seconds.sum(axis=1), axis=0).groupby(models["label"]).mean()
        shares = shares.loc[[entrant for entrant in self._looks if entrant in shares.index]]
        looks: list[dict[str, Any]] = [
            {"facecolor": colour, "hatch": hatch, "edgecolor": "white", "linewidth": 0}
            for colour, hatch in zip(canvas.COLOURS[::2], _HATCHES)
        ]
        legend = {phase: Patch(**look) for phase, look in zip(PHASES, looks)}
        labels = "share of the time", ""
        figure, (axes,) = canvas.panels(columns, [""], labels, legend, tall=BAR * len(shares))
        names, starts = list(map(self._short, shares.index)), shares.cumsum(axis=1) - shares
        for phase, look in zip(shares, looks):
            axes.barh(names, shares[phase], left=starts[phase], **look)
        axes.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(False)
        return figure


def _points(block: Block, across: Measure, up: Measure) -> dict[str, tuple[Costs, Costs]]:
    """A run that failed before it spent anything is still a point, as it is a bound."""
    points = {}
    for entrant in block.having(across):
        x, y = block.values(entrant, across), block.values(entrant, up)
        if (known := x.known() & (y.known() | up.is_cost)).any():
            points[entrant] = x.on(known), y.on(known)
    return points


def _slug(label: str) -> str:
    """A part of a file name that any file system and LaTeX take."""
    return "-".join(re.findall("[a-z0-9]+", label.lower()))[:60]


def _families(boards: pd.DataFrame) -> Panels:
    return list(boards.groupby("group"))[:MOST_FAMILIES]


def _paged(panels: Sequence[Any]) -> list[Sequence[Any]]:
    return [panels[start : start + PANELS] for start in range(0, len(panels), PANELS)]


def _pages(
    name: str,
    title: str,
    note: str,
    draw: Callable[[Any, Columns], PrintFigure],
    pages: Sequence[Any],
) -> Iterator[Plot]:
    for number, page in enumerate(pages, 1):
        if number == 1:
            yield Plot(name, title, note, partial(draw, page))
        else:
            yield Plot(f"{name}_{number}", f"{title}, continued", "", partial(draw, page))


def _padded(values: NDArray[np.float64]) -> tuple[float, float]:
    low, high = (values.min(), values.max()) if len(values) else (1, 1)
    return low / 1.4, high * 1.4


def _cost_range(boards: pd.DataFrame) -> tuple[float, float]:
    """CPU time may pass the limit, which is by the wall clock."""
    costs = pd.concat([boards["cost"], boards["limit"]]).replace(math.inf, math.nan)
    return min(costs.min(), costs.max() / 10) / 2, costs.max()
