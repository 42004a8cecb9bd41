"""How often the root sends an image down the correct branch, against the share that it sends."""

from matplotlib.figure import Figure

from vistax.errors import UserError
from vistax.plots.series import (
    METHOD_COLOURS,
    dash_keys,
    dashes,
    heading,
    legend_in_rows,
    mean_with_band,
    method_keys,
    trained_on,
    training_sizes,
)
from vistax.tables import read_frame


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["method"])
    if rows.empty:
        raise UserError("No image was passed down a branch: add a larger value to leakage.")
    sizes = training_sizes(rows)
    figure = Figure(figsize=(6.2, 4))
    axes = figure.subplots()
    for (method, ntrain), series in rows.groupby(["method", "ntrain"], sort=False):
        mean_with_band(
            axes,
            series,
            "leakage",
            "leakage",
            "accuracy",
            color=METHOD_COLOURS[method],
            linestyle=dashes(sizes.index(ntrain), len(sizes)),
        )
    axes.set(xlabel="leakage", ylabel="correct, of the images passed down", xlim=(0, 1.02))
    axes.grid()
    details, size_keys = ["the root's decisions"], []
    if len(sizes) == 1:
        details.append(trained_on(rows))
    else:
        size_keys = dash_keys(
            ["all images" if n == "all" else f"{n:,} per category" for n in sizes]
        )
    figure.suptitle(heading(title, rows, *details), fontsize=9)
    legend_in_rows(figure, method_keys(rows["method"].unique()), size_keys)
    return figure
