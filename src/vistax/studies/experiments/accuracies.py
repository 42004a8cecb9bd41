"""Tables that the flat classifier's answers on the test images give without further fitting."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from scipy import sparse

from vistax.errors import UserError, require_categories

log = logging.getLogger(__name__)
Predictions = Sequence[Mapping[str, str]]  # one split's rows, with `category` and `predicted`
PAIRS = 6  # of look-alike categories, where the user names none


def with_published(
    rows: Sequence[Mapping[str, Any]], published: Mapping[str, Mapping[str, float]]
) -> Iterator[dict[str, Any]]:
    """Each source gets a column, which is empty at the training sizes that it did not report."""
    for row in rows:
        yield {
            **row,
            **{f"published: {by}": own.get(row["ntrain"]) for by, own in published.items()},
        }


def with_largest_category(
    rows: Sequence[Mapping[str, Any]], sizes: np.ndarray
) -> Sequence[Mapping[str, Any]]:
    """On a curve, ntrain=all lies at the size of the largest category, so that gets a column."""
    if all(row["ntrain"] != "all" for row in rows):
        return rows
    return [{**row, "largest_category": sizes.max()} for row in rows]


def _answers(splits: Sequence[Predictions]) -> dict[str, Counter[str]]:
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    for rows in splits:
        for row in rows:
            answers[row["category"]][row["predicted"]] += 1
    return answers


def per_category(splits: Sequence[Predictions]) -> list[dict[str, Any]]:
    """Each category's recall over the splits, the best first."""
    by_split, rows = [_answers([rows]) for rows in splits], []
    for name, answers in sorted(_answers(splits).items()):
        recalls = [split[name][name] / split[name].total() for split in by_split if split[name]]
        mistakes = [(-count, other) for other, count in answers.items() if other != name]
        rows.append(
            {
                "category": name,
                "accuracy": round(fmean(recalls), 6),
                "lowest": round(min(recalls), 6),
                "highest": round(max(recalls), 6),
                "test_images": max(split[name].total() for split in by_split),
                "most_taken_for": min(mistakes)[1] if mistakes else None,
                "splits": len(splits),
            }
        )
    return sorted(rows, key=lambda row: -row["accuracy"])


def most_confused_apart(confusion: sparse.csr_array, names: Sequence[str]) -> list[str]:
    """The most confused pairs that share no category: all their first members, then the second."""
    both = sparse.coo_array(sparse.triu(confusion + confusion.T, 1))
    firsts: list[int] = []
    seconds: list[int] = []
    for entry in np.argsort(-both.data, kind="stable"):
        pair = both.row[entry], both.col[entry]
        if len(firsts) < PAIRS and both.data[entry] > 0 and {*pair}.isdisjoint(firsts + seconds):
            firsts.append(pair[0])
            seconds.append(pair[1])
    return [names[number] for number in firsts + seconds] or list(names[: 2 * PAIRS])


def tested_look_alikes(
    splits: Sequence[Predictions], confusion: sparse.csr_array, names: Sequence[str]
) -> list[str]:
    """`most_confused_apart`, among the categories that have test images."""
    answers = _answers(splits)
    kept = [number for number, name in enumerate(names) if name in answers]
    return most_confused_apart(confusion[kept][:, kept], [names[number] for number in kept])


def generality(
    splits: Sequence[Predictions], chosen: Sequence[str], names: Sequence[str] = ()
) -> Iterator[dict[str, Any]]:
    """These rows and columns of the test confusion matrix. An empty `taken_for` is any other.

    `names` lists all categories. A chosen one that has no test image is left out.
    """
    answers = _answers(splits)
    require_categories("look_alikes", chosen, names or answers)
    if answers.keys().isdisjoint(chosen):
        raise UserError("None of look_alikes has a test image: name larger categories, or none.")
    if untested := [name for name in chosen if name not in answers]:
        log.warning("Too small to test, so left out of look_alikes: %s.", ", ".join(untested))
    chosen = [name for name in chosen if name in answers]
    for name in chosen:
        counts = {other: answers[name][other] for other in chosen}
        counts[""] = answers[name].total() - sum(counts.values())
        for other, count in counts.items():
            rate = round(count / answers[name].total(), 6)
            row = {"category": name, "taken_for": other, "rate": rate, "images": count}
            yield row | {"splits": len(splits)}
