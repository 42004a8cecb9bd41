"""Groups of like images that may be a new category."""

from typing import NamedTuple

import numpy as np

from vistax.labelling.pool import Pool
from vistax.labelling.space import squared_distances


class Kind(NamedTuple):
    rows: np.ndarray  # the most typical first
    surprise: float


def new_kinds(pool: Pool, count: int) -> list[Kind]:
    rows, labelled = pool.open_rows[:4000], pool.labelled_rows[:4000]
    every = np.append(rows, labelled)
    near = np.argsort(squared_distances(pool.points[rows], pool.points[every]), axis=1)[:, :16]
    shares, found, taken = (near < len(rows)).mean(axis=1), list[Kind](), np.zeros(len(every), bool)
    for seed in np.argsort(-shares, kind="stable"):
        if len(found) < count and not taken[near[seed]].any():
            taken[near[seed]] = True
            found.append(Kind(every[near[seed][near[seed] < len(rows)]], float(shares[seed])))
    return found
