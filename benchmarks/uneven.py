"""A collection whose categories are as uneven as real ones, cut from a balanced data set."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

TESTED = 10  # images of each category


class Uneven(NamedTuple):
    folder: Path  # of links to the training images
    test: list[str]
    truth: list[str]
    strangers: list[str]  # images of the categories that were left out


def long_tail(bench, collection, known, unknown, largest, seed=0):
    """`known` categories in a random order, whose sizes fall geometrically from `largest` to 2."""
    files = {name: sorted(paths) for name, paths in sorted(bench.categories(collection).items())}
    rng = np.random.default_rng(seed)
    names = rng.permutation(list(files)).tolist()[: known + unknown]
    files = {name: rng.permutation(paths).tolist() for name, paths in files.items()}
    folder = bench.work / f"{collection}_shuffled{seed}"
    sizes = np.round(np.geomspace(largest, 2, known)).astype(int)
    if not folder.exists():
        for name, size in zip(names[:known], sizes, strict=True):
            (folder / name).mkdir(parents=True)
            for path in map(Path, files[name][:-TESTED][:size]):
                (folder / name / path.name).symlink_to(path)
    test = [path for name in names for path in files[name][-TESTED:]]
    truth = np.repeat(names[:known], TESTED).tolist()
    return Uneven(folder, test[: len(truth)], truth, test[len(truth) :])
