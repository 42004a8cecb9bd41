"""From scores to probabilities and familiarity, as a `Calibration` gives them."""

from typing import NamedTuple

import numpy as np

from vistax.classify.held_out import CANDIDATES
from vistax.encoders.standard_graph import StandardGraph
from vistax.model.familiarity import TYPICAL_SHARE, Ranking, Region
from vistax.model.probabilities import Softmax


class Best(NamedTuple):
    """The best categories, as in `Candidates`."""

    scores: str
    categories: str
    listed: int  # how many they are
    total: int  # the number of all categories

    @classmethod
    def of(cls, graph: StandardGraph, scores: str, count: int) -> "Best":
        listed = min(CANDIDATES, count)
        best, categories = graph.outputs(2, "TopK", scores, np.array([listed]))
        return cls(best, categories, listed, count)


def probabilities(
    graph: StandardGraph, best: Best, softmax: Softmax, mix: np.ndarray | None
) -> str:
    """(categories,) by `Softmax.probabilities`, then `Probabilities.under` the mix, and `dense`."""
    node, (sharpness, slope, offset) = graph.node, softmax
    first, last = (node("Gather", best.scores, place) for place in (0, -1))
    odds = node("Exp", node("Mul", node("Sub", best.scores, first), sharpness))
    tail = node("Sub", node("Add", node("Mul", last, slope), offset), node("Mul", first, sharpness))
    unlisted = node("Exp", node("Min", tail, -1e-3))
    if mix is not None:
        own = node("Gather", mix.astype(float), best.categories)
        others = node("Max", node("Sub", float(mix.sum()), node("ReduceSum", own)), 0.0)
        odds = node("Mul", odds, own)
        unlisted = node("Mul", unlisted, node("Div", others, float(best.total - best.listed or 1)))
        # Just short of the likeliest, so that a caller's argmax meets no tie.
        unlisted = node("Min", unlisted, node("Mul", node("ReduceMax", odds), 1 - 1e-5))
    everywhere = node("Expand", unlisted, np.array([best.total]))
    odds = node("ScatterElements", everywhere, best.categories, odds)
    return node("Div", odds, node("ReduceSum", odds))


def familiarity(graph: StandardGraph, best: Best, ranking: Ranking, conditions: list[str]) -> str:
    """A scalar, by `Ranking.familiarity`. It is 0 unless all the scalar conditions hold."""
    node = graph.node
    score, category = (node("Gather", each, 0) for each in (best.scores, best.categories))
    likeness = node("Sub", score, node("Gather", TYPICAL_SHARE * ranking.typical, category))
    is_below = node("Less", ranking.likeness, likeness)
    for condition in conditions:
        is_below = node("And", is_below, condition)
    rank = node("ReduceSum", graph.cast(is_below, np.int64), keepdims=0)
    return node("Gather", ranking.shares, rank)


def is_inside(graph: StandardGraph, point: str, best: Best, region: Region) -> str:
    """A scalar, by `Region.holds`. `point` is the vector after its `feature_map`."""
    node = graph.node
    radii = np.maximum(region.radius, region.own_radii if len(region.own_radii) else 0.0)
    radius = node("Gather", np.broadcast_to(radii, best.total), node("Gather", best.categories, 0))
    from_centre = node("ReduceL2", node("Sub", point, region.centre), keepdims=0)
    holds = node("LessOrEqual", from_centre, radius)
    for hole, hole_radius in zip(region.holes, region.hole_radii, strict=True):
        from_hole = node("ReduceL2", node("Sub", point, hole), keepdims=0)
        holds = node("And", holds, node("GreaterOrEqual", from_hole, float(hole_radius)))
    return holds
