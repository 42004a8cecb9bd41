"""Choose the images that a person can confirm in the fewest actions.

A screen costs one action, and so does each odd image on it. So the surest images come first, and
the hard ones wait until the others have taught the model. A category that cannot fill a screen
with sure images shares one with others, and is never padded with doubtful ones.
"""

import numpy as np

from vistax.labelling.pool import OPEN, Pool

SCREENS_AHEAD = 8  # an image is sure if it is among so many screens' worth of the surest
SURE = np.log(0.9)  # or if its guess is at least this likely


def surest(pool: Pool, rows: np.ndarray, size: int) -> np.ndarray:
    """At most `size` of these rows, in runs of one guess, each with the most typical first."""
    pool.refresh(rows)
    ahead = SCREENS_AHEAD * size
    shortlist = rows[np.argsort(-pool.table["logs"][rows, 0], kind="stable")[: 2 * ahead]]
    pool.score(shortlist)
    shortlist = shortlist[pool.table["guesses"][shortlist, 0] != OPEN]
    logs = pool.table["logs"][shortlist, 0]
    floor = min(SURE, np.sort(logs)[-ahead:].min(initial=0))
    chosen = in_runs(pool, shortlist[logs >= floor])[:size]
    guesses = pool.table["guesses"][chosen, 0]
    first_run = chosen[guesses == guesses[:1]]
    return first_run if len(first_run) >= size * 2 / 3 else chosen


def likeliest_of(pool: Pool, rows: np.ndarray, category: int, size: int) -> np.ndarray:
    """The rows most likely to be of one category, whatever their first guess."""

    def logs_of(rows: np.ndarray) -> np.ndarray:
        table = pool.table[rows]
        return np.where(table["guesses"] == category, table["logs"], -np.inf).max(axis=1)

    pool.refresh(rows)
    shortlist = rows[np.argsort(-logs_of(rows), kind="stable")[: SCREENS_AHEAD * size]]
    pool.score(shortlist)
    shortlist = shortlist[np.isfinite(logs_of(shortlist))]
    return shortlist[np.argsort(-logs_of(shortlist), kind="stable")[:size]]


def in_runs(pool: Pool, rows: np.ndarray) -> np.ndarray:
    """Ordered by their first guesses, the commonest first, and then by how sure those are."""
    guesses, logs = pool.table["guesses"][rows, 0], pool.table["logs"][rows, 0]
    _, runs, lengths = np.unique(guesses, return_inverse=True, return_counts=True)
    return rows[np.lexsort((-logs, guesses, -lengths[runs]))]
