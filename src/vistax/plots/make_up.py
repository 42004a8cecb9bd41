"""The make-up of each sample: its commonest categories' shares, beside its number of images."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from vistax.plots.palette import COLOURS, GREY
from vistax.plots.series import PAGE_WIDTH
from vistax.plots.text import plain
from vistax.search.predictor import UNFAMILIAR
from vistax.tables import read_frame

SHADES = (*COLOURS, "#88ccee", "#f0c070", "#a6dba0", "#e8b5d8")  # one for each category shown
NAMED_SAMPLES = 60  # beyond this many, the bars get thinner and only some are named
ROW_INCHES, NAME_LENGTH = 0.2, 32


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=("sample", "category", "model"))
    counts = rows.pivot(index="sample", columns="category", values="count")
    counts = counts.loc[rows["sample"].unique()]
    images = counts.sum(axis=1)
    shares = counts.div(images.clip(lower=1), axis=0)
    # The model's own row has brackets where the user has a category of its name.
    strangers = shares.pop(f"({UNFAMILIAR})" if f"({UNFAMILIAR})" in shares else UNFAMILIAR)
    # A bloom in one sample deserves a colour as much as a category that is common in all.
    prominence = (shares.mean() + shares.max() / 4)[shares.max() >= 0.005]
    shown = shares[prominence.nlargest(len(SHADES)).index].mean().sort_values(ascending=False).index
    parts = [(plain(n, NAME_LENGTH), shares[n], c) for n, c in zip(shown, SHADES, strict=False)]
    if others := len(shares.columns) - len(shown):
        parts.append((f"{others:,} more", shares.drop(columns=shown).sum(axis=1), "0.85"))
    parts.append((UNFAMILIAR, strangers, "black"))

    places = np.arange(len(counts))
    height = 1.2 + ROW_INCHES * max(min(len(places), NAMED_SAMPLES), 3) + 0.06 * len(parts)
    figure = Figure(figsize=(PAGE_WIDTH, height))
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=[6, 1])
    edges, start = np.arange(len(places) + 1) - 0.5, np.zeros(len(places))
    for name, share, colour in parts:
        end = start + share.to_numpy()
        style = {"color": colour, "label": name, "fill": True, "linewidth": 0}
        left.stairs(end, edges, baseline=start, orientation="horizontal", **style)
        start = end
    right.stairs(images.to_numpy(), edges, orientation="horizontal", fill=True, color=GREY)
    for axes in (left, right) if len(places) <= NAMED_SAMPLES else ():
        axes.hlines(edges, 0, 1, "white", linewidth=2.5, transform=axes.get_yaxis_transform())
    named = places[:: -(-len(places) // NAMED_SAMPLES)]
    left.set_yticks(named, [plain(name, NAME_LENGTH) for name in counts.index[named]])
    left.set(xlim=(0, 1), ylim=(edges[-1], edges[0]), xlabel="estimated share of the sample")
    left.xaxis.set_major_formatter(PercentFormatter(1, 0))
    right.set(xlabel="images")
    right.xaxis.set_major_locator(MaxNLocator(2, integer=True))
    for axes in (left, right):
        axes.tick_params(axis="y", length=0)
    figure.legend(loc="outside lower center", ncols=3)
    figure.suptitle(f"{plain(title, 60)}: the make-up of each sample", fontsize=10)
    return figure
