"""A split that a table gives as yes-or-no columns, such as `is_valid` or `is_training_image`."""

import re
from collections.abc import Iterable

from vistax.errors import UserError
from vistax.tables.cells import Row
from vistax.tables.headings import heading_word

FLAG = re.compile(
    "(?:is|in|isin|for|usefor|usedfor)?"
    "(?:(?P<train>train(?:ing)?)|(?P<test>test(?:ing)?|holdout|heldout)"
    "|(?P<val>val|valid|validation|eval|evaluation))"
    "(?:set|split|data|image|img|sample|flag)?"
)
# Spreadsheets write true and false in their own language.
YES = ("1", "1.0", "true", "t", "yes", "y", "x", "wahr", "vrai", "verdadero", "vero", "waar")
NO = ("0", "0.0", "false", "f", "no", "n", "", "falsch", "faux", "falso", "onwaar")


def flag_columns(
    headings: list[str], columns: list[list[str]], among: Iterable[int]
) -> dict[int, str]:
    """The yes-or-no columns that are headed like a part of a split, each with its part."""
    flags = {}
    for i in among:
        found = FLAG.fullmatch(heading_word(headings[i]))
        if found and {cell.casefold() for cell in columns[i]} <= {*YES, *NO}:
            flags[i] = str(found.lastgroup)
    return flags


def parts_from_flags(
    table: str, header: Row, lines: list[int], columns: list[list[str]], flags: dict[int, str]
) -> list[str]:
    """Each row's part; none if all share one. An unmarked row is in the part that has no flag."""
    marks = {part: [cell.casefold() in YES for cell in columns[i]] for i, part in flags.items()}
    unmarked = next((part for part in ("train", "test") if part not in marks), "")
    parts = []
    for row, line in enumerate(lines):
        own = [part for part in marks if marks[part][row]]
        if own[1:]:
            raise UserError(
                f"{table}, line {line}: the image is marked for both {own[0]} and {own[1]}. Mark "
                "it for one or, if a column is not about the split, rename that column."
            )
        parts.append(own[0] if own else unmarked)
    if len(set(parts)) < 2:
        return []
    for i in flags:
        if heading_word(header[1][i]).endswith("valid") and 2 * sum(marks["val"]) > len(lines):
            raise UserError(
                f"{table}, line {header[0]}: {header[1][i]!r} is true of most rows, so it could "
                "mark the images to test on, or those that are usable. For the first, rename the "
                "column is_test. For the second, delete it, and the rows that are not valid."
            )
    return parts
