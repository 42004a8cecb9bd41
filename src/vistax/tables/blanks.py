"""The cells of a list of images in which only blanks stand between the columns."""

import csv
import re
from collections.abc import Callable, Container
from itertools import pairwise

from vistax.errors import UserError
from vistax.tables.cells import Row, read_lines

WIDE_GAP = re.compile(r"\s{2,}|\t")
NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
QUOTED_CELL = re.compile(r'^"[^"]*" | "[^"]*"$')


def split_at_blanks(
    table: str, rows: list[Row], is_picture: Callable[[str], bool], parts: Container[str]
) -> list[Row]:
    """The rows as they are, unless the table has no separator. `parts` are words such as "test"."""
    usual = rows[len(rows) // 2][1]
    name_first = any(map(is_picture, usual[0].split())) and not any(map(is_picture, usual))
    if not name_first and 2 * sum(len(cells) > 1 for _, cells in rows) > len(rows):
        return rows
    lines = read_lines(table)
    if 2 * sum(bool(QUOTED_CELL.search(text)) for text in lines.values()) > len(lines):  # as by R
        return [
            (line, next(csv.reader([text], delimiter=" ", skipinitialspace=True)))
            for line, text in lines.items()
        ]
    halves = {line: _name_and_rest(text, is_picture) for line, text in lines.items()}
    body = [line for line, (name, rest) in halves.items() if rest and is_picture(name)]
    body = body or [line for line, (_, rest) in halves.items() if rest]
    if not body:
        return rows
    above = [text for line, text in lines.items() if line < body[0]] or [lines[body[0]]]
    has_header = len(body) > 1 and not any(map(is_picture, above[-1].split()))
    if has_header and lines[body[0]] == above[-1]:  # the names are ids, which have digits
        has_header = not re.search(r"\d", halves[body[0]][0])
        body = body[has_header:]
    headings = len(above[-1].split()) - 1 if has_header else 0
    rests = _columns([halves[line][1] for line in body], headings, parts)
    if 4 * len(unclear := [k for k, rest in enumerate(rests) if _has_gap(rest)]) > len(body) > 3:
        raise UserError(
            f"{table}, line {body[unclear[0]]}: blanks line up the columns, but not alike in every "
            "row. Put a comma or a tab between the columns."
        )
    cells = {
        line: [*WIDE_GAP.split(halves[line][0]), *(" ".join(cell.split()) for cell in rest)]
        for line, rest in zip(body, rests, strict=True)
    }
    for line in lines.keys() - cells.keys():  # titles, the header, and names with no label
        readings = WIDE_GAP.split(lines[line]), lines[line].split()
        fitting = (words for words in readings if len(words) == len(cells[body[0]]))
        cells[line] = next(fitting, list(filter(None, halves[line])))
    return sorted(cells.items())


def _name_and_rest(text: str, is_picture: Callable[[str], bool]) -> tuple[str, str]:
    """Both may hold blanks, so the cut comes after the extension, or else after the first word."""
    words = list(re.finditer(r"\S+", text))
    cut = next((word for word in words[:-1] if is_picture(word[0])), words[0]).end()
    return text[:cut], text[cut:].strip()


def _has_gap(cells: list[str]) -> bool:
    return any(map(WIDE_GAP.search, cells))


def _columns(texts: list[str], headings: int, parts: Container[str]) -> list[list[str]]:
    """The cells of what follows each name. A label of several words stays one cell."""
    words = [text.split() for text in texts]
    phrases = list(map(WIDE_GAP.split, texts))
    if len(phrases[0]) > 1 and len(set(map(len, phrases))) == 1:
        return phrases
    if all(len(row) == headings for row in words):
        return words
    # The widest cell may leave just one blank, but the next column starts in its usual place.
    starts = {gap.end() for text in set(texts) for gap in WIDE_GAP.finditer(text)}
    cuts = sorted(k for k in starts if all(not text[k - 1 : k].strip() for text in texts))
    if cuts:
        return [[text[a:b].strip() for a, b in pairwise([0, *cuts, None])] for text in texts]
    if headings != 1 and all(len(row) > 1 for row in words):
        for end in (0, -1):  # a number or a part of the split, at the same end of every row
            ends = {row[end] for row in words}
            others = [" ".join(row[:-1] if end else row[1:]) for row in words]
            is_split = all(word.casefold() in parts for word in ends)
            # In "grade 1" and "grade 2" the number belongs to the label.
            is_named_number = len(set(others)) == 1 and not NUMBER.fullmatch(others[0])
            if is_split or (all(map(NUMBER.fullmatch, ends)) and not is_named_number):
                inner = _columns(others, headings - 1, parts)
                return [
                    [*cells, row[-1]] if end else [row[0], *cells]
                    for row, cells in zip(words, inner, strict=True)
                ]
    return [[text] for text in texts]
