"""Turn a user's file into rows of text cells, or say what the file is if it is no table."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vistax.errors import UserError
from vistax.tables.delimited import delimited_rows
from vistax.tables.json_records import json_rows
from vistax.tables.tsv import unescaped
from vistax.tables.workbooks import workbook_rows

READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), workbook_rows),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), json_rows),
}
OTHER_FORMATS = (".parquet", ".feather", ".arrow", ".pkl", ".pt", ".npy", ".npz", ".mat", ".h5")
LFS_POINTER = rb"version https?://(git-lfs|hawser)\.github\.com/spec/"  # how one begins
# How files that are mistaken for tables begin, whatever their names, and what to tell the user.
OTHER_BEGINNINGS = {
    LFS_POINTER: "is a Git LFS pointer, and the table itself was never downloaded: "
    "run `git lfs pull` in its repository.",
    rb"PAR1[\0-\x1f]": "is a Parquet file, which is not read as a table: save it as CSV, as with "
    "pandas.read_parquet(FILE).to_csv('table.csv').",
    rb"\x1f\x8b": "is compressed with gzip: unpack it, and give the table that is inside.",
    rb"======== .+\n.+ : |ExifTool Version Number +: ": "is ExifTool's listing for people to read, "
    "which is no table: run exiftool again with -csv.",
    rb"(?i)\s*<(!doctype html|html|\?xml)": "is a web page or XML, which is not read as a table: "
    "download or export the table as CSV.",
}
NOT_TEXT = "is not UTF-8 text: open it in a spreadsheet and save it as CSV UTF-8."

Row = tuple[int, list[str]]  # the line's number, and its cells


def read_rows(path: str | Path) -> list[Row]:
    """Every row that is not blank, without spaces around cells or empty columns on either side."""
    return trimmed(stream_rows(path), path)


def stream_rows(path: str | Path) -> Iterator[Row]:
    """The rows that are not blank. A text file is read only as far as rows are asked for."""
    reader = READERS.get(Path(path).suffix.lower(), delimited_rows)
    try:
        _refuse_other_formats(path, is_text=reader is not workbook_rows)
        for line, values in reader(path):
            texts = values if reader is delimited_rows else map(_text, values)
            if any(cells := [unescaped(text).strip() for text in texts]):
                yield line, cells
    except UnicodeDecodeError:
        raise UserError(f"{path} {NOT_TEXT}") from None
    except OSError as error:
        raise UserError(
            f"Cannot read {path} ({error.strerror or error}): check the path."
        ) from None


def trimmed(rows: Iterable[Row], path: str | Path) -> list[Row]:
    """The rows without the columns to their left and right that are empty throughout."""
    if not (rows := list(rows)):
        raise UserError(f"{path} is empty: fill in the table and save it again.")
    columns = range(max(len(cells) for _, cells in rows))
    filled = [i for i in columns if any(i < len(cells) and cells[i] for _, cells in rows)]
    for _, cells in rows:
        del cells[filled[-1] + 1 :], cells[: filled[0]]
    return rows


def read_lines(path: str | Path) -> dict[int, str]:
    """Whole lines by number, for plain lists, which do not quote commas. None of a workbook."""
    if Path(path).suffix.lower() in READERS:
        return {}
    lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    return {number: unescaped(text.strip()) for number, text in enumerate(lines, 1) if text.strip()}


def _refuse_other_formats(path: str | Path, is_text: bool) -> None:
    with Path(path).open("rb") as file:
        beginning = file.read(1024)
    for pattern, cause in OTHER_BEGINNINGS.items():
        if re.match(pattern, beginning):
            raise UserError(f"{path} {cause}")
    if (suffix := Path(path).suffix.lower()) in OTHER_FORMATS:
        raise UserError(f"{path} is a {suffix} file, which is not read as a table: save it as CSV.")
    if is_text and b"\0" in beginning:
        raise UserError(f"{path} {NOT_TEXT}")


def _text(value: Any) -> str:
    if isinstance(value, list) and len(value) < 2:
        return "".join(map(_text, value))
    if isinstance(value, float):  # a workbook holds the label 3 as 3.0
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
