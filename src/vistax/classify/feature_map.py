"""The space in which the linear classifiers see a vector."""

import numpy as np

from vistax.match.methods import MATCHES, Parts, columns


def feature_map(vectors: np.ndarray, parts: Parts) -> np.ndarray:
    """Square roots of histograms, whose dot product is then their Bhattacharyya coefficient."""
    mapped = [
        np.sqrt(vectors[:, run]) if MATCHES[name].histograms else vectors[:, run]
        for name, run in columns(parts)
    ]
    return np.asarray(mapped[0] if len(mapped) == 1 else np.hstack(mapped), np.float32)
