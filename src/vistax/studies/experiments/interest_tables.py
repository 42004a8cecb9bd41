"""From the detectors' scores to their ROC curves, their rates, and images worth a look."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

# False alarms, as one in so many clutter images.
RATES = {"found_at_10_percent": 10, "found_at_1_percent": 100, "found_at_0.1_percent": 1000}
EXAMPLES = 20


def found_by_false_alarms(objects: np.ndarray, clutter: np.ndarray) -> np.ndarray:
    """(clutter + 1,) the share of objects found when k clutter images may pass, from k = 0."""
    missed = np.searchsorted(np.sort(objects), np.sort(clutter)[::-1], side="right")
    return np.append(1 - missed / len(objects), 1.0)


def area(objects: np.ndarray, clutter: np.ndarray) -> float:
    """The chance that an object outscores a clutter image, where a tie counts half."""
    sides = [np.searchsorted(np.sort(clutter), objects, side) for side in ("left", "right")]
    return float(np.mean(sides) / len(clutter))


def _scores(table: pd.DataFrame, detector: str) -> tuple[np.ndarray, np.ndarray]:
    is_clutter, scores = table["is_clutter"].to_numpy() == 1, table[detector].to_numpy()
    return scores[~is_clutter], scores[is_clutter]


def rate_rows(scores: pd.DataFrame, costs: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """One split's row for each detector. A rate finer than one clutter image is left empty."""
    for cost in costs.to_dict("records"):
        objects, clutter = _scores(scores, cost["detector"])
        found = found_by_false_alarms(objects, clutter)
        rates = {
            column: round(found[len(clutter) // one_in], 6) if len(clutter) >= one_in else None
            for column, one_in in RATES.items()
        }
        quality = {"auc": round(area(objects, clutter), 6)} | rates
        tested = {"objects_tested": len(objects), "clutter_tested": len(clutter)}
        yield {key: cost[key] for key in ("detector", "split")} | quality | tested | cost


def roc_rows(splits: list[pd.DataFrame], rates: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The corners of each detector's curve: the mean over splits at each false alarm rate."""
    for detector, own in rates.groupby("detector", sort=False):
        curves = [found_by_false_alarms(*_scores(table, detector)) for table in splits]
        # Twins of training images are not tested, so splits may differ in their clutter images.
        count = min(map(len, curves)) - 1
        found = np.array([each[np.arange(count + 1) * (len(each) - 1) // count] for each in curves])
        repeated = ["auc", *RATES, "relative_time", "classifiers_per_image"]
        summary = {key: None if own[key].hasnans else round(own[key].mean(), 6) for key in repeated}
        summary |= {"clutter_tested": count, "splits": len(splits)}
        before = np.zeros(len(splits))
        for alarms, now in enumerate(found.T):
            rises = (now != before).any()
            for shares in [before] * int(rises) + [now] * int(rises or alarms in (0, count)):
                yield {
                    "detector": detector,
                    "false_positive_rate": round(alarms / count, 8),
                    "true_positive_rate": round(shares.mean(), 6),
                    "lowest": round(shares.min(), 6),
                    "highest": round(shares.max(), 6),
                } | summary
            before = now


def example_rows(scores: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The two-class detector's extremes and its worst mistakes."""
    rising = scores.rename(columns={"two_class": "score"}).sort_values("score", kind="stable")
    falling = rising[::-1]
    kinds = {
        "most_interesting": falling,
        "least_interesting": rising,
        "false_positive": falling[(falling["is_clutter"] == 1) & (falling["score"] >= 0)],
        "false_negative": rising[(rising["is_clutter"] == 0) & (rising["score"] < 0)],
    }
    for kind, rows in kinds.items():
        for row in rows[["path", "category", "score"]][:EXAMPLES].to_dict("records"):
            yield {"kind": kind} | row | {"of": len(rows)}
