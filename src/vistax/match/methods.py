"""The table of kernels. A module is imported only by the jobs that use it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np

# (n, d) and (m, d) vectors to their (n, m) float32 kernel.
MatchFunction = Callable[[np.ndarray, np.ndarray], np.ndarray]
# A kernel that is a sum over runs of a vector's columns: each run's match, and where it ends
# (None for the last). A single feature has a single part.
Parts = Sequence[tuple[str, int | None]]


class Match(NamedTuple):
    function: str  # a MatchFunction, as module:name
    histograms: bool  # defined for non-negative vectors only
    engine: str | None = None  # a way to score its SVMs without visiting each support vector
    effort: float = 1  # its time for each dimension of a pair, as a multiple of intersection's


METRIC = "vistax.match.metrics:match"  # also takes the metric's name
METRICS: tuple[str, ...] = (
    "euclidean",
    "sqeuclidean",
    "cityblock",
    "chebyshev",
    "cosine",
    "correlation",
)
METRICS += ("braycurtis", "canberra")
# These compare which entries are above zero.
SET_METRICS = ("hamming", "jaccard", "dice", "rogerstanimoto", "sokalsneath")
MATCHES = {
    "intersection": Match(
        "vistax.match.intersection:match", True, "vistax.classify.scoring.lookup:Tables"
    ),
    "linear": Match(
        "vistax.match.linear:match", False, "vistax.classify.scoring.weights:SummedVectors"
    ),
    "chi_squared": Match("vistax.match.chi_squared:match", True, effort=4),
    "bhattacharyya": Match(
        "vistax.match.bhattacharyya:match", True, "vistax.classify.scoring.roots:SummedRoots"
    ),
    "emd": Match("vistax.match.earth_mover:match", False, effort=20_000),
    "binned_emd": Match("vistax.match.earth_mover:match_histograms", True, effort=200),
    **dict.fromkeys(METRICS, Match(METRIC, False, effort=100)),
    **dict.fromkeys(SET_METRICS, Match(METRIC, True, effort=100)),
    "jensenshannon": Match(METRIC, True, effort=1000),
}


def columns(parts: Parts) -> Iterator[tuple[str, slice]]:
    start: int | None = 0
    for name, stop in parts:
        yield name, slice(start, stop)
        start = stop


def match_function(parts: Parts) -> MatchFunction:
    terms = [(_function(name), run) for name, run in columns(parts)]

    def match(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        first, *others = (function(a[:, run], b[:, run]) for function, run in terms)
        return sum(others, first)

    return match


def _function(name: str) -> MatchFunction:
    function = resolve_name(MATCHES[name].function)
    return partial(function, metric=name) if MATCHES[name].function == METRIC else function
