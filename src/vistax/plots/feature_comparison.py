"""Features side by side: accuracy, time and storage."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS, GREY
from vistax.plots.series import heading, trained_on
from vistax.plots.text import plain
from vistax.tables import read_frame

BAND = 0.76  # of a feature's row, which its bars share


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["features", "classifier"])
    costs = rows.groupby("features", sort=False).first()
    classifiers = list(rows["classifier"].unique())
    height = 1.4 + len(costs) * 0.19 * max(2, len(classifiers))
    figure = Figure(figsize=(8, height))
    accuracy, time, storage = figure.subplots(1, 3, sharey=True, width_ratios=[5, 3, 3])

    for number, name in enumerate(classifiers):
        splits = rows[rows["classifier"] == name].groupby("features", sort=False)["accuracy"]
        mean, lowest, highest = splits.mean(), splits.min(), splits.max()
        spread = (
            np.maximum(0, [mean - lowest, highest - mean]) if len(mean) < len(splits.obj) else None
        )
        style = {"color": COLOURS[number % len(COLOURS)], "label": name, "xerr": spread}
        _bars(accuracy, mean, [f"{value:.3f}" for value in mean], number, len(classifiers), style)
    accuracy.set(xlabel="accuracy", xlim=(0, 1.14), xticks=np.linspace(0, 1, 6))
    accuracy.set_yticks(range(len(costs)), [plain(name, 36) for name in costs.index])
    accuracy.set_ylim(len(costs) - 0.5, -0.5)

    spent = costs["milliseconds_per_image"]
    labels = ["not known" if np.isnan(value) else _number(value) for value in spent]
    _bars(time, spent.fillna(0), labels, 0, 1, {"color": GREY})
    time.set(xlabel="ms of one core per image", xlim=(0, 1.25 * (spent.fillna(0).max() or 1)))

    sizes = costs[["vector_bytes_per_image", "descriptor_bytes_per_image"]] / 1000
    for number, (column, colour) in enumerate(zip(sizes, ("#333333", "#b5b5b5"), strict=True)):
        style = {"color": colour, "label": column.partition("_")[0]}
        _bars(storage, sizes[column], list(map(_number, sizes[column])), number, 2, style)
    storage.set(xlabel="kB per image", xlim=(0, 1.25 * sizes.max(axis=None)))

    for axes in (accuracy, storage):
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    figure.suptitle(heading(title, rows, trained_on(rows)))
    return figure


def _bars(
    axes: Axes, values: pd.Series, labels: list[str], number: int, count: int, style: dict
) -> None:
    """Series `number` of `count`, with a bar in each feature's row."""
    places = np.arange(len(values)) + BAND * ((number + 0.5) / count - 0.5)
    bars = axes.barh(places, values, BAND / max(count, 1.6), error_kw={"lw": 0.8}, **style)
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.tick_params(axis="y", length=0)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
