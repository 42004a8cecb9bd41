"""Array files that are written and read piece by piece, so that no job holds a whole one in memory.

They are written with ordinary calls, not through a memory map: on a full disk that gives an
error where a map gives a bus fault.
"""

import os
import weakref
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np


class StoredRows(ABC):
    """An array on disk, whose rows are read by a slice or by their numbers.

    A memory map would keep every page that was read, until the job seemed to hold the whole file.
    """

    shape: tuple[int, ...]

    @abstractmethod
    def read(self, rows: np.ndarray) -> np.ndarray: ...

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        return self.read(np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)


Rows = np.ndarray | StoredRows


class RowFiles(StoredRows):
    """The rows of `.npy` files, one file after another."""

    def __init__(self, *paths: str | Path) -> None:
        maps = [np.load(path, mmap_mode="r") for path in paths]  # for their headers
        self._dtype, self.shape = maps[0].dtype, (sum(map(len, maps)), *maps[0].shape[1:])
        self._firsts = np.cumsum([0, *map(len, maps)])
        self._offsets = np.array([each.offset for each in maps])
        self._files = [os.open(path, os.O_RDONLY) for path in paths]
        for file in self._files:
            weakref.finalize(self, os.close, file)

    def read(self, rows: np.ndarray) -> np.ndarray:
        found = np.empty((len(rows), *self.shape[1:]), self._dtype)
        target, width = found.reshape(-1).view(np.uint8).data, found[:1].nbytes
        files = np.searchsorted(self._firsts, rows, "right") - 1
        offsets = self._offsets[files] + (rows - self._firsts[files]) * width
        # Neighbouring rows are read at once, up to a size that every system reads in one call.
        follows = (np.diff(rows, prepend=-2) == 1) & (np.diff(files, prepend=0) == 0)
        starts = np.flatnonzero(
            ~follows | (np.arange(len(rows)) % (2**26 // (width or 1) + 1) == 0)
        )
        spans = np.append(starts, len(rows)) * width
        runs = (each.tolist() for each in (files[starts], offsets[starts], spans[:-1], spans[1:]))
        for file, offset, start, end in zip(*runs, strict=True):
            if os.preadv(self._files[file], [target[start:end]], offset) != end - start:
                raise OSError("An array under results/ was cut short: run the command again.")
        return found


class ChosenRows(StoredRows):
    """Some of the rows, numbered in this order."""

    def __init__(self, whole: Rows, chosen: np.ndarray) -> None:
        self._whole, self._chosen, self.shape = whole, chosen, (len(chosen), *whole.shape[1:])

    def read(self, rows: np.ndarray) -> np.ndarray:
        return self._whole[self._chosen[rows]]


class _FirstColumns(StoredRows):
    def __init__(self, whole: Rows, count: int) -> None:
        self._whole, self.shape = whole, (len(whole), count)

    def read(self, rows: np.ndarray) -> np.ndarray:
        return self._whole[rows][:, : self.shape[1]]


def first_columns(whole: Rows, count: int) -> Rows:
    """In memory if they take little room there, since reading them reads whole rows."""
    part, step = _FirstColumns(whole, count), 1024
    if len(whole) * count > 50_000_000:
        return part
    return np.vstack([part[start : start + step].copy() for start in range(0, len(whole), step)])


def write_rows(path: str | Path, blocks: Iterable[np.ndarray], rows: int) -> None:
    """Write a float32 `.npy` matrix of `rows` rows from its consecutive blocks of rows."""
    with Path(path).open("wb") as file:
        for block in blocks:
            if file.tell() == 0:
                header = {"descr": "<f4", "fortran_order": False, "shape": (rows, block.shape[1])}
                np.lib.format.write_array_header_1_0(file, header)
            file.write(np.ascontiguousarray(block, "<f4").data)


def map_rows(path: str | Path) -> np.ndarray:
    """A `.npy` file as a read-only array that is loaded as it is used."""
    return np.asarray(np.load(path, mmap_mode="r"))


def write_archive(
    path: str | Path, arrays: Iterable[tuple[str, np.ndarray]], compress: bool = False
) -> None:
    """Write an `.npz` file from (name, array) pairs. Equal arrays give equal bytes."""
    with zipfile.ZipFile(path, "w", compresslevel=1) as archive:
        for name, array in arrays:
            deflates = compress and _shrinks(np.asarray(array))
            archive.compression = zipfile.ZIP_DEFLATED if deflates else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


def _shrinks(array: np.ndarray) -> bool:
    """Weights hardly do, and would only be slow to read."""
    if array.dtype.names:  # a record of weights
        return False
    sample = array.flat[array.size // 2 : array.size // 2 + 2**14].tobytes()
    return len(zlib.compress(sample, 1)) < 0.8 * len(sample)


def read_archive(path: str | Path) -> dict[str, np.ndarray]:
    with np.load(path) as archive:
        return dict(archive)


def under(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    """The arrays whose names start with the prefix, by the rest of their names."""
    return {key[len(prefix) :]: a for key, a in arrays.items() if key.startswith(prefix)}
