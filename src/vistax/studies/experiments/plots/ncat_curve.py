"""Accuracy, and the cascade's saving, against the number of categories."""

from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS
from vistax.plots.series import PAGE_WIDTH, log_scale, mean_with_band
from vistax.studies.experiments.plots.draws import heading
from vistax.tables import read_frame


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table)
    rows["chance"] = 1 / rows["ncat"]
    rows["fewer"] = rows["ncat"] / rows["classifiers_per_image"]
    figure = Figure(figsize=(PAGE_WIDTH, 3.2))
    left, right = figure.subplots(1, 2)
    series = (
        (left, "accuracy", "flat", {"color": "black"}),
        (left, "cascade_accuracy", "cascade", {"color": COLOURS[0]}),
        (left, "chance", "chance", {"color": "grey", "marker": "", "ls": ":"}),
        (right, "fewer", "in classifiers asked", {"color": COLOURS[0], "ls": "--", "mfc": "white"}),
        (right, "speed_up", "in measured time", {"color": COLOURS[0]}),
    )
    for axes, column, label, style in series:
        mean_with_band(
            axes, rows, "ncat", "ncat", column, **{"marker": "o", "label": label} | style
        )
    left.set(ylabel="accuracy (mean recall)", ylim=(0, 1.02))
    right.axhline(1, color="black", linewidth=0.5)
    right.set_ylabel("the cascade's speed-up (flat = 1)")
    right.set_ylim(bottom=0)
    for axes in (left, right):
        axes.set_xlabel("categories")
        log_scale(axes, "x")
        axes.grid()
        axes.legend()
    cascade = f"depth {rows['depth'][0]}, leakage {rows['leakage'][0]:g}"
    figure.suptitle(heading(title, rows, cascade), fontsize=9)
    return figure
