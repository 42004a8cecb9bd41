"""The rows of a workbook's main sheet, as a spreadsheet shows them."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree
from zipfile import ZipFile

from vistax.errors import UserError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

log = logging.getLogger(__name__)
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

Merge = tuple[int, int, int]  # a merged cell's first column, first row and last row, from 0


def workbook_rows(path: str | Path) -> Iterator[tuple[int, list[Any]]]:
    """The values in each row of the visible sheet that has the most filled cells."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [
                book.get_sheet_by_name(about.name, load_merged_cells=not _is_ods(path))
                for about in book.sheets_metadata
                if (about.typ, about.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            ]
    except CalamineError as error:
        advice = "open it in a spreadsheet, and save it again without a password"
        if "Cell limit" in str(error):
            advice = "a sheet has cells very far apart, so hide that sheet or delete the far cells"
        raise UserError(f"{path} is no readable workbook ({error}): {advice}.") from None
    if not (sheets := [sheet for sheet in sheets if sheet.height]):
        raise UserError(
            f"{path} is empty, or its table is on a hidden sheet: fill in or unhide it."
        )
    sheet = _fullest(sheets, path)
    rows = dict(_filled_rows(sheet))
    left = sheet.start[1] if sheet.start else 0
    # A merged cell speaks for every row that it covers. Across columns it is a title, said once.
    for column, first, last in _merges(sheet, path):
        if first in rows and 0 <= column - left < sheet.width:
            for row in filter(rows.__contains__, range(first + 1, last + 1)):
                rows[row][column - left] = rows[first][column - left]
    return ((row + 1, values) for row, values in rows.items())


def _filled_rows(sheet: "CalamineSheet") -> Iterator[tuple[int, list[Any]]]:
    return (row for row in enumerate(sheet.iter_rows()) if row[1].count("") < len(row[1]))


def _fullest(sheets: list["CalamineSheet"], path: str | Path) -> "CalamineSheet":
    if len(sheets) == 1:
        return sheets[0]
    filled = {
        sheet.name: sum(len(values) - values.count("") for _, values in _filled_rows(sheet))
        for sheet in sheets
    }
    best, second, *_ = sorted(sheets, key=lambda sheet: -filled[sheet.name])
    if filled[best.name] == filled[second.name] and best.to_python() != second.to_python():
        raise UserError(
            f"{path}: the table could be on the sheet {best.name!r} or on {second.name!r}. "
            "Hide or delete the one that is not meant."
        )
    log.warning(
        "%s: reading only the fullest sheet, %r. To read another, hide this one.", path, best.name
    )
    return best


def _is_ods(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".ods"


def _merges(sheet: "CalamineSheet", path: str | Path) -> Iterator[Merge]:
    if _is_ods(path):  # calamine does not list the merged cells of these
        return _ods_merges(path, sheet.name)
    return ((start[1], start[0], end[0]) for start, end in sheet.merged_cell_ranges or ())


def _ods_merges(path: str | Path, name: str) -> Iterator[Merge]:
    with ZipFile(path) as archive:
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return
    tables = ElementTree.fromstring(content).iter(f"{ODS}table")
    row = 0
    for cells in next(t for t in tables if t.get(f"{ODS}name") == name).iter(f"{ODS}table-row"):
        column = 0
        for cell in cells:
            if (height := int(cell.get(f"{ODS}number-rows-spanned", 1))) > 1:
                yield column, row, row + height - 1
            column += int(cell.get(f"{ODS}number-columns-repeated", 1))
        row += int(cells.get(f"{ODS}number-rows-repeated", 1))
