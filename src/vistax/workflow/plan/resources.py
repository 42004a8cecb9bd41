"""Each job's threads, memory and run time, from the size of its input.

The formulas are generous fits to the figures of benchmarks/scaling.py. A retry doubles both.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from vistax.classify.methods import CLASSIFIERS, MATCH_COPIES, MAX_UNREDUCED
from vistax.classify.training_set import kind_of
from vistax.features.methods import FEATURES
from vistax.match.choice import chosen_parts
from vistax.match.methods import MATCHES, columns
from vistax.taxonomy.methods import MAX_DENSE
from vistax.taxonomy.trial_settings import MAX_FOR_TRIALS
from vistax.workflow.plan import inputs, limits, uses
from vistax.workflow.plan.plan import Plan, Wildcards

BASE_MB = 600  # Python, the libraries, Numba's compiler, and a cluster job's own Snakemake
BASE_MINUTES = 5
SLOW_NODE = 5  # how much slower than the measurements a node may be
SECONDS_PER_THREAD = 10  # a job gets one more thread for each this many seconds of work
MAX_THREADS = 8
ROW_BYTES = 1200  # for each image of a list that a job has read
SMALL_FILE = (
    4000  # bytes; on smaller pictures Python itself takes the time, and threads do not help
)


class Need(NamedTuple):
    bytes: float
    seconds: float
    parallel: bool = False


class JobSize:
    """The quantities that a job's needs grow with."""

    def __init__(self, plan: Plan, wildcards: Wildcards) -> None:
        self.plan, self.wildcards, self.settings = plan, wildcards, plan.settings
        self.categories = plan.categories
        self.images = sum(plan.source.shard_sizes)
        self.train = plan.training_images(wildcards.get("ntrain", plan.ntrain))
        self.test = plan.test_images()
        self.features = wildcards.get("features", plan.settings.features)
        feature = FEATURES[self.features]
        self.length = feature.length(plan.feature_settings)
        name = wildcards.get("classifier", plan.classifier)
        self.classifier, self.kernel = CLASSIFIERS[name], kind_of(name).uses_kernel
        self.width = kind_of(name).width(self.train, self.length, plan.settings.dimensions)
        self.data_bytes = 4 * self.train * self.width
        self.vector_bytes = 4 * self.length * (self.train + self.test)
        self.list_bytes = ROW_BYTES * self.images
        self.is_reduced = self.classifier.reads == "basis" and self.categories > MAX_UNREDUCED
        self.has_small_files = 0 < sum(plan.source.shard_bytes) < SMALL_FILE * self.images
        self.model_bytes = 4 * self.width * self.categories
        self.patches = len(plan.settings.patch) * (plan.settings.max_side / plan.settings.step) ** 2

    @cached_property
    def _matches(self) -> list[tuple[str, int]]:
        """Each part of the kernel, and the number of its dimensions."""
        own = uses.own_parts(self.plan, self.features)
        parts = chosen_parts(self.features, own, self.settings.match)
        return [(name, len(range(self.length)[run])) for name, run in columns(parts)]

    @property
    def pair_seconds(self) -> float:
        """The time to match two vectors."""
        return 4e-11 * sum(MATCHES[name].effort * length for name, length in self._matches)

    @property
    def tabulated(self) -> int:
        """The dimensions that are scored through tables."""
        tables = self.kernel and not self.settings.exact
        return sum(length for name, length in self._matches if tables and name == "intersection")

    @property
    def table_bytes(self) -> int:
        """The size of the flat classifier's lookup tables. Short vectors get more knots each."""
        if self.is_reduced:
            return self.model_bytes
        knots = min(514 * self.tabulated, 2 * self.tabulated + 64 * max(self.tabulated, 2048))
        return 4 * self.categories * (knots + self.length - self.tabulated)

    @property
    def by_support_vectors(self) -> bool:
        """Whether scoring matches an image with the training images."""
        matches = (MATCHES[name] for name, _ in self._matches)
        slow = any(m.engine is None or (self.settings.exact and m.histograms) for m in matches)
        return self.kernel and slow


def _reading(s: JobSize) -> Need:
    shard = int(s.wildcards.shard)
    images, volume = s.plan.source.shard_sizes[shard], s.plan.source.shard_bytes[shard]
    # A compressed picture unpacks to some 30 times its size, on each thread.
    unpacked = 30 * MAX_THREADS * volume / max(images, 1)
    seconds = images * 1.2e-6 * s.patches + 3e-8 * volume
    return Need(6000 * images + unpacked, seconds, not s.has_small_files)


def _fitting(s: JobSize) -> Need:
    seconds = 4e-10 * s.train * s.width * (s.categories + 100) * s.classifier.effort
    if s.classifier.streams:
        seconds = 4e-11 * s.width**2 * (s.train + 10 * s.categories + 30 * s.width)
    held = 3e8 if s.classifier.streams else MATCH_COPIES * s.data_bytes
    return Need(s.list_bytes + held + 8 * s.model_bytes, seconds, s.kernel)


def _trial(s: JobSize) -> Need:
    kept = s.categories * (5 if s.settings.nskip is None else s.train / s.categories)
    whole = _fitting(s)
    share = min(1, kept / s.train)
    copied = s.data_bytes * share ** (2 if s.kernel else 1)
    held = 3e8 if s.classifier.streams else s.data_bytes + 2 * copied
    return Need(s.list_bytes + held + 8 * s.model_bytes, whole.seconds * share)


