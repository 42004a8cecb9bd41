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
MASK = "a segmentation mask"  # how the reason of a mask begins
UNLABELLED = "has no label"  # and that of a sound image whose category nobody has given


class Entry(NamedTuple):
    path: str
    category: str  # empty for what lies outside every category, which is reported as skipped
    role: str  # "train" or "test" where the collection comes with a split, and otherwise empty
    group: str = ""  # a patient, specimen or burst, whose images stay on one side of every split
    reason: str = ""  # why the file is left out, such as being a mask; its category is then empty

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
