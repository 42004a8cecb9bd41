"""Cells in a column of labels that are not one label: "no label", and lists of several."""

import re
from collections.abc import Collection, Iterable, Sequence

from vistax.errors import UserError
from vistax.tables.numerals import is_number
from vistax.tables.spelling import listed

# How programs write a missing value. Case matters: "Na" is sodium, and "na" a syllable.
MISSING = re.compile(
    r"NA|<NA>|nan|NaN|NAN|NaT|NULL|null|\\N|(?i:n/a|n\.a\.|#(n/a|na|nv|n/d|ref!|value!|name\?"
    r"|null!|num!|div/0!))"
)
NO_LABEL = "<NA>"  # the missing value that stands in for an empty list
UNLABELLED_NAME = re.compile(r"un ?labell?ed( (images|data))?|(no|not|without) ?label(s|l?ed)?")
CODE = re.compile("[A-Z]{2,3}")
QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
# As JSON, Python, NumPy and R write a list of texts, and as Label Studio wraps one.
QUOTED_LIST = re.compile(
    rf"""(?:\{{\s*["']choices["']:\s*)?(?:c\(|[\[({{])(?P<items>(?:\s*{QUOTED}\s*,?)*)\s*[\])}}]\}}?"""
)
BARE_LIST = re.compile(r"\[([^\[\]]*)\]|\{([^{}]*)\}")


class SeveralLabels(UserError):
    """A table gives one image more than one label."""

    @classmethod
    def at(cls, table: str, line: int, labels: Sequence[str]) -> "SeveralLabels":
        return cls(f"{table}, line {line}: there are several labels, {listed(labels)}. Keep one.")


def is_missing(cell: str) -> bool:
    return MISSING.fullmatch(cell) is not None


def unlabelled_names(names: Iterable[str]) -> set[str]:
    """Those of a collection's names, such as `no_label`, that say that there is no label.

    Beside `label` or `torn_label`, `no_label` describes the thing pictured, and is a category.
    """
    about_labels = {
        name: " ".join(re.split(r"[\W_]+", name.casefold())).strip()
        for name in names
        if "label" in name.casefold()
    }
    found = {name for name, words in about_labels.items() if UNLABELLED_NAME.fullmatch(words)}
    others = (about_labels[name] for name in about_labels.keys() - found)
    # "label_3" only numbers a class.
    return set() if any(re.search(r"\blabel(s|l?ed)?\b(?! \d)", w) for w in others) else found


def non_labels(labels: Iterable[str]) -> set[str]:
    """Those of a column's values that stand for "no label"."""
    values = set(labels)
    found = set(filter(is_missing, values)) | unlabelled_names(values)
    others = values - found
    # NA is a name among codes such as EU and SA, and where it is one of only two labels.
    if len(others) == 1 or (others and all(map(CODE.fullmatch, others))):
        found.discard("NA")
    return found


def labels_in_cells(cells: Collection[str]) -> dict[str, list[str]]:
    """The labels in each of a column's values. An empty list gives NO_LABEL."""
    values = set(cells) - {""}
    # One "[unsure]" among plain names is a name.
    all_bracketed = all(BARE_LIST.fullmatch(value) or is_missing(value) for value in values)
    found = {"": [""]}
    for value in values:
        if quoted := QUOTED_LIST.fullmatch(value):
            labels = [_unquoted(item) for item in re.findall(QUOTED, quoted["items"])]
        elif all_bracketed and BARE_LIST.fullmatch(value):
            labels = _bare_items(value[1:-1])
        else:
            labels = _joined_labels(value, values)
        found[value] = list(dict.fromkeys(filter(None, labels))) or [NO_LABEL]
    return found


def keywords_in_cells(cells: Collection[str]) -> dict[str, list[str]]:
    """The same for ExifTool's tags, which it joins with commas. It lists untagged files too."""
    found = labels_in_cells(cells)
    found |= {cell: cell.split(", ") for cell in found if found[cell] == [cell]}
    return found | {"": [NO_LABEL], "-": [NO_LABEL]}


def _unquoted(item: str) -> str:
    import ast

    try:  # JSON writes a character outside the basic plane as two halves
        text = str(ast.literal_eval(item)) if "\\" in item else item[1:-1]
        return text.encode("utf-16", "surrogatepass").decode("utf-16").strip()
    except (SyntaxError, ValueError):
        return item[1:-1].strip()


def _bare_items(text: str) -> list[str]:
    words = text.split()
    is_array = all(word.isdigit() for word in words)  # NumPy prints [3 7]
    return words if is_array else [item.strip() for item in text.split(",")]


def _joined_labels(value: str, values: Collection[str]) -> list[str]:
    """`cat|dog` is two labels if each also stands alone. `tench, Tinca tinca` is one."""
    parts = [part.strip() for part in re.split("[|;,]", value)]
    return parts if all(part in values for part in parts) and not is_number(value) else [value]
