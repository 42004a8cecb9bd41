"""What the learners that work on coordinates share."""

import numpy as np
from scipy import sparse

from vistax.classify.model import Model


def linear_model(coef: np.ndarray, bias: np.ndarray) -> Model:
    return Model(np.arange(len(coef)), coef.astype(np.float32), bias.astype(np.float32))


def class_sums(points: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """(classes, dimensions)"""
    entries = np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))
    return sparse.csr_array(entries, (classes, len(labels))) @ points
