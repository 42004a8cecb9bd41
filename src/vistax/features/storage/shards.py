"""Shard files, which hold a few arrays for each of many images, and give back any one image's.

A shard is a zip archive of two members. `arrays` is every image's arrays, one after another.
`index` is JSON: the images, where each one's bytes end, their checksums, and their arrays' types
and shapes. A member for each array would cost more time than describing a small picture does.
"""

import json
import math
import os
import struct
import weakref
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import numpy as np

from vistax.features.methods import Description

ALIGNMENT = 8  # bytes, at a multiple of which each array starts
NAME_LENGTHS = struct.Struct("<26xHH")  # a zip member's header, which its name and extras follow


def write_shard(
    path: str | Path, images: Sequence[str], descriptions: Iterable[Description]
) -> None:
    """Equal arrays give equal bytes."""
    layouts: dict[tuple, int] = {}
    kinds, ends, checksums = [], [0], []
    with Path(path).open("wb", buffering=2**20) as file, ZipFile(file, "w") as archive:
        with archive.open("arrays", "w", force_zip64=True) as member:
            for _, arrays in zip(images, descriptions, strict=True):
                layout = tuple((array.dtype.str, array.shape) for array in arrays)
                record = b"".join(a.tobytes() + bytes(-a.nbytes % ALIGNMENT) for a in arrays)
                kinds.append(layouts.setdefault(layout, len(layouts)))
                ends.append(ends[-1] + member.write(record))
                checksums.append(zlib.crc32(record))
        index = [list(images), ends, checksums, kinds, list(layouts)]
        archive.writestr(ZipInfo("index"), json.dumps(index))


class Shard:
    """One file's descriptions, by number. Threads may share it."""

    def __init__(self, path: str | Path) -> None:
        self.path, self._file = path, os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)
        with open(self._file, "rb", closefd=False) as file, ZipFile(file) as archive:
            self.images, *numbers, self._layouts = json.loads(archive.read("index"))
        self._ends, self._checksums, self._kinds = map(np.array, numbers)
        lengths = NAME_LENGTHS.unpack(os.pread(self._file, NAME_LENGTHS.size, 0))
        self._ends += NAME_LENGTHS.size + sum(lengths)

    def __getitem__(self, number: int) -> Description:
        start, end = self._ends[number : number + 2].tolist()
        record, arrays, offset = bytearray(os.pread(self._file, end - start, start)), [], 0
        if zlib.crc32(record) != self._checksums[number]:
            raise OSError(f"{self.path} is damaged: delete it, and run the command again.")
        for dtype, shape in self._layouts[self._kinds[number]]:
            arrays.append(np.ndarray(shape, dtype, record, offset))
            offset += math.ceil(arrays[-1].nbytes / ALIGNMENT) * ALIGNMENT
        return arrays


class Shards:
    """The descriptions in a set of shard files, by image path."""

    def __init__(self, paths: Iterable[str | Path]) -> None:
        self._places = {
            image: (shard, number)
            for shard in map(Shard, paths)
            for number, image in enumerate(shard.images)
        }

    def __getitem__(self, image: str) -> Description:
        shard, number = self._places[image]
        return shard[number]
