"""Choose the images whose labels would teach the model most."""

import numpy as np

from vistax.labelling.pool import Pool
from vistax.labelling.space import gaussian_kernel


def most_useful(pool: Pool, rows: np.ndarray, count: int) -> np.ndarray:
    pool.refresh(rows)
    chances = np.exp(pool.table["logs"][rows])
    rows = rows[np.argsort(chances[:, 0] - chances[:, 1], kind="stable")[: max(1000, count)]]
    kernel = gaussian_kernel(pool.points[rows], pool.points[rows], 2)
    covered, chosen = np.zeros(len(rows), np.float32), list[int]()
    for _ in range(min(count, len(rows))):
        gains = np.maximum(kernel - covered, 0).sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, kernel[chosen[-1]])
    return rows[chosen]
