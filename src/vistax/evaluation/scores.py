"""The figures for a model's answers to labelled images."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vistax.evaluation.chance import LEVEL, share_with_interval, sign_test
from vistax.search.predictor import Answer

Figures = dict[str, Any]
SHARES = ("accuracy", "balanced_accuracy", "not_wrong", "one_category", "unknown")


class Answered(NamedTuple):
    category: str  # the true one, spelt as the model has it
    unit: int  # the same for the images of one patient, specimen or burst
    answer: Answer

    @property
    def guess(self) -> str:
        return self.answer.categories[0]

    @property
    def is_right(self) -> bool:
        return self.guess == self.category and not self.answer.is_clutter


def overall(images: Sequence[Answered], confidence: float) -> Figures:
    """Each of `SHARES` has its interval beside it. Those about the cautious answer are None for a
    model without probabilities."""
    right, units = _column(each.is_right for each in images), _column(each.unit for each in images)
    sizes, answers = Counter(each.category for each in images), [each.answer for each in images]
    found = {
        "accuracy": share_with_interval(right, units),
        "balanced_accuracy": share_with_interval(
            right, units, np.array([1 / sizes[each.category] for each in images])
        ),
    }
    promise, chances = None, [each.probabilities[0] for each in answers if each.probabilities]
    if answers[0].kind is not None:
        outcomes = {
            "not_wrong": (not a.members or true in a.members for true, _, a in images),
            "one_category": (each.kind == "category" for each in answers),
            "unknown": (each.kind == "unknown" for each in answers),
        }
        found |= {key: share_with_interval(_column(own), units) for key, own in outcomes.items()}
        share, (_, highest) = found["not_wrong"]
        promise = (
            "held" if share >= confidence else "unclear" if highest >= confidence else "broken"
        )
    figures: Figures = {}
    for key in SHARES:
        figures[key], figures[f"{key}_interval"] = found.get(key, (None, None))
    mean = round(float(np.mean(chances)), 6) if chances else None
    return figures | {"mean_probability": mean, "confidence": confidence, "promise": promise}


def by_category(images: Sequence[Answered]) -> list[Figures]:
    """For each category that has images. `precision` is None if no image was taken for it."""
    guessed, rows = Counter(each.guess for each in images if not each.answer.is_clutter), []
    for category, own in _grouped(images).items():
        right = _column(each.is_right for each in own)
        accuracy, (low, high) = share_with_interval(right, _column(each.unit for each in own))
        precision = round(int(right.sum()) / guessed[category], 6) if guessed[category] else None
        figures = {"images": len(own), "right": int(right.sum()), "accuracy": accuracy}
        figures |= {"low": low, "high": high}
        rows.append({"category": category, **figures, "precision": precision} | _taken_for(own))
    return rows


def confusions(images: Sequence[Answered]) -> list[Figures]:
    """The commonest first. `share` is of the true category's images."""
    sizes = Counter(each.category for each in images)
    pairs = Counter((each.category, each.guess) for each in images if not each.is_right)
    return [
        {"category": true, "taken_for": guess, "images": n, "share": round(n / sizes[true], 6)}
        for (true, guess), n in sorted(pairs.items(), key=lambda pair: (-pair[1], pair[0]))
    ]


def of_lacking(images: Sequence[Answered]) -> list[Figures]:
    """For each category that the model lacks, where the only right answer is `unknown`."""
    return [
        {"category": category, "images": len(own)}
        | {"unknown": sum(each.answer.kind == "unknown" for each in own)}
        | _taken_for(own)
        for category, own in _grouped(images).items()
    ]


def comparison(pairs: Sequence[tuple[Answered, Answered]]) -> Figures:
    """Of one model with another, on the same images. An image is `fixed` if only the first gets it
    right, and `broken` if only the other does."""
    own, other = (_column(pair[k].is_right for pair in pairs) for k in (0, 1))
    gains, units = own - other, _column(first.unit for first, _ in pairs)
    p_value = sign_test(gains, units)
    verdict = "better" if gains.sum() > 0 else "worse"
    changes = Counter(zip((first.category for first, _ in pairs), gains.tolist(), strict=True))
    changed = sorted({category for category, gain in changes if gain})
    return {
        "images": len(pairs),
        "categories": len({category for category, _ in changes}),
        "accuracy": round(float(own.mean()), 6),
        "other_accuracy": round(float(other.mean()), 6),
        "fixed": int((gains > 0).sum()),
        "broken": int((gains < 0).sum()),
        "p_value": p_value,
        "verdict": verdict if p_value < 1 - LEVEL else "within chance",
        "changes": [
            {"category": name, "fixed": changes[name, 1], "broken": changes[name, -1]}
            for name in changed
        ],
    }


def _grouped(images: Sequence[Answered]) -> dict[str, list[Answered]]:
    groups: dict[str, list[Answered]] = {}
    for each in sorted(images, key=lambda each: each.category):
        groups.setdefault(each.category, []).append(each)
    return groups


def _taken_for(images: Sequence[Answered]) -> Figures:
    """The commonest wrong guess."""
    mistakes = Counter(sorted(each.guess for each in images if not each.is_right))
    return {"taken_for": mistakes.most_common(1)[0][0] if mistakes else None}


def _column(values: Any) -> np.ndarray:
    return np.fromiter(values, int)
