"""A cascade's accuracy and cost on test images, at each depth and leakage."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from vistax.cascade.descent import Cascade, thresholds
from vistax.cascade.levels import Level
from vistax.classify.metrics import accuracy
from vistax.classify.scoring.timing import timed


def leakage_curve(
    cascade: Cascade,
    levels: Sequence[Level],
    leakages: Sequence[float],
    vectors: np.ndarray,
    truth: np.ndarray,
    kernel_terms: bool,
) -> tuple[list[dict[str, Any]], np.ndarray]:
    """The table's rows, and the (rows, images) answers behind them.

    Flat is timed here too, so that a speed-up compares like with like on an uneven cluster.
    `kernel_terms` says whether the models' terms are kernel comparisons.
    """
    points = list(product(range(1, len(levels) + 1), leakages))
    needs = {
        (depth, leakage): thresholds(cascade.tree, levels[:depth], leakage)
        for depth, leakage in points
        if leakage > 0
    }
    contenders = [partial(cascade.classify, needed=needed) for needed in ({}, *needs.values())]
    flat, *others = timed(contenders, vectors)
    measured = dict(zip(needs, others, strict=True))
    rows, answers = [], []
    for point in points:
        found, speed = measured.get(point, flat)  # at leakage 0 no branch is asked: it is flat
        cost = cascade.cost(found, needs.get(point, {}))
        answers.append(found.categories)
        rows.append(
            {
                "depth": point[0],
                "leakage": point[1],
                "realised_leakage": round(cost["realised_leakage"], 6),
                "accuracy": round(accuracy(truth, found.categories), 6),
                "classifiers_per_image": round(cost["classifiers_per_image"], 4),
                "kernels_per_image": round(cost["terms_per_image"] * kernel_terms, 4),
                "images_per_second": speed,
                "categories": len(cascade.tree.names),
                "flat_accuracy": round(accuracy(truth, flat[0].categories), 6),
                "flat_images_per_second": flat[1],
            }
        )
    return rows, np.array(answers, np.int32)


def threshold_rows(
    cascade: Cascade, levels: Sequence[Level], leakages: Sequence[float]
) -> Iterator[dict[str, Any]]:
    for leakage in leakages:
        for node, threshold in thresholds(cascade.tree, levels, leakage).items():
            yield {"leakage": leakage, "node": node, "threshold": threshold}
