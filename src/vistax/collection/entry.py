"""One file of a collection, and the words by which people name the parts of a split."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

# Which folders of a nested collection are its categories.
Level = Literal["top", "deepest"]

PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
}
# The role of a new image that a person has labelled. It was not drawn at random, so it is learned
# from, and counts neither in an accuracy nor in the collection's mix.
CONFIRMED = "confirmed"
MASK = "a segmentation mask"  # how the reason of a mask begins
UNLABELLED = "has no label"  # and that of a sound image whose category nobody has given
OUTSIDE = "not in any category"  # and that of any other file that is listed and not used
UNUSED = f"{OUTSIDE}, or in a part of the given split that is not used"


class Entry(NamedTuple):
    path: str
    category: str = ""  # empty where it has no label, or is left out
    role: str = ""  # "train" or "test" where the collection comes with a split; or CONFIRMED
    group: str = ""  # a patient, specimen or burst, whose images stay on one side of every split
    reason: str = ""  # why it is left out, such as being a mask; empty for a file that is used

    @classmethod
    def without_label(cls, path: str, why: str, role: str = "", group: str = "") -> "Entry":
        return cls(path, "", role, group, f"{UNLABELLED}: {why}")

    @property
    def is_unlabelled(self) -> bool:
        """Whether it lacks only a label. Unlike a mask, it serves wherever none is needed."""
        return self.reason.startswith(UNLABELLED)


class Origin(NamedTuple):
    """Where a collection's labels came from, in words for the user."""

    labels: str  # such as "the column 'species' of labels.csv"
    split: str = ""  # likewise; empty if the collection gives none
    groups: str = ""  # what is kept on one side of a split, such as "the images of one event"
    notes: Sequence[str] = ()  # whole sentences
    non_labels: Sequence[str] = ()  # names such as NA that were taken to mean "no label"
    by_folders: bool = False  # whether the folders' names are the labels


class Listing(NamedTuple):
    entries: list[Entry]
    origin: Origin
