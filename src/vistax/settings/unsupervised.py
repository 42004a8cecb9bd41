"""The settings of the taxonomy that is learned without labels."""

from typing import Annotated, Any

from pydantic import Field

from vistax.errors import UserError
from vistax.settings.kinds import (
    Ascending,
    Count,
    Distinct,
    NotEmpty,
    Numeric,
    Section,
    Several,
    one_of,
)

MOST_DETECTIONS = 10_000_000  # of all training images together
Depth = Annotated[Count, Field(le=8)]
Weight = Annotated[float, Field(ge=1e-6, le=1000), Numeric]


class Unsupervised(Section):
    """A taxonomy without labels"""

    tax_levels: Annotated[int, Field(ge=2, le=8), Numeric] = 3
    """Levels of the tree under `results/unsupervised/`, the root included."""
    tax_topics: Annotated[int, Field(ge=2, le=200), Numeric] = 30
    """How many topics (distributions of visual words) the tree's nodes share."""
    tax_detections: Annotated[int, Field(ge=2, le=10_000), Numeric] = 500
    """The most SIFT patches taken from an image. Half are fitted, and half held out."""
    tax_images: Annotated[int, Field(ge=4, le=10_000), Numeric] = 2000
    """The most images that the tree is learned from. The others are placed in the finished tree."""
    tax_sweeps: Annotated[Count, Field(le=100_000)] = 300
    """Gibbs sweeps in each chain. A chain is one run of the sampler that learns the tree."""
    tax_starts: Annotated[
        list[Annotated[str, one_of(("greedy", "random"))]], NotEmpty, Several, Distinct
    ] = ["greedy", "random"]
    """How chains start: `greedy`, `random`, or both."""
    tax_chains: Annotated[Count, Field(le=100)] = 2
    """Chains from each kind of start, each one job."""
    tax_gamma: Weight = 0.01
    """The prior weight of a new branch. A larger value gives more nodes."""
    tax_alpha: Weight = 1.0
    """The Dirichlet prior on a node's mixture of topics. A smaller value gives more nodes."""
    tax_epsilon: Weight = 0.01
    """The Dirichlet prior on a topic's words."""
    tax_compared_levels: Annotated[list[Depth], NotEmpty, Several, Ascending] = [1, 2, 3, 4]
    """The numbers of levels in `results/unsupervised/description_length.tsv`."""

    @staticmethod
    def check_together(settings: Any) -> None:
        if settings.tax_images * settings.tax_detections > MOST_DETECTIONS:
            raise UserError(
                f"tax_images times tax_detections may be {MOST_DETECTIONS:,} at most: lower one."
            )
