"""Twins become the rows of duplicates.tsv and blank_images.tsv."""

import numpy as np
import pytest

from vistax.audit import duplicates
from vistax.collection.duplicates.twins import Twins

# a, b and c are identical files, as are the blank j and k.
FILES = zip("abcdefghijk", "xxxxyxxxyxx", "00012345677", strict=True)
BLANKS = {"role": "", "group": "", "reason": ""}
ROWS = [{"path": p, "category": c, "digest": d} | BLANKS for p, c, d in FILES]


def twins_among(paths, pairs):
    numbers = np.array([[paths.index(a), paths.index(b)] for a, b in pairs], int).reshape(-1, 2)
    twins = Twins(numbers, np.full(len(pairs), 0.9), np.isin(list(paths), ["j", "k"]))
    searched = [ROWS["abcdefghijk".index(path)] for path in paths]
    return duplicates.with_identical_files(ROWS, searched, twins)


@pytest.mark.parametrize(
    ("searched", "pairs"),
    [("adefghij", ["de", "fg", "hi"]), ("kjihgfedcba", ["cb", "ca", "ed", "gf", "ih"])],
)
def test_identical_files_are_paired_once_and_straddling_pairs_come_first(searched, pairs):
    twins = twins_among(searched, pairs)
    splits = [{"a": "train", "f": "test", "g": "test"}, {"f": "train", "g": "test"}]
    splits.append({"h": "test", "i": "train", "d": "test"})
    table = duplicates.pair_rows(ROWS, twins, splits)
    assert [
        (r["path_a"] + r["path_b"], r["match"], r["straddles"], r["identical"]) for r in table
    ] == [
        ("hi", 0.9, "split and categories", 0),
        ("fg", 0.9, "split", 0),
        ("de", 0.9, "categories", 0),
        ("ab", 1.0, "", 1),
        ("ac", 1.0, "", 1),
    ]
    assert tuple(table[0]) == duplicates.COLUMNS
    assert duplicates.blank_rows(ROWS, twins) == [{"path": p, "category": "x"} for p in "jk"]


def test_without_twins_only_identical_files_are_paired():
    assert twins_among("adefghij", []).pairs.tolist() == [[0, 1], [0, 2]]
