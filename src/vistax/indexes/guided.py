"""Classify by scoring only the categories that an index finds likely."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vistax.classify.flat import Candidates, Flat, in_batches
from vistax.classify.model import GroupScorer
from vistax.classify.scoring.panels import Panels
from vistax.indexes.cost import Tally
from vistax.indexes.frontier import VISIT, descend, keep_best
from vistax.indexes.index import Index


class Router:
    """Follows every branch of an index whose probability is `min_probability` or more."""

    def __init__(self, flat: Flat, index: Index) -> None:
        self.engine, self.index = flat.engine, index
        axes, self.edges = index.mixture.of(flat.model), index.routes.edges
        self.nodes: GroupScorer
        if index.embedded:
            self.axes = self.engine.compile_groups(axes, np.array([0, len(axes.bias)]))
            self.nodes = Panels.of(index.weights, index.bias, self.edges)
        else:
            self.nodes = self.engine.compile_groups(
                axes.mixed(index.weights, index.bias), self.edges
            )

    def guide(self, codes: Any, count: int, tallies: Sequence[Tally] = ()) -> Any:
        """What the nodes look at: the codes, or the images' points in the embedding."""
        for tally in tallies:
            tally.meet(codes, self.index.strongest)
        if self.index.strongest:
            codes = self.engine.strongest(codes)
        if not self.index.embedded:
            return codes
        images, groups = np.arange(count), np.zeros(count, int)
        for tally in tallies:
            tally.add(codes, images, groups, np.array([0, len(self.index.weights)]))
        return np.ascontiguousarray(self.axes.group_scores(codes, images, groups))

    def best(
        self,
        codes: Any,
        guide: Any,
        count: int,
        min_probability: float,
        leaves: GroupScorer,
        tally: Tally | None,
        top: int = 1,
    ) -> Candidates:
        """Each image's `top` best categories in the leaves that it reaches."""
        routes, visits, reached = self.index.routes, np.zeros(count, VISIT), []
        visits["image"], visits["greedy"] = np.arange(count), 1
        while len(visits):
            images, nodes = visits["image"].astype(int), visits["node"].astype(int)
            odds = self.nodes.group_scores(guide, images, nodes)
            if tally:
                tally.add(guide, images, nodes, self.edges, self.index.embedded, routing=True)
            visits, ends = descend(
                visits, odds, routes.firsts, routes.children, np.log(min_probability)
            )
            reached.append(ends.view(np.uint8))  # NumPy would join records field by field

        visits = np.concatenate(reached).view(VISIT)
        images, groups = visits["image"].astype(int), ~visits["node"].astype(int)
        if tally:
            tally.add(codes, images, groups, routes.leaf_edges)
        found = Candidates.none(count, top)
        scores = leaves.group_scores(codes, images, groups)
        keep_best(visits, scores, routes.leaf_edges, routes.categories, *found)
        return found


class Search:
    """A router with the flat classifiers at its leaves. No step looks at another image."""

    def __init__(self, flat: Flat, index: Index) -> None:
        self.router, self.leaves = (
            Router(flat, index),
            flat.in_groups(index.routes.categories, index.routes.leaf_edges),
        )

    def classify(
        self, vectors: np.ndarray, min_probability: float, tally: Tally | None = None, top: int = 1
    ) -> Candidates:
        def one_batch(batch: np.ndarray) -> Candidates:
            codes = self.router.engine.encode(batch)
            guide = self.router.guide(codes, len(batch), [tally] if tally else [])
            return self.router.best(
                codes, guide, len(batch), min_probability, self.leaves, tally, top
            )

        return in_batches(one_batch, vectors)
