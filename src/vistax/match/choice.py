"""Which kernel the setting `match` gives a feature, or why it can give none.

A feature's own match tells what its vectors are: histograms have intersection, signatures of
colours emd, and any others linear.
"""

from collections.abc import Sequence

import numpy as np

from vistax.errors import UserError
from vistax.features.methods import NAMED
from vistax.match.methods import MATCHES, METRICS, SET_METRICS, Parts

CHOICES = ("auto", *(name for name in MATCHES if name != "binned_emd"))
# A sum weights its members by scaling their vectors, which only these follow in proportion.
ADDITIVE = ("intersection", "chi_squared", "bhattacharyya")
NOT_OFFERED = {  # SciPy's other metrics
    "mahalanobis": "classifier=lda is the classifier that uses that distance.",
    "seuclidean": "classifier=lda is the classifier that divides by the variances.",
    "minkowski": "name its power: cityblock (1), euclidean (2) or chebyshev (infinity).",
    "yule": "the SVM does not converge on its kernel. Use jaccard.",
    "russellrao": "it puts an image at a distance from itself. Use jaccard.",
}


def chosen_parts(features: str, own: Parts, match: str) -> Parts:
    """The parts of the kernel, from those that the feature has by itself."""
    kinds = [kind for kind, _ in own]
    if match == "auto" or set(kinds) == {match}:
        return own
    if fault := objection(features, kinds, match):
        raise UserError(f"match={match} does not suit {features}: {fault}")
    if match in ADDITIVE:
        return [(match if kind == "intersection" else kind, end) for kind, end in own]
    return [("binned_emd" if match == "emd" else match, None)]


def objection(features: str, kinds: Sequence[str], match: str) -> str | None:
    """`kinds` are the own matches of the feature, or of the members of a sum."""
    if match == "auto" or set(kinds) == {match} or (match in ADDITIVE and "intersection" in kinds):
        return None
    if len(kinds) > 1 or "+" in features:
        return f"a sum takes auto, or one of {', '.join(ADDITIVE)} for the histograms in it."
    if kinds[0] == "emd":
        return "a list of colours can only be matched by emd."
    if match == "emd":
        colours = features == "colour_histogram"
        return None if colours else "it is for colour_histogram and dominant_colour."
    if match == "linear":
        return "histograms are far below unit length. Use cosine, which scales them, or auto."
    binary = features in NAMED and NAMED[features].binary
    if kinds[0] == "intersection" or match in METRICS or (binary and match in SET_METRICS):
        return None
    return f"it is for histograms. Use auto, or one of {', '.join(METRICS)}."


def own_parts_of(vectors: np.ndarray, match: str) -> Parts:
    """What kind a user's vectors are, as the match that is their own."""
    if match == "linear":
        return [(match, None)]
    if match != "auto" and MATCHES[match].histograms:
        return [("intersection", None)]
    with np.errstate(all="ignore"):  # rows that overflow are refused later
        sum_to_one = np.allclose(vectors.sum(axis=1, dtype=np.float64), 1, atol=1e-3)
    histograms = sum_to_one and vectors.shape[1] > 1 and vectors.min() >= 0
    return [("intersection" if histograms else "linear", None)]
