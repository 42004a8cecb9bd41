"""Recognise vectors that were seen before, without keeping them.

A vector's mark is its projection on a few fixed random directions, so rounding hardly moves it.
"""

import numpy as np

DIRECTIONS = 4
TOLERANCE = 1e-4  # as a share of a mark's length
MOST_KEPT = 5_000_000  # marks, of 16 bytes each


def marks_of(vectors: np.ndarray) -> np.ndarray:
    """(vectors, DIRECTIONS) float32"""
    directions = np.random.default_rng(0).standard_normal((vectors.shape[1], DIRECTIONS))
    blocks = np.array_split(np.asarray(vectors), len(vectors) // 256 + 1)
    return np.concatenate([block @ directions for block in blocks]).astype(np.float32)


class SeenVectors:
    """The marks of the vectors that a transformer has given since it was fitted."""

    def __init__(self) -> None:
        self._marks = bytearray()

    def add(self, vectors: np.ndarray) -> np.ndarray:
        """Note these vectors, and return them."""
        if len(self._marks) < MOST_KEPT * DIRECTIONS * 4:
            self._marks += marks_of(vectors).tobytes()
        return vectors

    def has_all(self, marks: np.ndarray) -> bool:
        seen = np.frombuffer(bytes(self._marks), np.float32).reshape(-1, DIRECTIONS)
        for mark, reach in zip(marks, TOLERANCE * np.linalg.norm(marks, axis=1), strict=True):
            near = seen[np.abs(seen[:, 0] - mark[0]) <= reach]
            if not (np.abs(near - mark) <= reach).all(axis=1).any():
                return False
        return True
