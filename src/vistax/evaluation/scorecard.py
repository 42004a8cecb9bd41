"""A model's right and wrong answers, counted by category from the rows of model_predictions.tsv."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from vistax.evaluation.chance import wilson

Row = Mapping[str, str]
Z_95 = 1.96  # standard errors on either side of a 95% interval


class Estimate(NamedTuple):
    accuracy: float
    low: float
    high: float


class Mistake(NamedTuple):
    path: str
    category: str
    predicted: str
    probability: float  # that the model gave to `predicted`; 0 if it could not be calibrated


class Scorecard:
    def __init__(self, predictions: Iterable[Row]) -> None:
        self.tested: Counter[str] = Counter()
        self.right: Counter[str] = Counter()
        self.taken_for: dict[str, Counter[str]] = defaultdict(Counter)  # by true category
        self.mistakes: list[Mistake] = []  # the surest first
        for row in predictions:
            category, predicted = row["category"], row["predicted"]
            self.tested[category] += 1
            if predicted == category:
                self.right[category] += 1
            else:
                self.taken_for[category][predicted] += 1
                probability = float(row["probability"] or 0)
                self.mistakes.append(Mistake(row["path"], category, predicted, probability))
        self.mistakes.sort(key=lambda mistake: -mistake.probability)

    def by_image(self) -> Estimate:
        """The share of all the tested images that are right."""
        return _wilson(self.right.total() / self.tested.total(), self.tested.total())

    def recall(self, category: str) -> float:
        return self.right[category] / self.tested[category]

    def by_category(self, categories: Collection[str]) -> Estimate:
        """The mean recall of these tested categories.

        Every category counts equally, so a small one adds much noise: the interval is for Kish's
        effective number of images.
        """
        mean = sum(map(self.recall, categories)) / len(categories)
        return _wilson(mean, len(categories) ** 2 / sum(1 / self.tested[k] for k in categories))

    def weakest(self) -> list[str]:
        """The categories with mistakes, worst first. By Laplace's rule of succession, 1 right of
        20 is worse than 0 of 2."""

        def key(name: str) -> tuple[float, str]:
            return (self.right[name] + 1) / (self.tested[name] + 2), name

        return sorted(self.tested - self.right, key=key)

    def tally(self, category: str) -> str:
        tested = self.tested[category]
        return f"{self.right[category]:,} of {tested:,}" if tested else "not tested"


def _wilson(share: float, images: float) -> Estimate:
    """With Wilson's 95% interval, which takes the images as independent."""
    return Estimate(share, *wilson(share, images, Z_95))
