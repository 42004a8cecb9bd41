"""The settings of the search and the saved model."""

from typing import Annotated

from pydantic import Field

from vistax.settings.kinds import Nullable, Positive, Section, one_of
from vistax.taxonomy.methods import METHODS


class Search(Section):
    """The search and the saved model"""

    keep: Annotated[Positive, Field(le=1)] = 0.99
    """The saved model uses the fastest search that keeps this share of flat accuracy on held-out
    training images. 1 always tries every category."""
    search_tree: Annotated[Annotated[str, one_of(METHODS)] | None, Nullable] = None
    """The method of the taxonomy that the model's answers and `--taxonomy` use.
    Unset: `given` if there is a `given_tree`, else `upgma`."""
