"""The images that a user's table names, and their samples, whatever labels it has or lacks."""

from collections.abc import Callable
from itertools import chain, islice

from vistax.errors import UserError
from vistax.tables.blanks import split_at_blanks
from vistax.tables.cells import stream_rows
from vistax.tables.headings import headed
from vistax.tables.label_cells import is_missing
from vistax.tables.labels import TITLE_ROWS, LabelRow


def read_paths(table: str, is_picture: Callable[[str], bool]) -> list[LabelRow]:
    """A row for each image, with no label. Its `group` is its sample, if a column gives one."""
    rows = stream_rows(table)  # an export may have hundreds of columns, of which two are kept
    top = list(islice(rows, TITLE_ROWS))
    if top and not any(is_picture(cell) for _, cells in top for cell in cells):
        top = split_at_blanks(table, [*top, *rows], is_picture, ())
    first = next((n for n, (_, cells) in enumerate(top) if any(map(is_picture, cells))), None)
    headers = [n for n, (_, cells) in enumerate(top[:first]) if headed(cells, "path")]
    if first is None and not headers:
        raise UserError(f"{table} names no images: give it a column of their files, headed path.")
    start = headers[-1] + 1 if headers else first or 0
    header = top[start - 1][1] if start else []
    columns, samples = headed(header, "path"), headed(header, "sample")
    if first is not None:  # of "id" and "file", the one that holds file names
        holding = [i for i, cell in enumerate(top[first][1]) if is_picture(cell)]
        columns, start = [i for i in columns if i in holding] or holding, first
    found = []
    for line, cells in chain(top[start:], rows):
        path, sample = ("".join(cells[i[0] : i[0] + 1]) if i else "" for i in (columns, samples))
        if path and cells != header:
            found.append(LabelRow(line, path, "", "", "" if is_missing(sample) else sample))
    if not found:
        raise UserError(f"{table} lists no images: add a row with a path for each.")
    return found
