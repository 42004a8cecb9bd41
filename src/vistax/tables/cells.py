"""Turn a user's file into rows of text cells. A library reads each format."""

import csv
import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from pathlib import Path
from typing import Any

from vistax.errors import UserError
from vistax.tables.tsv import unescaped

log = logging.getLogger(__name__)
SEPARATORS = ["\t", ";", "|", ","]
# The separator is told from the header and two rows. In a longer sample, the commas of labels
# such as "tench, Tinca tinca" would outvote the header.
SAMPLE_LINES, SAMPLE_CHARACTERS = 3, 8_000
OTHER_FORMATS = (".parquet", ".feather", ".arrow", ".pkl", ".pt", ".npy", ".npz", ".mat", ".h5")

Row = tuple[int, list[str]]  # the line's number, and its cells


def read_rows(path: str | Path) -> list[Row]:
    """Every row that is not blank, without spaces around cells or empty columns on either side."""
    return trimmed(stream_rows(path), path)


def stream_rows(path: str | Path) -> Iterator[Row]:
    """The rows that are not blank. A text file is read only as far as rows are asked for."""
    suffix = Path(path).suffix.lower()
    if suffix in OTHER_FORMATS:
        raise UserError(f"{path} is a {suffix} file, which is not read as a table: save it as CSV.")
    try:
        for line, cells in READERS.get(suffix, _text_rows)(path):
            cells = [unescaped(cell).strip() for cell in cells]
            if any(cells) and not (line == 1 and cells[0].lower() == "sep="):  # Excel's hint
                yield line, cells
    except UnicodeDecodeError:
        raise _not_text(path) from None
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


def _not_text(path: str | Path) -> UserError:
    return UserError(
        f"{path} is not UTF-8 text: open it in a spreadsheet and save it as CSV UTF-8."
    )


def _text_rows(path: str | Path) -> Iterator[Row]:
    from clevercsv import Sniffer

    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        if "\0" in (sample := file.read(SAMPLE_CHARACTERS)):
            raise _not_text(path)
        divided = [text for text in sample.splitlines() if set(text) & set(SEPARATORS)]
        choices = ["\t"] if Path(path).suffix.lower() == ".tsv" and "\t" in sample else SEPARATORS
        dialect = Sniffer().sniff("\n".join(divided[:SAMPLE_LINES]) or sample, choices)
        separator = (dialect and dialect.delimiter) or ","
        file.seek(0)
        lines, same_lines = tee(file)
        reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
        try:
            for cells in reader:
                source = list(islice(same_lines, reader.line_num + 1 - line))
                # A stray quote swallows the lines below it, which only the strict reader refuses.
                if len(source) > 1 or "".join(cells[-1:]).endswith(("\n", "\r")):
                    list(csv.reader(source, reader.dialect, strict=True))
                yield line, cells
                line += len(source)
        except csv.Error:
            raise UserError(
                f"{path}, line {line}: a quote is not closed at the end of its cell. "
                'Close it, or quote the whole cell and write each quote inside it twice ("").'
            ) from None


def _workbook_rows(path: str | Path) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError as error:
        raise UserError(f"{path} is no readable workbook ({error}): save it again.") from None
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)  # not a sheet of notes
    if sum(sheet.height > 0 for sheet in sheets) > 1:
        log.warning("%s: reading only the largest sheet, %r", path, sheet.name)
    return enumerate(([*map(_text, row)] for row in sheet.to_python(skip_empty_area=False)), 1)


def _json_rows(path: str | Path) -> Iterator[Row]:
    """A record on each line, or one list of records. The keys of objects become a header."""
    text, line, records = Path(path).read_text(encoding="utf-8-sig"), 1, []
    try:
        if re.match(r"\s*\[\s*[\[{]", text):
            records = list(enumerate(json.loads(text), 1))
        else:
            for line, record in enumerate(text.split("\n"), 1):
                records += [(line, json.loads(record))] if record.strip() else []
    except json.JSONDecodeError as error:
        raise UserError(
            f"{path}, line {line + error.lineno - 1}: this is not a whole JSON record ({error.msg})"
            '. Write one on each line, such as {"file_name": "a.jpg", "label": "cat"}.'
        ) from None
    keys = list(
        dict.fromkeys(k for _, record in records if isinstance(record, dict) for k in record)
    )
    yield 1, keys
    for line, record in records:
        values = map(record.get, keys) if isinstance(record, dict) else record
        yield line, list(map(_text, values if isinstance(record, dict | list) else [record]))


def _text(value: Any) -> str:
    if isinstance(value, list) and len(value) < 2:
        return "".join(map(_text, value))
    if isinstance(value, float):  # a workbook holds the label 3 as 3.0
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


READERS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), _workbook_rows),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _json_rows),
}
