"""The rows of a JSON file: a record on each line, or one list of records."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vistax.errors import UserError
from vistax.tables.spelling import listed

EXAMPLE = '{"file_name": "a.jpg", "label": "cat"}'
FILE_NAME = re.compile(r".+\.[a-z][a-z\d]{2,3}", re.IGNORECASE)


def json_rows(path: str | Path) -> Iterator[tuple[int, list[Any]]]:
    """Each record's values, with its line or its place in the list. The keys become a header."""
    records = _numbered_records(path)
    keys = list(
        dict.fromkeys(key for _, record in records if isinstance(record, dict) for key in record)
    )
    yield 1, keys
    for line, record in records:
        if isinstance(record, dict):
            yield line, list(map(record.get, keys))
        else:
            yield line, record if isinstance(record, list) else [record]


def _numbered_records(path: str | Path) -> list[tuple[int, Any]]:
    text = Path(path).read_text(encoding="utf-8-sig")
    decoder, blanks = json.JSONDecoder(), re.compile(r"\s*")
    values: list[tuple[int, Any]] = []
    line, start, end = 1, 0, 0
    while (gap := blanks.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UserError(
                f"{path}, line {line if values else error.lineno}: this is not a whole JSON record "
                f"({error.msg}). Write one on each line, such as {EXAMPLE}, or one list of them."
            ) from None
        values.append((line, value))
    if len(values) != 1:
        return values
    document = values[0][1]
    if isinstance(document, dict) and Path(path).suffix.lower() == ".json":
        document = _records_within(document, path)
    return list(enumerate(document, 1)) if isinstance(document, list) else values


def _records_within(document: dict[str, Any], path: str | Path) -> list[Any]:
    """The records that an object wraps, or those of an object whose keys are file names."""
    if all(map(FILE_NAME.fullmatch, document)):
        return [
            {"path": name, **(value if isinstance(value, dict) else {"label": value})}
            for name, value in document.items()
        ]
    if len(lists := list(_lists_of_records(document))) == 1:
        return lists[0]
    values = list(document.values())
    if len(values) == 1 and isinstance(values[0], list):
        return values[0]
    if not any(isinstance(value, dict | list) for value in values):
        return [document]
    raise UserError(
        f"{path} is a JSON object with the keys {listed(list(document))}, in which there "
        f"{'are several lists' if lists else 'is no list'} of records. Save one list with a whole "
        f"record for each row, such as [{EXAMPLE}], or a CSV table."
    )


def _lists_of_records(document: dict[str, Any]) -> Iterator[list[Any]]:
    for value in document.values():
        if isinstance(value, dict):
            yield from _lists_of_records(value)
        elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            yield value
