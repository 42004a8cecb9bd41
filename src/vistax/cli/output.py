"""Print rows as a table or as JSON, each as soon as it is there."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

Row = Mapping[str, Any]


def print_rows(rows: Iterable[Row], as_json: bool = False) -> None:
    """There must be a row, whose keys are the columns."""
    for text in (_as_json if as_json else _as_table)(rows):
        print_text(text)


def print_text(text: str) -> None:
    sys.stdout.buffer.write(os.fsencode(text))  # a file's name need not be valid text
    sys.stdout.buffer.flush()


def _as_table(rows: Iterable[Row]) -> Iterator[str]:
    from vistax.tables import format_row

    for number, row in enumerate(rows):
        if not number:
            yield format_row(row)
        yield format_row(" > ".join(v) if isinstance(v, list) else v for v in row.values())


def _as_json(rows: Iterable[Row]) -> Iterator[str]:
    for number, row in enumerate(rows):
        yield (",\n" if number else "[") + json.dumps(row)
    yield "]\n"
