"""Let a collection choose how the network sees its pictures.

No one view suits every collection. A crop cuts the ends off a long animal, and padding makes a
carton on a shelf too small. A second orientation helps where there is no "up", and a larger picture
where the difference lies in the detail. Each is tried on a sample of the training images, and
judged by the held-out probabilities of their labels, which vary much less than their accuracy.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vistax.classify.blend_tuning import tune_blend
from vistax.classify.folds import Folds
from vistax.classify.held_out import HeldOut
from vistax.classify.training_set import OnLandmarks
from vistax.collection.dataset.draws import ranks_by
from vistax.collection.dataset.labelled import Dataset
from vistax.encoders.views import FRAMINGS, USUAL_SIDE, View
from vistax.features.viewing import LARGER_SIDE, Viewing, Views
from vistax.model.choices import Choice, in_words
from vistax.model.probabilities import fit_softmax
from vistax.model.stage import MIN_IMAGES
from vistax.model.validated import untuned
from vistax.seeds import stable_hash

MIN_TO_CHOOSE = 40  # images that can be held out; with fewer, the usual view is kept
SAMPLE_SHARE, SAMPLE_LIMITS = 0.25, (200, 600)  # of the training images
EACH_CATEGORY = 8  # images that the sample aims at, by taking fewer categories
DETAILED_SIDE = 256  # the shorter side of the median picture, from which a larger view is tried
# Another framing costs nothing, so a slight lead is enough. A further view costs time for ever.
FRAMING_LEAD, FURTHER_LEAD = 0.5, 1.5  # in standard errors
FURTHER_GAIN = 0.02  # in the mean log probability of the right category
JUDGE = {"classifier": "blend", "shrinkage": "auto", "dimensions": 1024}


class Trial(NamedTuple):
    views: Views
    held_out: HeldOut  # of both kinds of fold
    losses: np.ndarray  # (held-out images,) minus the log probability of each one's label

    def gain_over(self, other: "Trial") -> tuple[float, float]:
        """In the mean log probability, with its standard error."""
        rows = self.held_out.rows
        gains = (np.bincount(rows, other.losses - self.losses) / np.bincount(rows).clip(1))[
            np.unique(rows)
        ]
        return float(gains.mean()), float(gains.std() / np.sqrt(len(gains)))


def sample_of(images: Dataset, digests: Sequence[str]) -> np.ndarray:
    """The rows to try views on. They go by the pictures' content, so more images change few."""
    size = int(np.clip(SAMPLE_SHARE * len(images), *SAMPLE_LIMITS))
    ranks = ranks_by(images.labels, np.array([int(digest[:12], 16) for digest in digests]))
    by_name = np.array([stable_hash(name) % 2**32 for name in images.names])
    is_usable = images.sizes[images.labels] > 1
    order = np.lexsort((ranks, by_name[images.labels], ranks.clip(EACH_CATEGORY - 1)))
    drawn = order[is_usable[order]][:size]
    return (
        np.sort(drawn[np.bincount(images.labels[drawn])[images.labels[drawn]] > 1])
        if len(drawn)
        else drawn
    )


def choose_views(
    sample: Dataset,
    vectors_of: Callable[[Views], np.ndarray],
    shorter_side: Callable[[], float],
    training_images: int,
    settings: Any,
) -> tuple[Views, list[Choice]]:
    """The views, and what each trial showed. `vectors_of` gives the sample's vectors, and
    `shorter_side` that of its median picture. Whatever `ViewSettings` pin is not tried."""
    framings = list(FRAMINGS) if settings["framing"] == "auto" else [settings["framing"]]
    turns, side = settings["orientations"], settings["picture_side"]

    def views_of(framing: str, orientations: int = 1, larger: bool = False) -> Views:
        sides = [USUAL_SIDE, LARGER_SIDE][: 1 + larger] if side == "auto" else [side]
        count = orientations if turns == "auto" else turns
        return tuple(View(framing, each, turn) for each in sides for turn in range(count))

    if len(sample.names) < 2 or len(sample) < MIN_TO_CHOOSE:
        return views_of(framings[0]), []
    tried = cache(_trials(sample, vectors_of, settings))
    choices: list[Choice] = []

    def best(kind: str, usual: Views, others: list[Views], lead: float, least: float) -> Views:
        gains = {views: tried(views).gain_over(tried(usual)) for views in others}
        clear = [v for v, (gain, error) in gains.items() if gain > max(lead * error, least)]
        chosen = max(clear, key=lambda views: gains[views][0], default=usual)
        for views in (each for each in (usual, *others) if each != chosen):
            own, other = (round(tried(each).held_out.accuracy, 4) for each in (chosen, views))
            choices.append(Choice(kind, in_words(chosen), in_words(views), own, other, len(sample)))
        return chosen

    usual, *others = (views_of(each)[:1] for each in framings)
    framing = best("framing", usual, others, FRAMING_LEAD, 0)[0].framing
    further = []
    if training_images >= MIN_IMAGES:  # early stages can then spare most images a further view
        further += [views_of(framing, orientations=2)] * (turns == "auto")
        if side == "auto" and shorter_side() >= DETAILED_SIDE:
            further.append(views_of(framing, larger=True))
    return best("views", views_of(framing), further, FURTHER_LEAD, FURTHER_GAIN), choices


def _trials(
    sample: Dataset, vectors_of: Callable[[Views], np.ndarray], settings: Any
) -> Callable[[Views], Trial]:
    """All trials share the folds of the first."""
    folds: list[Folds] = []

    def trial(views: Views) -> Trial:
        vectors = vectors_of(views)
        parts = Viewing(views, settings["layers"]).parts(vectors.shape[1])
        own = settings | JUDGE | {"match": parts}
        training = untuned(OnLandmarks, sample, vectors, own)
        folds.extend([] if folds else [Folds.of(training)])
        held_out, count = HeldOut.pooled(tune_blend(training, folds[0])[2][:2]), len(sample.names)
        if not len(held_out.rows):
            return Trial(views, held_out, np.zeros(0))
        found = fit_softmax(held_out, held_out.weights, count).probabilities(
            held_out.candidates, count
        )
        # With a floor, a few wrong labels cannot decide.
        return Trial(
            views, held_out, -np.log(found.of(held_out.labels[:, None])[:, 0] + 0.1 / count)
        )

    return trial
