"""The table of grouping methods. A module is imported only by the jobs that use it."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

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
    `splitter(rng, **settings) -> divisive.Split`. Any other method's module has
    `build(affinity, names, rng, **settings) -> Tree`.
    """

    module: str
    settings_type: type  # the TypedDict of the settings that it reads
    divisive: bool = False
    largest: int | None = None  # the limit on categories, for a method that needs a dense matrix

    @property
    def settings(self) -> tuple[str, ...]:
        """The names of the settings that it reads."""
        return tuple(self.settings_type.__annotations__)


METHODS = {
    "random": Method("vistax.taxonomy.random_groups", BranchSettings, divisive=True),
    "montecarlo": Method("vistax.taxonomy.montecarlo", BranchSettings, divisive=True),
    "spectral": Method("vistax.taxonomy.spectral", BranchSettings, divisive=True),
    "nj": Method("vistax.taxonomy.nj", DistanceSettings, largest=5_000),
    "upgma": Method("vistax.taxonomy.upgma", DistanceSettings, largest=10_000),
    "fitch": Method("vistax.taxonomy.fitch", FitchSettings, largest=1_000),
    "kitsch": Method("vistax.taxonomy.kitsch", PhylipSettings, largest=2_000),
    "affinity_propagation": Method("vistax.taxonomy.propagation", DistanceSettings, largest=2_000),
    "given": Method("vistax.taxonomy.given", GivenSettings),
}


def build_tree(
    method: str,
    affinity: Any,
    names: Sequence[str],
    rng: np.random.Generator,
    settings: TreeSettings | Mapping[str, object],
) -> Tree:
    """The method's tree for a (categories, categories) affinity, dense or sparse.

    `settings` may hold more than the method reads.
    """
    entry = METHODS[method]
    module = import_module(entry.module)
    own = {name: value for name, value in settings.items() if name in entry.settings}
    if entry.divisive:
        # Imported here because it loads SciPy, and the Snakefile imports this table in every job.
        from vistax.taxonomy.divisive import grow

        return grow(affinity, names, module.splitter(rng, **own))
    if entry.largest and not isinstance(affinity, np.ndarray):
        affinity = affinity.toarray()
    return module.build(affinity, names, rng, **own)
