"""What the headings of a user's table say about its columns."""

import re

from vistax.errors import UserError, did_you_mean
from vistax.tables.cells import Row
from vistax.tables.spelling import listed

# Patterns for headings in lower case, without spaces or punctuation. The earliest wins.
HEADINGS = {
    "path": "path (file|image|img|relative|full)path sourcefile file filename "
    "(image|img)(file)?(name)? picture photo fname",
    "label": "category (category|class|label)name label class categories species target tag",
    "split": "split set subset partition role datasplit traintest usage",
    "sample": "sample(id|name)?",
}
# These will do where none of the above is there.
OTHER_HEADINGS = {
    "path": "(image|img|file|photo|isic)(id|index) id idcode name",
    "label": "(label|class|category)(id|idx|index) breed diagnosis dx y (dwc)?scientificname "
    "taxon(name)? (common|vernacular)name",
}
# Darwin Core's names of a taxon, from the most exact. The plain words have other uses too.
RANKS = (
    *("scientificname", "species", "specificepithet", "genus", "family", "order", "class"),
    *("phylum", "kingdom"),
)
PLAIN_RANKS = ("species", "family", "order", "class")
KEYWORDS = re.compile("(xmp|iptc)?(subject|keywords|tagslist|hierarchicalsubject|xpkeywords)")
PREDICT_COLUMNS = {"category", "probability", "familiarity", "answer", "kind"}


def heading_word(heading: str) -> str:
    """The heading in lower case, without spaces, punctuation or a remark in brackets."""
    return re.sub(r"\(.*\)|[\W_]", "", heading.casefold())


def headed(cells: list[str], kind: str) -> list[int]:
    """The columns whose heading names this kind, best first."""
    words = list(map(heading_word, cells))
    usual, others = (
        [i for p in patterns.split() for i, w in enumerate(words) if re.fullmatch(p + "(e?s)?", w)]
        for patterns in (HEADINGS[kind], OTHER_HEADINGS.get(kind, ""))
    )
    return usual or others[:1]


def label_columns(cells: list[str]) -> list[int]:
    """The columns that are headed as labels, best first. A model's guesses are none."""
    if holds_predictions(cells):
        cells = ["" if heading_word(cell) == "category" else cell for cell in cells]
    if not (ranks := rank_columns(cells)):
        return headed(cells, "label")
    others = ["" if i in ranks.values() else cell for i, cell in enumerate(cells)]
    usual = [i for i in headed(others, "label") if _is_usual_label(others[i])]
    # Of the ranks only the most exact is a label. `species` has no author or subspecies.
    return usual or [ranks.get("species", next(iter(ranks.values())))]


def _is_usual_label(heading: str) -> bool:
    patterns = HEADINGS["label"].split()
    return any(re.fullmatch(p + "(e?s)?", heading_word(heading)) for p in patterns)


def rank_columns(cells: list[str]) -> dict[str, int]:
    """The column of each taxonomic rank, the most exact first; none unless `class` is a rank."""
    words = [heading_word(cell).removeprefix("dwc") for cell in cells]
    ranks = {rank: words.index(rank) for rank in RANKS if rank in words}
    is_taxonomy = len(ranks) > 2 or any(rank not in PLAIN_RANKS for rank in ranks)
    return ranks if is_taxonomy and len(ranks) > 1 else {}


def keyword_columns(cells: list[str]) -> list[int]:
    """In a listing by ExifTool, the columns of the tags that photo managers write."""
    words = list(map(heading_word, cells)) if "SourceFile" in cells else []
    return [i for i, word in enumerate(words) if KEYWORDS.fullmatch(word)]


def holds_predictions(cells: list[str]) -> bool:
    """Whether this is the header that `vistax predict` prints, perhaps less a column or two."""
    found = PREDICT_COLUMNS.intersection(map(heading_word, cells))
    return "category" in found and ("familiarity" in found or {"answer", "kind"} <= found)


def named(cells: list[str], heading: str) -> list[int]:
    """The columns with this heading or, failing that, the one with this number, counted from 1."""
    heading, word = heading.strip(), heading_word(heading)
    exact = [i for i, cell in enumerate(cells) if cell == heading]
    alike = [i for i, cell in enumerate(cells) if heading_word(cell) == word != ""]
    return exact or alike or [i for i in range(len(cells)) if str(i + 1) == heading]


def chosen(table: str, header: Row, setting: str, heading: str | None) -> list[int]:
    """The columns that a setting names, which must exist."""
    line, cells = header
    if heading and not named(cells, heading):
        advice = did_you_mean(heading, cells) or (
            f" Set it to a heading in the table's header, or to a column's number, from 1 to "
            f"{len(cells)}."
        )
        raise UserError(
            f"{table}, line {line}: {setting}={heading!r} is none of {listed(cells, 8)}.{advice}"
        )
    return named(cells, heading) if heading else []
