"""The TSV files that vistax writes, in which any text survives the round trip."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

SIGN = r"[-+=@\uff0d\uff0b\uff1d\uff20]"  # spreadsheets in East Asia also take the full-width ones
# Text that a spreadsheet would run: it starts with a sign, and is neither a number nor signs alone.
# Apostrophes in front count too, so that taking one off always gives the original text back.
FORMULA = re.compile(
    rf"'*\s*(?={SIGN})(?!{SIGN}+\Z|[-+](\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?%?\Z)", re.ASCII
)
NOT_PLAIN = re.compile(rf"[\n\r\"]|\t(?:{SIGN}|[' \f\v])")  # in a row that starts with a tab


def format_row(cells: Iterable[Any]) -> str:
    """One line of TSV, quoted as spreadsheets and pandas expect, in which no cell is a formula."""
    cells = ["" if cell is None else cell for cell in cells]
    line = "\t" + "\t".join(map(str, cells))
    if line.count("\t") == len(cells) and not NOT_PLAIN.search(line):  # as nearly every row is
        return line[1:] + "\n"
    texts = ["'" + c if isinstance(c, str) and FORMULA.match(c) else str(c) for c in cells]
    # The csv module leaves a lone carriage return unquoted before Python 3.13.
    quoted = [
        '"' + text.replace('"', '""') + '"' if any(c in text for c in '\t\n\r"') else text
        for text in texts
    ]
    return "\t".join(quoted) + "\n"


def unescaped(cell: str) -> str:
    """The text without the apostrophe that `format_row` puts before a formula."""
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def write_table(
    path: str | Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str] | None = None
) -> None:
    """Write the rows' `columns`: by default, the keys of the first row."""
    if columns is None:
        rows = list(rows)
        columns = list(rows[0])
    # File names need not be valid UTF-8; surrogateescape writes their bytes back as they were.
    with Path(path).open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        file.write(format_row(columns))
        file.writelines(format_row(map(row.__getitem__, columns)) for row in rows)


def read_table(path: str | Path) -> list[dict[str, str]]:
    """The rows of a table that `write_table` wrote, every cell as text."""
    with Path(path).open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        lines = filter(None, csv.reader(file, delimiter="\t"))
        rows = (map(unescaped, cells) if "'" in "".join(cells) else cells for cells in lines)
        columns = list(next(rows, ()))
        return [dict(zip_longest(columns, cells, fillvalue="")) for cells in rows]


def read_frame(path: str | Path, text: Sequence[str] = ()) -> "pd.DataFrame":
    """The table as a data frame: the `text` columns as they are, all others as numbers, but for
    the value `all` of `ntrain`."""
    import pandas as pd  # a third of a second, which most jobs do not need

    frame = pd.DataFrame(read_table(path), dtype=object)
    for column in frame.columns.difference(text):
        if column == "ntrain" and (frame[column] == "all").any():
            frame[column] = [size if size == "all" else int(size) for size in frame[column]]
        else:
            frame[column] = pd.to_numeric(frame[column].replace("nan", ""))
    return frame


def stack_tables(paths: Sequence[str], path: str | Path) -> None:
    """Write tables that have the same columns as one."""
    with Path(path).open("wb") as stacked:
        for number, part in enumerate(paths):
            header, _, body = Path(part).read_bytes().partition(b"\n")
            stacked.write(body if number else header + b"\n" + body)
