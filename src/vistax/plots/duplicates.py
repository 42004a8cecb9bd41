"""A contact sheet of the first near-duplicates in their table."""

from pathlib import PurePath

from matplotlib.figure import Figure

from vistax.plots.palette import COLOURS, GREY
from vistax.plots.sheet import Sheet
from vistax.plots.text import plain
from vistax.tables import read_table

MAX_PAIRS = 60
# Lengths are in points.
COLUMNS, SIDE, GAP, ACROSS, DOWN = 4, 60.0, 2.0, 132.0, 92.0


def draw(table: str, title: str) -> Figure:
    rows = read_table(table)
    shown = rows[:MAX_PAIRS]
    sheet = Sheet(COLUMNS * ACROSS - 10, 20 + DOWN * -(-len(shown) // COLUMNS))
    straddling = sum(bool(row["straddles"]) for row in rows)
    count = f"{len(rows):,}, of which {straddling:,} straddle" if rows else "none"
    count += f"; the first {len(shown)}" * (len(shown) < len(rows))
    sheet.text(0, 0, f"{plain(title, 40)}; near-duplicate pairs: {count}", 9)
    for place, row in enumerate(shown):
        left, top = place % COLUMNS * ACROSS, 20 + place // COLUMNS * DOWN
        sheet.text(left, top, f"{float(row['match']):.2f}", 6.5)
        if row["straddles"]:
            sheet.text(left + 20, top, f"across {row['straddles']}", 6.5, color=COLOURS[1])
        for x, side in ((left, "a"), (left + SIDE + GAP, "b")):
            path = row[f"path_{side}"]
            sheet.picture(path, x, top + 8, SIDE)
            sheet.text(x, top + SIDE + 10, plain(row[f"category_{side}"], 18), 5.5)
            sheet.text(x, top + SIDE + 17, plain(PurePath(path).name, 18), 5.5, color=GREY)
    return sheet.figure
