"""PHYLIP's `kitsch`: the best fitting tree whose leaves are all equally far from the root."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np

from vistax.taxonomy import phylip
from vistax.taxonomy.method_settings import PhylipSettings
from vistax.taxonomy.rooting import with_even_ties
from vistax.taxonomy.tree import Tree


def build(
    affinity: np.ndarray,
    names: Sequence[str],
    rng: np.random.Generator,
    **settings: Unpack[PhylipSettings],
) -> Tree:
    distances, options = phylip.prepare(affinity, **settings)
    return from_distances(distances, names, rng, options)


def from_distances(
    distances: np.ndarray,
    names: Sequence[str],
    rng: np.random.Generator,
    options: phylip.Options | None = None,
) -> Tree:
    """The rooted tree for (C, C) distances."""
    tree = phylip.run("kitsch", distances, names, rng, options or phylip.Options())
    return with_even_ties(tree, rng)
