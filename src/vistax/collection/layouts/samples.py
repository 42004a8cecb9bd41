"""The pictures that a table or an export lists, with their samples. No label is read."""
# ruff: noqa: PTH113

import os

from vistax.collection.layouts.camtrap import camtrap_deployments, camtrap_tables
from vistax.collection.layouts.ecotaxa import ecotaxa_tables, is_ecotaxa
from vistax.collection.layouts.locate import is_picture_name, locate
from vistax.collection.layouts.nearby_tables import nearby_tables
from vistax.errors import UserError
from vistax.tables.paths import read_paths


def samples_in_table(table: str) -> dict[str, str]:
    """The sample of each picture in a table, by path."""
    if package := camtrap_tables(table):
        return camtrap_deployments(package)
    rows = read_paths(table, is_picture_name)
    has_ids = not is_picture_name(rows[0].path)  # otherwise a row without a picture is a remark
    return {
        path: row.group
        for row, path in zip(rows, locate(table, rows), strict=True)
        if has_ids or is_picture_name(path) or os.path.isfile(path)
    }


def samples_in_export(folder: str, notes: list[str]) -> dict[str, str]:
    """By path, if the folder is an export. A faulty one still holds pictures, and gets a note."""
    try:
        if package := camtrap_tables(folder):
            return camtrap_deployments(package)
        tables = ecotaxa_tables(folder) if any(map(is_ecotaxa, nearby_tables(folder))) else []
        return {
            path: sample for table in tables for path, sample in samples_in_table(table).items()
        }
    except UserError as error:
        notes.append(f"took the samples of {folder!r} from its subfolders: {error}")
        return {}
