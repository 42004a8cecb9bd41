"""The interest detectors' ROC curves, with their rates and costs below."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from vistax.plots.palette import COLOURS
from vistax.plots.text import plain
from vistax.tables import read_frame

DETECTORS = {
    "two_class": "two-class",
    "multiclass": "multi-class",
    "multiclass_more_clutter": "multi-class, more clutter",
}
RATES = {"found_at_10_percent": 0.1, "found_at_1_percent": 0.01, "found_at_0.1_percent": 0.001}
HEADINGS = ["", "AUC", "at 10%", "at 1%", "at 0.1%", "classifiers", "time"]


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["detector"])
    clutter, splits = rows["clutter_tested"][0], rows["splits"][0]
    left_edge = min(0.7 / clutter, 0.07)  # where a rate of 0 is drawn
    figure = Figure(figsize=(6, 4.8))
    axes, below = figure.subplots(2, height_ratios=[4.2, 1])
    cells = []
    for (detector, own), colour in zip(rows.groupby("detector", sort=False), COLOURS, strict=False):
        alarms, first = own["false_positive_rate"].clip(lower=left_edge), own.iloc[0]
        name = DETECTORS[detector]
        axes.plot(alarms, own["true_positive_rate"], color=colour, label=name)
        axes.fill_between(alarms, own["lowest"], own["highest"], color=colour, alpha=0.13, lw=0)
        axes.plot(list(RATES.values()), first[list(RATES)].astype(float), "o", color=colour)
        found = ["unknown" if pd.isna(first[key]) else f"{first[key]:.1%}" for key in RATES]
        costs = f"{first['classifiers_per_image']:,.0f}", f"{first['relative_time']:.1f}"
        cells.append([name, f"{first['auc']:.3f}", *found, *costs])
    axes.set(xscale="log", xlim=(left_edge, 1), ylim=(0, 1.02))
    axes.set(xlabel="false alarms: clutter taken for an object", ylabel="objects found")
    axes.tick_params(which="minor", labelbottom=False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    axes.grid()
    axes.legend(loc="lower right")
    below.set_axis_off()
    widths = [0.28, 0.1, 0.12, 0.12, 0.14, 0.14, 0.1]
    numbers = below.table([HEADINGS, *cells], colWidths=widths, loc="center", edges="open")
    numbers.auto_set_font_size(False)
    numbers.set_fontsize(8)
    for (line, column), cell in numbers.get_celld().items():
        cell.set(height=0.25, linewidth=0.5)
        cell.visible_edges = "" if line else "B"
        if column == 0:
            cell.set_text_props(ha="left", color=COLOURS[line - 1])
    spread = "one split" if splits == 1 else f"mean and range of {splits} splits"
    figure.suptitle(f"{plain(title, 50)}; {clutter:,} test clutter images; {spread}", fontsize=9)
    return figure
