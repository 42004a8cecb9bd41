"""The first fragments that were chosen, each in its place on the picture that it came from."""

from functools import partial

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from vistax.collection.decoding.decode import read_picture
from vistax.features.baselines.miniature import describe
from vistax.features.pictures import all_readable
from vistax.plots.palette import COLOURS
from vistax.plots.series import PAGE_WIDTH
from vistax.plots.text import plain
from vistax.tables import read_frame

COLUMNS, SHOWN = 5, 20


def draw(table: str, title: str) -> Figure:
    rows = read_frame(table, text=["path"])
    shown, side = rows[:SHOWN], int(rows["side"].iloc[0])
    squares = all_readable(describe(list(shown["path"]), {"fragment_side": side}, 1))
    lines = -(-len(shown) // COLUMNS)
    figure = Figure(figsize=(PAGE_WIDTH, 0.5 + 1.2 * lines))
    for place, (row, (square,)) in enumerate(zip(shown.itertuples(), squares, strict=True), 1):
        axes = figure.add_subplot(lines, COLUMNS, place)
        picture = read_picture(row.path, 200)
        bottom, right = row.top + row.height, row.left + row.width
        show = partial(axes.imshow, cmap="gray", vmin=0, vmax=255, interpolation="none")
        show(picture, extent=(0, side, side, 0), alpha=0.35)
        pixels = square[row.top : bottom, row.left : right]
        show(pixels, extent=(row.left, right, bottom, row.top))
        corner = row.left, row.top
        axes.add_patch(Rectangle(corner, row.width, row.height, fill=False, color=COLOURS[1]))
        axes.set(xlim=(0, side), ylim=(side, 0), aspect=picture.shape[0] / picture.shape[1])
        axes.set_title(f"{row.rank}: {row.information:.2f} bits", size=8, pad=2)
        axes.set_axis_off()
    figure.suptitle(f"{plain(title, 50)}; the first {len(shown)} of {len(rows):,} fragments")
    return figure
