"""What the name of a folder suggests: a part of a split, masks, a batch, or just "images"."""

import re

# Longer words come first, so that "training" is not taken for "train" followed by "ing".
PART_WORDS = {
    "train": re.compile("train(?:ing)?"),
    "test": re.compile("test(?:ing)?"),
    "val": re.compile("e?val(?:idation|idating|idate|id|uation)?|holdout"),
}
ANY_PART_WORD = re.compile("train|test|val|holdout")
PICTURE_WORD = "(?:jpe?g|png|rgb)?(?:image|img|picture|pic|photo)s?"
# Words that describe a set of images, and say nothing about what the images show.
FILLER = re.compile(
    f"(?:{PICTURE_WORD}|(?:data|set|subset|split|file|folder|dir|sample)s?|aug|augmented|final|new"
    "|public|private|simple|full|small|clean|orig|original|raw|resized|cropped|balanced|and|v)+"
)
# What people keep beside the parts of a split.
SPARE = re.compile("all|backup|dev|extra|gallery|infer.*|old|pool|pred.*|query|unlabell?ed|unseen")
MASK_WORD = "(?:mask|seg|segmentation|segmap|gt|ground[ _-]?truth|label|annotation|trimap|matte)s?"
# Every MASK_WORD holds one of these, and looking for them is far quicker than any pattern.
MASK_HINTS = ("mask", "seg", "gt", "truth", "label", "annotation", "trimap", "matte")
# "lung masks" and "SegmentationClass" are for masks, but "with_mask" and "no mask" are not.
MASK_FOLDER = re.compile(
    f"(?!(?:with|without|no|non|not|wearing) )(?:.* )?{MASK_WORD}"
    f"(?: (?:{PICTURE_WORD}|class|object|maps?|png))?"
)
SERIAL = re.compile(r"[\da-f-]{8,}|\d+")
BATCH_WORD = re.compile(
    "(?:batch|burst|cam|camera|case|clip|day|fold|id|p|page|part|patient|plate|roll|run|s|scan"
    "|seq|sequence|series|session|shard|slide|specimen|study|sub|subject|take|trial|video|week)s?"
)
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


def words_of(name: str) -> list[str]:
    """The words in lower case, without digits: "TrainSet_2017" gives "train" and "set"."""
    return [word.casefold() for word in WORD.findall(name)]


def part_in(name: str) -> tuple[str, str] | None:
    """The part of a split that the name mentions, and what else the name says.

    "cars_train" gives ("train", "cars"), "test_set" ("test", ""), and "oval" ("val", "o"). So
    one name proves nothing: the parts of a real split agree in what else they say.
    """
    if not ANY_PART_WORD.search(name.casefold()):
        return None
    words = words_of(name)
    whole = (part for part, word in PART_WORDS.items() if any(map(word.fullmatch, words)))
    inside = (part for part, word in PART_WORDS.items() if any(map(word.search, words)))
    if not (part := next(whole, None) or next(inside, None)):
        return None
    for pattern in PART_WORDS.values():
        words = [piece for word in words for piece in pattern.split(word)]
    return part, "".join(word for word in words if not FILLER.fullmatch(word))


def has_part_word(name: str) -> bool:
    """Whether a whole word names a part, as in "test_tube" but not in "contest"."""
    words = words_of(name) if ANY_PART_WORD.search(name.casefold()) else []
    return any(part.fullmatch(word) for word in words for part in PART_WORDS.values())


def has_filler(name: str) -> bool:
    return any(map(FILLER.fullmatch, words_of(name)))


def names_spare_part(name: str) -> bool:
    """Whether the name suits a further set of images beside a split, as "extra" and "raw" do."""
    return has_part_word(name) or has_filler(name) or any(map(SPARE.fullmatch, words_of(name)))


def mentions_masks(text: str) -> bool:
    """A quick first test, which a name must pass to be a mask's."""
    return any(map(text.lower().__contains__, MASK_HINTS))


def names_masks(name: str) -> bool:
    return mentions_masks(name) and MASK_FOLDER.fullmatch(" ".join(words_of(name))) is not None


def names_pictures(name: str) -> bool:
    """Whether the name only says that pictures are inside, as "images" and "JPEGImages" do."""
    return re.fullmatch(PICTURE_WORD, name, re.IGNORECASE) is not None


def names_batch(name: str) -> bool:
    """Whether the name is a number, a date, or a numbered batch such as "patient017"."""
    words = words_of(SERIAL.sub(" ", name))
    return bool(SERIAL.search(name)) and (not words or any(map(BATCH_WORD.fullmatch, words)))
