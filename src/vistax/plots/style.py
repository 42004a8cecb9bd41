"""The look that all figures share, and the one way they are saved.

Draw on a `matplotlib.figure.Figure` inside `with paper_style():`, pass every user's text through
`text.plain`, and finish with `save`. Mathematics stays switched on, as logarithmic ticks need it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.text import Text

from vistax.errors import UserError
from vistax.plots.palette import COLOURS
from vistax.plots.text import font_families, is_truetype

SETTINGS: dict[Any, Any] = {
    "figure.figsize": (5.5, 3.8),
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.6,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "vistax",  # otherwise element ids are random
}
# Without dates and versions, the same figure is the same bytes.
METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None, "Creator": "vistax", "Producer": None},
    "png": {"Software": "vistax"},
    "svg": {"Date": None, "Creator": "vistax"},
}
DOTS_PER_INCH = 200
MAX_PIXELS = 50e6
MAX_SIDE_PIXELS = 32000


@contextmanager
def paper_style() -> Iterator[None]:
    """The shared settings, whatever the user's matplotlibrc says. Also works as a decorator."""
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(SETTINGS)
        mpl.rcParams["font.family"] = list(font_families())
        yield


def save(figure: Figure, path: str | Path) -> None:
    """Write the figure as PDF, PNG or SVG, by the path's extension."""
    kind = Path(path).suffix[1:].lower()
    if kind not in METADATA:
        raise UserError(f"Cannot draw {path}: end the file's name in .pdf, .png or .svg.")
    width, height = figure.get_size_inches()
    dots = min(
        DOTS_PER_INCH, (MAX_PIXELS / (width * height)) ** 0.5, MAX_SIDE_PIXELS / max(width, height)
    )
    with paper_style():
        # Matplotlib would declare any font TrueType, and PDF readers reject one that is not.
        if not all(is_truetype(text.get_text()) for text in figure.findobj(Text)):
            mpl.rcParams["pdf.fonttype"] = 3
        figure.savefig(path, format=kind, dpi=dots, metadata=METADATA[kind])