def _scoring(s: JobSize, tables: int, passes: int) -> Need:
    terms = s.width / 4 if s.is_reduced else s.length
    seconds = passes * s.test * terms * (s.categories + 100) * 2e-10 + 3e-8 * s.table_bytes
    held = s.list_bytes + s.kernel * s.vector_bytes + tables * (s.table_bytes + s.model_bytes)
    held += 8 * s.tabulated * s.train  # the training vectors' codes, if half of the bins are empty
    if s.by_support_vectors:
        seconds += passes * s.test * s.train * s.pair_seconds
        held += 2 * tables * 4 * s.length * s.train  # each classifier copies its own
    return Need(held + 1e5 * s.length + 16_000 * s.categories, seconds + 1e-4 * s.images)


def _evidence_bytes(s: JobSize) -> float:
    if s.settings.affinity == "kernel":
        return s.list_bytes + s.data_bytes + 40 * s.categories**2
    if s.categories > MAX_FOR_TRIALS:
        return 2 * s.list_bytes + 1e4 * s.categories
    return s.list_bytes + 3e4 * s.categories * s.settings.trials


def _cascade(s: JobSize) -> Need:
    """It holds the test vectors, and tables that are never reduced."""
    depth, unreduced = s.settings.depth, 4 * s.length * s.categories * s.is_reduced
    need = _scoring(s, 1 + depth, depth * (len(s.settings.leakage) + 1))
    return need._replace(bytes=need.bytes + 4 * s.length * s.test + (1 + depth) * unreduced)


def _trees(s: JobSize, count: int) -> Need:
    seconds = limits.tree_seconds(s.plan, s.wildcards.method, s.categories)
    if s.settings.reestimate:
        seconds += 2 * s.settings.trials * _trial(s).seconds
    dense = 80 * s.categories**2 if s.categories <= MAX_DENSE else 2e4 * s.categories
    return Need(
        dense + _evidence_bytes(s) + s.settings.reestimate * _trial(s).bytes, count * seconds
    )


NEEDS: dict[str, Callable[[JobSize], Need]] = {
    "table": lambda s: Need(2 * s.list_bytes + 1e4 * s.categories, 1e-4 * s.images),
    "twins": lambda s: Need(2.5 * s.list_bytes + 1e8, 1e-3 * s.images, True),
    "download": lambda s: Need(0, 2000),
    "reading": _reading,
    "match_block": lambda s: Need(
        4 * s.length * s.train + 8 * inputs.PAIRS_PER_BLOCK,
        min(s.train**2 / 2, inputs.PAIRS_PER_BLOCK) * s.pair_seconds,
        True,
    ),
    "match": lambda s: Need(4 * s.train**2 + 8 * inputs.PAIRS_PER_BLOCK, 1e-8 * s.train**2),
    "test_match": lambda s: Need(
        s.vector_bytes + 8 * s.train * s.test, s.train * s.test * s.pair_seconds, True
    ),
    "basis": lambda s: Need(
        s.list_bytes + 32 * s.length * (s.settings.dimensions + 1024),
        3e-11 * (s.train + 10 * min(s.train, 30_000)) * s.length * s.settings.dimensions,
    ),
    "fitting": _fitting,
    "trial": _trial,
    "affinity": lambda s: Need(_evidence_bytes(s), 1e-3 * s.categories * s.settings.trials),
    "groups": lambda s: _trees(s, 1),
    "taxonomy": lambda s: _trees(s, 1 + limits.replicates(s.plan, s.wildcards.method)),
    "scoring": lambda s: _scoring(s, 1, 1),
    "cascade": _cascade,
    "picture": lambda s: Need(4e8 + 3e5 * s.categories, 0.05 * s.categories),
}


Kind = str | Callable[[JobSize], Need]  # a key of NEEDS, or a formula of the rule's own


class Needs:
    """Functions for a rule's `threads` and `resources`, by the kind of its work."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def _need(self, kind: Kind, wildcards: Wildcards) -> Need:
        formula = NEEDS[kind] if isinstance(kind, str) else kind
        return formula(JobSize(self.plan, wildcards))

    def threads(self, kind: Kind) -> Callable[[Wildcards], int]:
        def count(wildcards: Wildcards) -> int:
            need = self._need(kind, wildcards)
            return min(MAX_THREADS, 1 + int(need.parallel * need.seconds / SECONDS_PER_THREAD))

        return count

    def __call__(self, kind: Kind) -> dict[str, Callable[..., int]]:
        def megabytes(wildcards: Wildcards, attempt: int) -> int:
            needed = math.ceil(self._need(kind, wildcards).bytes / 1e6)
            return (BASE_MB + needed) * 2 ** (attempt - 1)

        def minutes(wildcards: Wildcards, attempt: int) -> int:
            slow = math.ceil(SLOW_NODE * self._need(kind, wildcards).seconds / 60)
            return (BASE_MINUTES + slow) * 2 ** (attempt - 1)

        def work(wildcards: Wildcards) -> int:
            """On one thread. It weighs the job in the progress display of `vistax train`."""
            return math.ceil(1000 * self._need(kind, wildcards).seconds)

        return {"mem_mb": megabytes, "runtime": minutes, "work_ms": work}
