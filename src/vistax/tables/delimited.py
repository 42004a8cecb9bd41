"""The rows of a text table: which separator and which quotes it uses, and where its cells end."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING

from vistax.errors import UserError

if TYPE_CHECKING:
    from _csv import Dialect

SEPARATORS = "\t;|,"  # the least likely within a cell comes first
SAMPLE_CHARACTERS = 8_000
# CleverCSV sees only the header and two rows. In a longer sample, the commas of labels such as
# "tench, Tinca tinca" would outvote the header.
SNIFFED_LINES = 3
PICTURE_SUFFIX = r"\.(?:jpe?g|png|tiff?|bmp|gif|webp)"
BESIDE_PICTURE = re.compile(
    rf"{PICTURE_SUFFIX} *([{SEPARATORS}])|([{SEPARATORS}])[^{SEPARATORS}]*{PICTURE_SUFFIX}\s*$",
    re.IGNORECASE,
)
EXCEL_HINT = re.compile(r'"?sep=(.)"?[\s;,]*', re.IGNORECASE)
LONGEST_CELL = 2**31 - 1  # a cell may hold a whole mask, far past the csv module's usual limit


def delimited_rows(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it starts."""
    csv.field_size_limit(LONGEST_CELL)
    is_tsv = Path(path).suffix.lower() == ".tsv"
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        sample = file.readlines(SAMPLE_CHARACTERS) + list(islice(file, SNIFFED_LINES))
        lines = chain(sample, file)
        if hint := EXCEL_HINT.fullmatch(sample[0] if sample else ""):
            separator = hint[1]
            next(lines)
        else:
            separator = "\t" if is_tsv and "\t" in "".join(sample) else _separator(sample)
        # vistax writes a category named 'Peace' as it is, so a .tsv is judged by its header.
        quote = _quote(sample[:1] if is_tsv else sample, separator)
        yield from _rows(path, lines, 2 if hint else 1, separator, quote)


def _separator(sample: list[str]) -> str:
    """The mark that ends the pictures' names, or else the one that divides the most lines."""
    unquoted = [re.sub(r'"[^"]*"', "x", line) for line in sample]
    divided = {mark: sum(mark in line for line in unquoted) for mark in SEPARATORS}
    most = max(divided.values())
    choices = [mark for mark in SEPARATORS if divided[mark] == most > 0]
    found = list(map(BESIDE_PICTURE.search, unquoted))
    for mark, count in Counter(match[1] or match[2] for match in found if match).most_common(1):
        first = next(k for k, match in enumerate(found) if match)
        in_header = set(unquoted[first - 1] if first else "") & set(SEPARATORS)
        if 2 * count > most and (mark in in_header or not in_header):
            return mark
    # A mark that always has a blank after it is punctuation, if there is another.
    choices = [m for m in choices if re.search(rf"[{m}][^ \t]", "".join(unquoted))] or choices
    if len(choices) < 2 or choices[0] == "\t":
        return choices[0] if choices else ","
    from clevercsv import Sniffer

    top = [line.rstrip("\r\n") for line in sample if set(line) & set(choices)][:SNIFFED_LINES]
    dialect = Sniffer().sniff("\n".join(top), choices)  # None on a tie
    return (dialect and dialect.delimiter) or choices[0]


def _quote(sample: list[str], separator: str) -> str:
    """The double quote, unless the cells that begin with a quote are all in single ones."""
    start, end = rf"(?:^|[{separator}]) *", rf" *(?=[{separator}]|\r?$)"
    text, closed = re.subn(rf"{start}'(?:[^'\n]|'')*'{end}", "", "".join(sample), flags=re.M)
    return "'" if closed and not re.search(rf"{start}['\"]", text, re.M) else '"'


def _rows(
    path: str | Path, source: Iterable[str], line: int, separator: str, quote: str
) -> Iterator[tuple[int, list[str]]]:
    (lines,) = tee(source, 1)  # a copy of this looks ahead, to where a quoted cell ends
    dialect = csv.reader([], delimiter=separator, quotechar=quote, skipinitialspace=True).dialect
    width = 0  # of the row above
    for text in lines:
        below: list[str] = []
        if quote not in text:
            cells = text.rstrip("\r\n").split(separator)
        else:
            reader = csv.reader(chain([text], copy(lines)), dialect, strict=True)
            try:
                cells = next(reader)
                below = list(islice(copy(lines), reader.line_num - 1))
                is_stray = _swallows_cells([text, *below], cells, separator, width)
            except csv.Error:
                is_stray = True
            if is_stray:
                cells, below = _cells_of_one_line(text, dialect, f"{path}, line {line}"), []
        yield line, cells
        width = len(cells) if any(cells) else width
        line += 1 + len(list(islice(lines, len(below))))


def _swallows_cells(lines: list[str], cells: list[str], separator: str, width: int) -> bool:
    """Whether two unrelated quotes, as in "blurry and 12", have passed for the ends of one cell."""
    if len(lines) == 1:
        return separator == "\t" and len(cells) < width == lines[0].count("\t") + 1
    if not any(separator in cell and re.search("[\r\n]", cell) for cell in cells):
        return False
    filled = [line for line in lines if line.strip()]
    if separator == "\t":
        return all("\t" in line for line in filled)
    # The commas of a note that really has several lines are followed by blanks.
    return all(len(re.findall(rf"[{separator}](?! )", line)) + 1 == width for line in filled)


def _cells_of_one_line(text: str, dialect: "Dialect", where: str) -> list[str]:
    """The cells of a line whose quotes do not follow the rules of CSV."""
    reader = csv.reader([text.rstrip("\r\n") + "\n"], dialect)
    separator, quote = reader.dialect.delimiter, str(reader.dialect.quotechar)
    # Many programs write tab-separated text without quoting, and an apostrophe is common in text.
    if separator == "\t" or quote == "'":
        quoted = re.compile(f" *{quote}((?:[^{quote}]|{quote * 2})*){quote} *")
        parts = text.rstrip("\r\n").split(separator)
        return [
            found[1].replace(quote * 2, quote) if (found := quoted.fullmatch(part)) else part
            for part in parts
        ]
    if not (cells := next(reader))[-1].endswith("\n"):
        return cells
    raise UserError(
        f"{where}: a quote is not closed at the end of its cell. Close it on this same line, "
        'or quote the whole cell and write each quote inside it twice ("").'
    )
