"""A user's own vectors: an `.npy` matrix, or an `.npz` that may also hold names and labels."""

import json
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vistax.errors import UserError

# The names that a member of an .npz may have, in any case. vistax writes the first.
MEMBERS = {
    "vectors": ("vectors", "embeddings", "features", "x", "data", "arr_0"),
    "labels": ("labels", "label", "y", "categories", "category", "targets", "target", "arr_1"),
    "names": ("names", "paths", "path", "filenames", "files", "ids"),
    "split": ("split", "splits"),
    "match": ("match",),
}
TORCH_SUFFIXES = (".pt", ".pth", ".safetensors")
VALUES_AT_ONCE = 2**22
Parts = Sequence[tuple[str, int | None]]  # each run of columns: its match, and where it ends


class VectorFile(NamedTuple):
    path: str
    columns: Mapping[str, list[str]]  # of labels, names and split, those that it has
    parts: Parts | None  # where vistax wrote it

    def vectors(self) -> np.ndarray:
        """(rows, length), of the type in which they were saved."""
        found = read_arrays(self.path, ["vectors"]).get("vectors")
        if found is None:
            raise UserError(f"{self.path} has no array named vectors: save them under that name.")
        # A network's last pooling leaves axes of length 1: (n, 1, 1, d) or (n, d, 1, 1).
        if found.ndim > 2 and found.size == len(found) * max(found.shape[1:]):
            found = found.reshape(len(found), max(found.shape[1:]))
        if found.ndim != 2 or not found.size or found.dtype.kind not in "biuf":
            raise UserError(
                f"{self.path} holds an array of {found.dtype} with shape {found.shape}: save a "
                "matrix of numbers, with one row for each image."
                + " Average or flatten the other axes first."
                * (found.ndim > 2)
            )
        return found


def open_vectors(path: str | Path) -> VectorFile:
    path = str(path)
    arrays = read_arrays(path, ["labels", "names", "split", "match"])
    record = arrays.pop("match", None)
    columns = {kind: as_text(path, kind, array) for kind, array in arrays.items()}
    try:
        parts = None if record is None else [(a, b) for a, b in json.loads(str(record))]
    except (ValueError, TypeError):
        raise UserError(
            f"{path} has an array named match, which vistax keeps: rename it."
        ) from None
    return VectorFile(path, columns, parts)


def read_arrays(path: str, kinds: Sequence[str]) -> dict[str, np.ndarray]:
    """Those of the kinds that the file has. An `.npy` counts as vectors."""
    if Path(path).suffix.lower() in TORCH_SUFFIXES:
        raise UserError(
            f"{path} is a PyTorch file, and only NumPy's are read: load the tensor, and write it "
            "with numpy.save('array.npy', tensor.detach().cpu().float().numpy())."
        )
    try:
        loaded = np.load(path, mmap_mode="r")
        if isinstance(loaded, np.ndarray):
            return {"vectors": loaded} if "vectors" in kinds else {}
        with loaded:
            keys = {key.casefold(): key for key in loaded.files}
            names = {kind: MEMBERS.get(kind, [kind.casefold()]) for kind in kinds}
            found = {kind: [keys[k] for k in names[kind] if k in keys] for kind in kinds}
            return {kind: loaded[members[0]] for kind, members in found.items() if members}
    except OSError as error:
        raise UserError(f"Cannot read {path} ({error.strerror}): check the path.") from None
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        if "object" in str(error).lower() and "pickled (object)" not in str(error):
            raise UserError(
                f"{path} holds Python objects, which are unsafe to load: save each array under a "
                "name of its own, text as numpy.array(list(labels), dtype=str), and vectors as "
                "numpy.array(list(vectors), dtype='float32')."
            ) from None
        raise UserError(
            f"{path} is damaged, or no NumPy file: write it with numpy.save or numpy.savez."
        ) from None


def as_text(path: str, kind: str, array: np.ndarray) -> list[str]:
    """One text for each row. One-hot labels become the numbers of their columns."""
    if kind == "labels" and array.ndim == 2 and array.shape[1] > 1 and np.isin(array, (0, 1)).all():
        for row in np.flatnonzero(array.sum(axis=1) != 1):
            raise UserError(
                f"{path}: row {row} (counting from 0) of the one-hot labels marks "
                f"{int(array[row].sum())} categories. Mark one."
            )
        array = array.argmax(axis=1)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise UserError(f"{path}: {kind} has shape {array.shape}. Give one value for each row.")
    values = array.ravel().tolist()
    if array.dtype.kind == "S":
        return [value.decode("utf-8", "surrogateescape") for value in values]
    if array.dtype.kind == "f":
        return ["" if np.isnan(value) else str(value).removesuffix(".0") for value in values]
    return list(map(str, values))


def row_names(file: VectorFile, rows: int) -> list[str]:
    """The rows' own names, or else `row0`, `row1` and so on."""
    for kind, column in file.columns.items():
        if len(column) != rows:
            raise UserError(
                f"{file.path} has {rows:,} vectors, but there are {len(column):,} "
                f"{'entries in split' if kind == 'split' else kind}: give one for each vector."
            )
    names = file.columns.get("names") or [f"row{row}" for row in range(rows)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        first = names.index(name)
        raise UserError(
            f"{file.path}: rows {first} and {names.index(name, first + 1)} (counting from 0) are "
            f"both named {name!r}. Make the names distinct, as whole paths are."
        )
    return names


def runs(vector: np.ndarray, parts: Parts) -> Iterator[tuple[str, np.ndarray]]:
    start: int | None = 0
    for name, end in parts:
        yield name, vector[start:end]
        start = end


def check_values(path: str, vectors: np.ndarray, names: Sequence[str], parts: Parts) -> None:
    """Refuse the first row that is not finite, or has a negative count in a histogram."""
    counts = np.zeros(vectors.shape[1], bool)
    for kind, run in runs(counts, parts):
        run[:] = kind == "intersection"
    step = VALUES_AT_ONCE // vectors.shape[1] + 1
    for start in range(0, len(vectors), step):
        block = vectors[start : start + step]
        faults = {
            "a NaN or an infinite value: mend the row, or delete it": ~np.isfinite(block),
            "a negative value, which no histogram has: set match=auto": (block < 0) & counts,
        }
        for fault, found in faults.items():
            if found.any():
                row = start + int(found.any(axis=1).argmax())
                name = "" if names[row] == f"row{row}" else f"; {names[row]!r}"
                raise UserError(f"{path}: row {row} (counting from 0{name}) has {fault}.")
