"""The demo's categories, and the hierarchy that is planted in them."""

from itertools import product

# From the top split, which is unmistakable, down to the subtlest.
LEVELS = (
    ("round", "square"),
    ("ringed", "spoked"),
    ("wide", "tall"),
    ("north", "east", "south", "west"),
)
CATEGORIES = tuple(" ".join(traits) for traits in product(*LEVELS))
IMAGES_PER_CATEGORY = 40


def planted_path(name: str) -> tuple[str, ...]:
    """The branch that the category takes at each level, from the root to its leaf."""
    return tuple(name.split())
