"""One file of a collection, and the words by which people name the parts of a split."""

from typing import Literal, NamedTuple

# Which folders of a nested collection are its categories.
Level = Literal["top", "deepest"]

PARTS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
}
MASK = "a segmentation mask"  # how the reason of a mask begins


class Entry(NamedTuple):
    path: str
    category: str  # empty for what lies outside every category, which is reported as skipped
    role: str  # "train" or "test" where the collection comes with a split, and otherwise empty
    group: str = ""  # a patient, specimen or burst, whose images stay on one side of every split
    reason: str = ""  # why the file is left out, such as being a mask; its category is then empty
