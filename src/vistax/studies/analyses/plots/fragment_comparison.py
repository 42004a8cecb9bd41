"""Fragments against wavelets, under two classifiers, as the number of features grows."""

from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS
from vistax.plots.series import heading, log_scale, mean_with_band
from vistax.plots.text import plain
from vistax.tables import read_frame

FEATURES = {"fragments": COLOURS[0], "wavelets": COLOURS[1]}
CLASSIFIERS = {"svm": ("linear SVM", "-"), "tan": ("tree-augmented Bayes", "--")}


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["features", "classifier", "object"])
    figure = Figure(figsize=(6.5, 4.4))
    axes = figure.subplots()
    for (features, classifier), own in rows.groupby(["features", "classifier"]):
        name, dashes = CLASSIFIERS[classifier]
        style = {"color": FEATURES[features], "linestyle": dashes, "label": f"{features}, {name}"}
        mean_with_band(axes, own, "count", "count", "accuracy", **style)
    log_scale(axes, "x")
    axes.set(xlabel="features", ylabel="balanced accuracy")
    axes.set_ylim(top=1.003)
    axes.grid()
    figure.legend(loc="outside lower center", ncols=2)
    task = f"{plain(rows['object'].iloc[0], 24)} against the background"
    figure.suptitle(heading(title, rows, task), size=10)
    return figure
