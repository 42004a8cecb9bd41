"""The two kinds of index, as the arrays that a model's file holds."""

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


class Shortlist(NamedTuple):
    """Every category's log odds, from an image's point in the label embedding."""

    mixture_categories: np.ndarray  # the three fields of the `Mixture` that gives the point
    mixture_weights: np.ndarray
    mixture_offset: np.ndarray
    weights: np.ndarray  # (rank, categories)
    bias: np.ndarray
    strongest: np.ndarray  # whether the point comes from only the strongest part of the codes

    @property
    def mixture(self) -> Mixture:
        return Mixture(*self[:3])


class InvertedFile(NamedTuple):
    """Each category's mean along a few axes, and the cell of similar categories that it is in."""

    axes: np.ndarray  # (the flat model's axes, rank)
    offset: np.ndarray  # (rank,) which is added to an image's point along them
    means: np.ndarray  # (categories, rank) float16
    cells: np.ndarray  # (categories,)


Index = Shortlist | InvertedFile


def index_arrays(index: Index, prefix: str) -> Iterator[tuple[str, np.ndarray]]:
    return ((prefix + name, array) for name, array in index._asdict().items())


def index_from(arrays: Mapping[str, np.ndarray], prefix: str) -> Index:
    kind = InvertedFile if f"{prefix}cells" in arrays else Shortlist
    return kind(*(arrays[prefix + name] for name in kind._fields))
