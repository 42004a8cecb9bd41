"""A cascade's accuracy and cost on test images, at each depth and leakage."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from vistax.cascade.descent import Cascade, thresholds
from vistax.cascade.levels import Level
from vistax.cascade.speed import measure_speeds
from vistax.classify.metrics import accuracy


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
    paths = cascade.trace(vectors)
    flat_accuracy = round(accuracy(truth, paths.answers({}).categories), 6)
    # At leakage 0 no branch is asked: the cascade is flat, and has its speed.
    needs = {leakage: thresholds(cascade.tree, levels, leakage) for leakage in leakages if leakage}
    flat_speed, measured = measure_speeds(cascade, list(needs.values()), vectors)
    speeds = dict(zip(needs, measured.tolist(), strict=True))
    rows, answers = [], []
    for depth, leakage in product(range(1, len(levels) + 1), leakages):
        needed = thresholds(cascade.tree, levels[:depth], leakage)
        found = paths.answers(needed)
        cost = cascade.cost(found, needed)
        answers.append(found.categories)
        rows.append(
            {
                "depth": depth,
                "leakage": leakage,
                "realised_leakage": round(cost["realised_leakage"], 6),
                "accuracy": round(accuracy(truth, found.categories), 6),
                "classifiers_per_image": round(cost["classifiers_per_image"], 4),
                "kernels_per_image": round(cost["terms_per_image"] * kernel_terms, 4),
                "images_per_second": speeds[leakage][depth - 1] if leakage else flat_speed,
                "categories": len(cascade.tree.names),
                "flat_accuracy": flat_accuracy,
                "flat_images_per_second": flat_speed,
            }
        )
    return rows, np.array(answers, np.int32)


def threshold_rows(
    cascade: Cascade, levels: Sequence[Level], leakages: Sequence[float]
) -> Iterator[dict[str, Any]]:
    for leakage in leakages:
        for node, threshold in thresholds(cascade.tree, levels, leakage).items():
            yield {"leakage": leakage, "node": node, "threshold": threshold}
