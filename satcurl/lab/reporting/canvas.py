"""Figures at print sizes: the style, a grid of panels with a legend, and the axes' scales."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font
from matplotlib.ticker import EngFormatter, LogLocator, NullLocator

Columns = Literal[1, 2]
# Inches, by the columns of a two-column paper that a figure spans.
WIDTHS = {1: 3.3, 2: 7.0}
TALLEST = 8.0
# Points. Both stay above \scriptsize where a paper's text is only 6.5 inches wide.
TYPE, SMALL_TYPE = 8, 7.6
# Inches: a legend's line, its symbol and one of its letters; a panel's title and axis.
LEGEND_LINE, SYMBOL, LETTER, MARGINS = 0.14, 0.38, 0.062, 0.5

_STYLE = {
    "font.size": TYPE,
    "axes.titlesize": TYPE,
    "axes.titlepad": 3,
    "axes.labelpad": 2,
    "xtick.labelsize": SMALL_TYPE,
    "ytick.labelsize": SMALL_TYPE,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1,
    "lines.markersize": 3.8,
    "lines.markeredgewidth": 0.7,
    "legend.fontsize": SMALL_TYPE,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.labelspacing": 0.3,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 0.8,
    "figure.labelsize": TYPE,
    "savefig.dpi": 300,
    "text.parse_math": False,  # a name may hold $
    "svg.fonttype": "none",
    "svg.hashsalt": "satcurl",
    "pdf.fonttype": 42,  # embedded TrueType: publishers refuse Type 3
    "ps.fonttype": 42,
}
# Okabe and Ito's palette for colour-blind readers, less its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
_THOUSANDS = EngFormatter(sep="")
_MARKERS = "os^vDx+*<>p"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 2.5)), (0, (3, *[1] * 5)))


def look(index: int) -> dict[str, Any]:
    """The three cycles have coprime lengths, so 66 curves differ even without colour."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "markerfacecolor": "none",
    }


def can_draw(text: str) -> bool:
    """Whether the font has every character, as a PDF shows the same box for each that it lacks."""
    font = get_font(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
    return all(font.get_char_index(ord(character)) for character in text)


@contextmanager
def styled() -> Iterator[None]:
    """The report's style, whatever the user's own settings are."""
    with matplotlib.style.context(["default", _STYLE]):
        yield


class PrintFigure(Figure):
    """A Matplotlib figure that is saved in the report's style, and that Jupyter displays."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with styled():
            super().savefig(*args, **kwargs)

    def to_bytes(self, form: Literal["pdf", "svg"]) -> bytes:
        """Without a date, so that the same results give the same file."""
        data = io.BytesIO()
        self.savefig(
            data, format=form, metadata={"CreationDate" if form == "pdf" else "Date": None}
        )
        return data.getvalue()

    def _repr_svg_(self) -> str:
        return self.to_bytes("svg").decode()


def panels(
    columns: Columns,
    titles: Sequence[str],
    labels: tuple[str, str],
    legend: Mapping[str, Artist],
    *,
    tall: float | None = None,
    aspect: float = 0.65,
) -> tuple[PrintFigure, list[Axes]]:
    """A panel for each title, with the x and y labels on the outer ones and one legend below.

    A panel is `tall` inches high, or else `aspect` times its width.
    """
    width, count = WIDTHS[columns], len(titles)
    across = min(count, 3 if columns == 2 and count != 4 else 2 if count > 2 else columns)
    down = math.ceil(count / across)
    most_entries = max(1, int(width / (SYMBOL + LETTER * max(map(len, legend)))))
    legend_lines = math.ceil(len(legend) / most_entries)
    tall = tall or min(max(aspect * (width / across - MARGINS), 1.1), 2.8)
    foot = LEGEND_LINE * (1 + legend_lines)
    height = min(TALLEST, down * (tall + MARGINS) + foot)
    figure, made = PrintFigure((width, height), layout="constrained"), []
    for number, title in enumerate(titles):
        axes = figure.add_subplot(down, across, number + 1)
        axes.set_title(title, y=1)  # a given height spares Matplotlib measuring the whole panel
        axes.set_xlabel(labels[0] if number + across >= count else "")
        axes.set_ylabel(labels[1] if number % across == 0 else "")
        made.append(axes)
    entries = math.ceil(len(legend) / legend_lines)
    figure.legend(list(legend.values()), list(legend), loc="outside lower center", ncols=entries)
    return figure, made


def log_scale(axes: Axes, name: Literal["x", "y"], low: float, high: float, spare: float) -> None:
    """From `low` to `high`, and on by a `spare` share without ticks.

    Ticks are plain numbers, as the exponent in a power of ten would be too small in print.
    """
    axes.set(**{f"{name}scale": "log", f"{name}lim": (low, high * (high / low) ** spare)})
    axis = axes.xaxis if name == "x" else axes.yaxis
    most = max(3, axis.get_tick_space())
    locator = LogLocator(subs=(1, 2, 5) if high / low < 50 else (1,), numticks=most)
    axis.set_ticks([tick for tick in locator.tick_values(low, high) if low <= tick <= high])
    axis.set_major_formatter(lambda value, _: f"{value:g}" if value < 1000 else _THOUSANDS(value))
    axis.set_minor_locator(NullLocator())
