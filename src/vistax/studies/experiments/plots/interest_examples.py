"""Mosaics of what the two-class detector is surest of, rightly and wrongly."""

from matplotlib.figure import Figure

from vistax.plots.palette import GREY
from vistax.plots.sheet import Sheet
from vistax.plots.text import plain
from vistax.tables import read_table

KINDS = {
    "most_interesting": "Most interesting",
    "least_interesting": "Least interesting",
    "false_positive": "False positives: clutter taken for an object",
    "false_negative": "False negatives: objects taken for clutter",
}
# Lengths are in points.
COLUMNS, SIDE, ACROSS, DOWN, HEADING = 10, 48.0, 51.0, 67.0, 18.0


def draw(table: str, title: str) -> Figure:
    rows = read_table(table)
    mosaics = {kind: [row for row in rows if row["kind"] == kind] for kind in KINDS}
    heights = [HEADING + DOWN * -(-len(own) // COLUMNS) for own in mosaics.values()]
    sheet, top = Sheet(COLUMNS * ACROSS, 16 + sum(heights)), 16.0
    sheet.text(0, 0, f"{plain(title, 50)}; the two-class detector's scores in the first split", 9)
    for (kind, own), height in zip(mosaics.items(), heights, strict=True):
        count = f" ({int(own[0]['of']) if own else 0:,} in all)" * kind.startswith("false")
        sheet.text(0, top + 5, KINDS[kind] + count, 8, weight="bold")
        for place, row in enumerate(own):
            x, y = place % COLUMNS * ACROSS, top + HEADING + place // COLUMNS * DOWN
            sheet.picture(row["path"], x, y, SIDE)
            sheet.text(x, y + SIDE + 2, f"{float(row['score']):+.2f}", 6)
            sheet.text(x, y + SIDE + 9, plain(row["category"], 13), 5, color=GREY)
        top += height
    return sheet.figure
