"""What the learners that work on coordinates share."""

import numpy as np
from scipy import sparse

from vistax.classify.methods import MAX_UNREDUCED
from vistax.classify.model import Model


def linear_model(coef: np.ndarray, bias: np.ndarray, axes: np.ndarray | None = None) -> Model:
    """The scores are `coordinates @ axes @ coef + bias`."""
    reduction = None
    if len(bias) > MAX_UNREDUCED:
        reduction = np.ascontiguousarray(np.eye(len(coef)) if axes is None else axes, np.float32)
    elif axes is not None:
        coef = axes @ coef
    terms = np.arange(len(coef if reduction is None else reduction))
    return Model(terms, coef.astype(np.float32), bias.astype(np.float32), reduction)


def class_sums(points: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """(classes, dimensions)"""
    entries = np.ones(len(labels), np.float32), (labels, np.arange(len(labels)))
    return sparse.csr_array(entries, (classes, len(labels))) @ points
