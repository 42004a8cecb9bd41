"""A tree as one web page that needs no network: its style, script, data and pictures are inside."""

import base64
import html
import json
import zlib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
from scipy import sparse

from vistax.classify.held_out import HeldOut
from vistax.collection.dataset.labelled import Dataset
from vistax.collection.decoding.thumbnails import thumbnail
from vistax.plots.branches import branch_colours
from vistax.plots.text import visible
from vistax.progress import tracked
from vistax.taxonomy.naming import named, typical_members
from vistax.taxonomy.pairs import rates
from vistax.taxonomy.tree import Tree

CONFUSIONS_LISTED = 8
SCRIPTS = ("tree.js", "rows.js", "details.js", "search.js", "page.js")  # each uses those before it
# As categories grow in number, each first gets fewer pictures, and then its one picture shrinks.
PICTURES_IN_ALL, MAX_PICTURES_EACH = 1200, 4
PIXELS_IN_ALL, MAX_SIDE, MIN_SIDE = 24e6, 96, 40


def typical_first(images: Dataset, held_out: HeldOut) -> list[Mapping[str, str]]:
    """The images' rows, led by those that were recognised with the highest score while held out.

    Images that were taken for another category come last, since they may be mislabelled.
    """
    standing, scores = np.zeros((2, len(images.rows)))
    is_own = held_out.categories == held_out.labels[:, None]
    standing[held_out.rows] = np.where(is_own[:, 0], 1, -1)
    scores[held_out.rows] = np.where(is_own, held_out.scores, -np.inf).max(axis=1)
    return [images.rows[row] for row in np.lexsort((-scores, -standing))]


def leaf_pictures(
    rows: Sequence[Mapping[str, str]], names: Sequence[str]
) -> dict[str, list[bytes]]:
    """Thumbnails of each named category's first images, from rows of `path` and `category`."""
    each = min(MAX_PICTURES_EACH, max(1, PICTURES_IN_ALL // len(names)))
    side = int(np.clip(np.sqrt(PIXELS_IN_ALL / len(names)), MIN_SIDE, MAX_SIDE))
    pictures: dict[str, list[bytes]] = {name: [] for name in names}
    for row in tracked(rows, len(rows), "images"):
        own = pictures.get(row["category"])
        if own is not None and len(own) < each:
            own.append(thumbnail(row["path"], side))
    return pictures


def write_page(
    tree: Tree,
    path: str | Path,
    confusion: sparse.csr_array | None,
    thumbnails: Mapping[str, Sequence[bytes]] | None = None,
    title: str = "",
    affinity: sparse.csr_array | None = None,
    has_counts: bool = False,
) -> None:
    """Write the page. Both matrices are (C, C), in the order of the tree's names.

    `confusion` holds counts or rates. If it `has_counts` of images, the page shows those, and
    otherwise shares. `affinity` picks the typical members that name a group.
    """
    content = _nodes(tree, affinity)
    content["pictures"] = [
        [base64.b64encode(jpeg).decode() for jpeg in (thumbnails or {}).get(name, ())]
        for name in tree.names
    ]
    if confusion is not None:
        share = sparse.csr_array(rates(confusion))
        shown = sparse.csr_array(confusion) if has_counts else share
        content["tested"] = confusion.sum(axis=1).tolist() if has_counts else None
        content["recall"] = np.round(shown.diagonal(), 4).tolist()
        content["takenFor"] = _largest_others(shown)
        content["takenFrom"] = _largest_others(shown.T.tocsr())
    page = Template(_asset("page.html")).substitute(
        title=html.escape(visible(title or "Taxonomy")),
        style=_asset("page.css"),
        script="\n".join(map(_asset, SCRIPTS)),
        # With no "<" left, no name can close the element that holds the data.
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )
    Path(path).write_text(page, encoding="utf-8")


def _nodes(tree: Tree, affinity: sparse.csr_array | None) -> dict[str, Any]:
    """What the page knows of each node. tree.js describes it."""
    children = [[int(child) for child in below] for below in tree.children]
    support = np.full(len(children), np.nan) if tree.support is None else tree.support
    return {
        "children": children,
        "labels": [visible(label) for label in named(tree, affinity).labels or ()],
        "userNamed": [node for node, label in enumerate(tree.labels or tree.names) if label],
        "typical": typical_members(tree, affinity),
        "colours": branch_colours(tree),
        "support": [None if np.isnan(value) else float(value) for value in support],
        "checksum": zlib.crc32(ascii((tree.names, children)).encode()),
    }


def _largest_others(matrix: sparse.csr_array) -> list[list[tuple[int, float]]]:
    """For each row, the columns and values of its largest entries off the diagonal."""
    lists = []
    for category, (start, end) in enumerate(pairwise(matrix.indptr)):
        columns, values = matrix.indices[start:end], matrix.data[start:end]
        largest = np.lexsort((columns, -values))[: CONFUSIONS_LISTED + 1]
        entries = zip(columns[largest].tolist(), values[largest].tolist(), strict=True)
        others = [(i, _short(value)) for i, value in entries if i != category and value > 0]
        lists.append(others[:CONFUSIONS_LISTED])
    return lists


def _short(value: float) -> float:
    """A count as it is, and a share to three digits."""
    return round(value) if value >= 1 else float(f"{value:.3g}")


def _asset(name: str) -> str:
    return files("vistax.pages.tree").joinpath(name).read_text(encoding="utf-8")
