"""The pairs of categories that are mixed up most, and the images behind them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from vistax.taxonomy.affinity import from_trials
from vistax.taxonomy.confusion import Trial

COLUMNS = ("category_a", "category_b", "confusion", "a_as_b", "b_as_a")
# Where single images are known: the distinct ones behind a pair, and behind each of its directions.
COUNTED_COLUMNS = (*COLUMNS, "images", "images_a_as_b", "images_b_as_a")
IMAGE_COLUMNS = ("pair", "path", "category", "other", "held_out", "taken_for_other")
PAIRS = 50
EXAMPLES = 4  # for each side of a pair, where fewer were mistaken


def rates(confusion: Any) -> Any:
    """(C, C) shares of each row's images. Rates, even those of a subset, stay as they are."""
    return confusion / np.maximum(confusion.sum(axis=1), 1.0)[:, None]


def most_confused(confusion: Any, names: Sequence[str], count: int = PAIRS) -> list[dict[str, Any]]:
    """Up to `count` rows of `COLUMNS`, worst first, from dense or sparse counts or rates.

    `confusion` is the mean of the two directions, and `a_as_b` is the larger of them.
    """
    share = sparse.csr_array(rates(confusion))
    both = sparse.triu(share + share.T, 1)
    rows = []
    for pair in np.lexsort((both.col, both.row, -both.data))[:count]:
        a, b = both.row[pair], both.col[pair]
        if share[b, a] > share[a, b]:
            a, b = b, a
        values = (round(float(v), 6) for v in (both.data[pair] / 2, share[a, b], share[b, a]))
        rows.append(dict(zip(COLUMNS, (names[a], names[b], *values), strict=True)))
    return rows


def most_confused_in_trials(
    trials: Sequence[Trial], names: Sequence[str], kept: list[int], count: int = PAIRS
) -> list[dict[str, Any]]:
    """Rows of `COUNTED_COLUMNS`, among the categories `kept`. Pairs that rest on one image come
    last: in a small category a single odd picture makes a high rate."""
    mistakes = np.hstack([[trial.rows, trial.labels, trial.guesses[:, 0]] for trial in trials])
    _, labels, answers = np.unique(mistakes, axis=1)
    distinct = sparse.csr_array((np.ones(len(labels), int), (labels, answers)), (len(names),) * 2)
    distinct = distinct[kept][:, kept]
    confusion = from_trials(trials, len(names), "confusion")[kept][:, kept]
    shown = [names[k] for k in kept]
    number = {name: k for k, name in enumerate(shown)}
    repeated = confusion * (distinct + distinct.T > 1)
    rows = most_confused(repeated, shown, count)
    rows += most_confused(confusion - repeated, shown, count - len(rows))
    for row in rows:
        a, b = number[row["category_a"]], number[row["category_b"]]
        forth, back = int(distinct[a, b]), int(distinct[b, a])
        row |= {"images": forth + back, "images_a_as_b": forth, "images_b_as_a": back}
    return rows


def images_behind(
    pairs: Sequence[Mapping[str, Any]],
    images: Sequence[Mapping[str, str]],
    held: np.ndarray,
    answers: np.ndarray,
) -> Iterator[dict[str, Any]]:
    """Rows of `IMAGE_COLUMNS`: each side's images that were taken for the other, worst first.

    Image `held[i]` was held out once, and got the category named `answers[i]`.
    """
    categories = np.array([image["category"] for image in images], object)
    times = np.bincount(held, minlength=len(images))
    for number, pair in enumerate(pairs, 1):
        sides = pair["category_a"], pair["category_b"]
        for own, other in (sides, sides[::-1]):
            wrong = np.bincount(held[answers == other], minlength=len(images))
            members = np.flatnonzero(categories == own)
            members = members[np.argsort(-wrong[members], kind="stable")]
            for image in members[: max(EXAMPLES, np.count_nonzero(wrong[members]))]:
                values = number, images[image]["path"], own, other, times[image], wrong[image]
                yield dict(zip(IMAGE_COLUMNS, values, strict=True))
