"""What a labelling session shows a person, and what the person answers."""

from typing import NamedTuple

CHECK, IMPROVE = "check", "improve"  # label a whole sample; or teach the model with few labels
GRID, MIXED, GROUP = "grid", "mixed", "group"
Guess = tuple[str, float]  # a category, and its probability


class Verdict(NamedTuple):
    """A person saw an image, and says that it is of this category, or that it is not."""

    image: int
    category: str  # confirming an empty one means that nobody could tell
    is_right: bool = True
    way: str = CHECK


class Screen(NamedTuple):
    """A `grid` proposes one category. A `mixed` screen has several runs of images, each proposed
    as its first guess. A `group` is like images to be named, beside the nearest known category."""

    kind: str
    category: str | None
    images: list[int]  # in each run, the most typical first
    guesses: list[list[Guess]]  # for each image, the likeliest first
    stands_out: bool = False  # for a possible new kind: more than a known category would give


class Progress(NamedTuple):
    images: int
    checked: int
    expected: float | None  # the share of the others whose proposal is expected to be right
