"""How a series looks, so that it looks the same in every figure."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from vistax.plots.palette import COLOURS, GREY
from vistax.plots.text import plain

METHOD_NAMES = {
    "spectral": "spectral",
    "montecarlo": "Monte Carlo",
    "nj": "neighbour joining",
    "upgma": "UPGMA",
    "fitch": "fitch",
    "kitsch": "kitsch",
    "given": "given tree",
    "affinity_propagation": "affinity propagation",
    "random": "random",
}
METHOD_COLOURS = dict(zip(METHOD_NAMES, (*COLOURS, GREY), strict=True))
FLAT_LINE: dict[str, Any] = {"color": "black", "linewidth": 0.9, "linestyle": ":"}
PAGE_WIDTH = 7.0  # inches across two columns, so that text prints at its stated size
HEADING_WIDTH = 70  # characters that fit across the narrowest figure
LEGEND_WIDTH, KEY_WIDTH = 105, 9  # in characters: of a legend, and of a key's line and its gaps


def dashes(index: int, count: int) -> Any:
    """The line style of series `index` of `count`, from 0. The last is solid."""
    patterns = [(), (5, 1.5), (4, 1.2, 1, 1.2), (1, 1.4)]
    from_last = count - 1 - index
    if from_last < len(patterns):
        return 0, patterns[from_last]
    return 0, (3, 1.2, *(1, 1.2) * (from_last - 2))


def method_keys(methods: Iterable[str]) -> list[Line2D]:
    return [
        Line2D([], [], color=METHOD_COLOURS[method], linewidth=2.5, label=METHOD_NAMES[method])
        for method in methods
    ]


def dash_keys(labels: Sequence[str]) -> list[Line2D]:
    return [
        Line2D([], [], color="black", linewidth=1, linestyle=dashes(i, len(labels)), label=label)
        for i, label in enumerate(labels)
    ]


def legend_in_rows(figure: Figure, *kinds: Sequence[Line2D]) -> None:
    """A legend below the figure, in one row or with a new row for each kind of key."""
    widths = [len(str(key.get_label())) + KEY_WIDTH for kind in kinds for key in kind]
    if sum(widths) <= LEGEND_WIDTH:
        kinds = ([key for kind in kinds for key in kind],)
        columns = len(widths)
    else:
        columns = min(LEGEND_WIDTH // max(widths), max(map(len, kinds)))
    blank = Line2D([], [], linestyle="none", label=" ")
    keys = [key for kind in kinds for key in [*kind, *[blank] * (-len(kind) % columns)]]
    by_column = [key for column in range(columns) for key in keys[column::columns]]
    figure.legend(handles=by_column, loc="outside lower center", ncols=columns, handlelength=2.6)


def mean_with_band(axes: Axes, rows: pd.DataFrame, by: str, x: str, y: str, **style: Any) -> None:
    """The mean `x` and `y` at each value of `by`, in a band from the lowest `y` to the highest."""
    points = rows.groupby(by)
    across, values = points[x].mean(), points[y]
    if len(across) == 1:
        style.setdefault("marker", "o")
    axes.plot(across, values.mean(), **style)
    if len(rows) > len(across):
        axes.fill_between(
            across, values.min(), values.max(), color=style["color"], alpha=0.13, lw=0
        )


def log_scale(axes: Axes, which: str, steps: Sequence[float] = (1, 2, 5)) -> None:
    """A logarithmic axis with plain numbers on it."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    if high < 2.5 * low:
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        steps = (1,) if high > 300 * low else (1, 1.5, 2, 3, 5, 7) if high < 7 * low else steps
        axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def percentages(axis: Axis, ticks: int = 5) -> None:
    """Label an axis of shares with a few round percentages."""
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))


def training_sizes(rows: pd.DataFrame) -> list[int | str]:
    """The table's values of `ntrain`, from the smallest up. The text `all` is the largest."""
    return sorted(set(rows["ntrain"]), key=lambda size: math.inf if size == "all" else size)


def size_label(ntrain: int | str) -> str:
    if ntrain == "all":
        return "all training images"
    return f"{ntrain:,} training image{'s' * (ntrain != 1)} per category"


def trained_on(rows: pd.DataFrame) -> str:
    """For the heading of a table that has one training size."""
    return size_label(training_sizes(rows)[-1])


def heading(title: str, rows: pd.DataFrame, *details: str, bands: bool = True) -> str:
    """The data's title, with what the lines and bands stand for."""
    splits = rows["split"].nunique()
    spread = "one split" if splits == 1 else f"mean{' and range' * bands} of {splits} splits"
    return titled(title, *details, spread)


def titled(title: str, *details: str) -> str:
    """The data's title and the details, which get a second line if one would be too long."""
    name, rest = plain(title, 50), "; ".join(details)
    return f"{name}; {rest}" if len(name) + len(rest) <= HEADING_WIDTH else f"{name}\n{rest}"
