"""The table of grouping methods. A module is imported only by the jobs that use it."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from vistax.slices import keys_of, slice_of
from vistax.taxonomy.distances import to_distances
from vistax.taxonomy.method_settings import (
    BranchSettings,
    DistanceSettings,
    FitchSettings,
    GivenSettings,
    PhylipSettings,
    TreeSettings,
)
from vistax.taxonomy.tree import Tree


class Method(NamedTuple):
    """A way to build a tree.

    A divisive method splits the categories from the top down. Its module has
    `splitter(rng, **settings) -> divisive.Split`. A method whose only settings are those of the
    distances has `from_distances(distances, names, rng) -> Tree`. Any other method has
    `build(affinity, names, rng, **settings) -> Tree`.
    """

    module: str  # or an object in one, as module:name
    settings_type: type  # the TypedDict of the settings that it reads
    divisive: bool = False
    largest: int | None = None  # the limit on categories, for a method that needs a dense matrix

    @property
    def settings(self) -> tuple[str, ...]:
        """The names of the settings that it reads."""
        return keys_of(self.settings_type)


MAX_DENSE = 5000  # categories, above which `upgma` works in blocks
METHODS = {
    "random": Method("vistax.taxonomy.random_groups", BranchSettings, divisive=True),
    "montecarlo": Method("vistax.taxonomy.montecarlo", BranchSettings, divisive=True),
    "spectral": Method("vistax.taxonomy.spectral", BranchSettings, divisive=True),
    "nj": Method("vistax.taxonomy.nj", DistanceSettings, largest=5_000),
    "upgma": Method("vistax.taxonomy.upgma", DistanceSettings),
    "fitch": Method("vistax.taxonomy.phylip:fitch", FitchSettings, largest=1_000),
    "kitsch": Method("vistax.taxonomy.phylip:kitsch", PhylipSettings, largest=2_000),
    "affinity_propagation": Method("vistax.taxonomy.propagation", DistanceSettings, largest=2_000),
    "given": Method("vistax.taxonomy.given", GivenSettings),
}


def build_tree(
    method: str,
    affinity: Any,
    names: Sequence[str],
    rng: np.random.Generator,
    settings: TreeSettings,
) -> Tree:
    """The method's tree for a (categories, categories) affinity, dense or sparse.

    `settings` may hold more than the method reads.
    """
    entry = METHODS[method]
    module = resolve_name(entry.module)
    own = slice_of(settings, entry.settings_type)
    if entry.divisive:
        # Imported here because it loads SciPy, and the Snakefile imports this table in every job.
        from vistax.taxonomy.divisive import grow

        return grow(affinity, names, module.splitter(rng, **own))

    def from_distances(dense: np.ndarray, among: Sequence[str]) -> Tree:
        return module.from_distances(to_distances(dense, **own), among, rng)

    if method == "upgma" and len(names) > MAX_DENSE:
        from vistax.taxonomy.blocks import in_blocks

        return in_blocks(affinity, names, from_distances, rng)
    if method != "given" and not isinstance(affinity, np.ndarray):
        affinity = affinity.toarray()
    if entry.settings_type is DistanceSettings:
        return from_distances(affinity, names)
    return module.build(affinity, names, rng, **own)
