"""An index: a tree whose nodes say how likely an image is to belong under each child."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from vistax.classify.model import Model


class Mixture(NamedTuple):
    """An image's point is `scores[categories] @ weights + offset`."""

    categories: np.ndarray
    weights: np.ndarray  # (categories, rank)
    offset: np.ndarray

    def of(self, flat: Model) -> Model:
        return flat.columns(self.categories).mixed(self.weights, self.offset)

    def leading(self, rank: int) -> "Mixture":
        return Mixture(self.categories, self.weights[:, :rank], self.offset[:rank])


class Routes(NamedTuple):
    """The top of a tree. Node 0 is the root, and nodes are numbered level by level."""

    firsts: np.ndarray  # (nodes + 1,) where each node's children begin
    children: np.ndarray  # a node's number, or ~g for leaf g
    leaf_edges: np.ndarray  # (leaves + 1,) where each leaf's categories begin
    categories: np.ndarray

    @property
    def edges(self) -> np.ndarray:
        """(nodes + 1,) where each node's classifiers begin. The last child's score is always 0."""
        return self.firsts - np.arange(len(self.firsts))


class Index(NamedTuple):
    mixture: Mixture
    routes: Routes
    weights: np.ndarray  # (rank, classifiers) the nodes' log odds, from a point in the embedding
    bias: np.ndarray
    embedded: bool  # the point is computed first; otherwise the nodes look at the image itself
    strongest: bool  # only the strongest part of the codes is used for routing

    def arrays(self, prefix: str) -> Iterator[tuple[str, np.ndarray]]:
        parts = self.mixture._asdict(), self.routes._asdict()
        for name, part in zip(("mixture", "routes"), parts, strict=True):
            yield from ((f"{prefix}{name}_{key}", array) for key, array in part.items())
        yield from ((prefix + key, np.asarray(getattr(self, key))) for key in self._fields[2:])

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Index":
        mixture = Mixture(*(arrays[f"{prefix}mixture_{key}"] for key in Mixture._fields))
        routes = Routes(*(arrays[f"{prefix}routes_{key}"] for key in Routes._fields))
        weights, bias, embedded, strongest = (arrays[prefix + key] for key in cls._fields[2:])
        return cls(mixture, routes, weights, bias, bool(embedded), bool(strongest))
