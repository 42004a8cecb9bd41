"""All that turns one way of classifying into probabilities, familiarity and answers."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vistax.classify.flat import Candidates
from vistax.classify.held_out import CrossValidation, HeldOut
from vistax.model.counting.by_category import ByCategory
from vistax.model.counting.profiles import Profiles
from vistax.model.familiarity import Ranking
from vistax.model.probabilities import Probabilities, Softmax, fit_softmax
from vistax.model.promise import Promise, answer_nodes, sure_up_to, wrong_up_to
from vistax.seeds import generator
from vistax.taxonomy.tree import Tree

if TYPE_CHECKING:  # answering does without SciPy, which growing a tree imports
    from vistax.model.fold_trees import FoldTrees

MAX_IMAGES = 10_000  # of each kind of fold, that a calibration rests on and that its file holds
DEFAULT_CONFIDENCE = 0.95
UNFAMILIAR = 0.02  # the familiarity below which an image is like nothing in the collection
UNUSUAL = 0.1  # the share of the images of random folds that count as unusual
RANDOM_LABELS = 0.06  # the share of labels that are taken to be random, when looking for wrong ones
PLAIN_MISTAKES = 0.005  # of the images: the most that are believed to be the classifier's own


class Verdicts(NamedTuple):
    probabilities: Probabilities  # the likeliest category first
    familiarity: np.ndarray  # (images,)
    is_unfamiliar: np.ndarray  # (images,) like nothing in the collection, and so `unknown`
    nodes: np.ndarray  # (images,) the answers in the taxonomy, whose root stands for `unknown`


class Calibration(NamedTuple):
    softmax: Softmax
    ranking: Ranking
    promise: Promise
    # For counting:
    by_category: ByCategory
    profiles: Profiles

    @classmethod
    def fit(
        cls, held_out: CrossValidation, is_inside: np.ndarray, trees: "FoldTrees", sizes: np.ndarray
    ) -> "Calibration":
        """`is_inside` says for each training image whether it lies in the last stage's `Region`,
        and `sizes` has the number of training images in each category."""
        held_out, count = calibration_sample(held_out), len(sizes)
        pooled, trust = (
            HeldOut.pooled(held_out),
            _trust_in_labels(held_out.random, len(is_inside), count),
        )
        equal, by_image = (
            _shares_of_one(_weights(held_out, mix, sizes) * trust[pooled.rows])
            for mix in (np.ones(count), sizes)
        )
        softmax = softmax_of(held_out, count, (equal + by_image).sum(axis=0))
        ranking, familiarity = Ranking.of(pooled, equal.mean(axis=0), is_inside[pooled.rows], count)
        order = np.argsort(familiarity)
        unusual = familiarity[order[np.searchsorted(equal[0, order].cumsum(), UNUSUAL)]]

        as_equal, as_collection, sure = np.zeros((3, len(familiarity)), np.float32)
        for own, tree in trees.parts(pooled.rows):
            found = softmax.probabilities(pooled.only(own).candidates, count)
            as_equal[own], sure[own] = (
                wrong_up_to(tree, found, pooled.labels[own]),
                sure_up_to(tree, found),
            )
            as_collection[own] = wrong_up_to(tree, found.under(sizes), pooled.labels[own])
        # The taxonomy knows where a stand-in's category belongs. The more categories really are
        # alone, the less it knows that of them, and the fewer of their mistakes a group makes good.
        stands_in = np.arange(len(sure)) >= len(sure) - len(held_out.alone.rows)
        is_lost = stands_in & ~pooled.is_right
        is_lost &= generator().random(len(sure)) < 2 * np.mean(sizes == 1)
        as_equal[is_lost] = as_collection[is_lost] = sure[is_lost]
        # New images may have either mix, and the user may say that they have the collection's.
        wrong = np.array([as_equal, as_equal, as_collection])
        weights = np.stack([equal, by_image, by_image], axis=1).astype(np.float32)
        promise = Promise(
            wrong, weights, familiarity, sure, np.array(UNFAMILIAR), np.array(unusual)
        )
        random = held_out.random
        found = softmax.probabilities(random.candidates, count)
        by_category = ByCategory.fit(held_out, found, trust[random.rows], count)
        return cls(
            softmax, ranking, promise, by_category, Profiles.of(random, held_out.apart, count)
        )

    def judge(
        self,
        candidates: Candidates,
        is_inside: np.ndarray,
        tree: Tree,
        confidence: float,
        mix: np.ndarray | None = None,
        thresholds: tuple[float, float] | None = None,
    ) -> Verdicts:
        """`mix` says how common each category is, if they are not all equally so. `thresholds` are
        the promise's for this confidence, if the caller has them already."""
        probabilities = self.softmax.probabilities(candidates, len(tree.names))
        probabilities = probabilities if mix is None else probabilities.under(mix)
        familiarity, promise = self.ranking.familiarity(candidates, is_inside), self.promise
        nodes = answer_nodes(
            tree, probabilities, promise.needed(familiarity, confidence, thresholds)
        )
        return Verdicts(
            probabilities, familiarity, promise.is_unfamiliar(familiarity, confidence), nodes
        )

    def arrays(self, prefix: str) -> Iterator[tuple[str, np.ndarray]]:
        for part, fields in self._asdict().items():
            yield from ((f"{prefix}{part}_{k}", np.asarray(v)) for k, v in fields._asdict().items())

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str) -> "Calibration":
        none = np.zeros(0)  # in place of what an older file lacks
        return cls(
            Softmax(*(float(arrays[f"{prefix}softmax_{key}"]) for key in Softmax._fields)),
            Ranking(*(arrays[f"{prefix}ranking_{key}"] for key in Ranking._fields)),
            Promise(*(arrays[f"{prefix}promise_{key}"] for key in Promise._fields)),
            ByCategory(*(arrays.get(f"{prefix}by_category_{k}", none) for k in ByCategory._fields)),
            Profiles(*(arrays.get(f"{prefix}profiles_{k}", none) for k in Profiles._fields)),
        )


def softmax_of(held_out: CrossValidation, count: int, weights: np.ndarray | None = None) -> Softmax:
    """Fitted on the images of random folds, and on those of the similar-together folds that score
    lower than nearly all of them. Where one still scores high, another category has taken the
    place of its look-alikes, which says little about new images. `weights` are the pooled images'.
    """
    random, apart, _ = held_out
    is_low = apart.scores[:, 0] < np.quantile(random.scores[:, 0], UNFAMILIAR)
    if weights is None:
        weights = np.concatenate([random.weights, apart.weights, 0 * held_out.alone.weights])
    weights = weights.copy()
    weights[len(random.rows) :][: len(is_low)] *= is_low
    used = np.flatnonzero(weights)
    return fit_softmax(HeldOut.pooled(held_out).only(used), _shares_of_one(weights[used]), count)


def calibration_sample(held_out: CrossValidation) -> CrossValidation:
    drawn = (np.sort(generator().permutation(len(kind.rows))[:MAX_IMAGES]) for kind in held_out)
    return CrossValidation(*map(HeldOut.only, held_out, drawn))


def _weights(held_out: CrossValidation, mix: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(kinds, pooled images) under which the images stand for new ones with this mix: first for
    more like these, and then, if there are such folds, for new specimens and places.

    In both, the images whose categories were left with one image stand in for the categories that
    really have only one.
    """
    random, apart, alone = held_out
    # Twins count as one image. A sample of a large collection lacks other categories too.
    is_whole = len(random.rows) > 0.5 * sizes.sum()
    is_single = np.bincount(random.labels, minlength=len(mix)) == 0 if is_whole else sizes == 1
    singles = mix[is_single].sum() / mix.sum()
    of_random, of_apart = (
        (1 - singles) * _shares_of_one(kind.weights * mix[kind.labels]) for kind in (random, apart)
    )
    rows = [[of_random, 0 * of_apart], [0 * of_random, of_apart]][: 2 if len(apart.rows) else 1]
    return np.array([np.concatenate([*row, singles * alone.weights]) for row in rows])


def _trust_in_labels(random: HeldOut, images: int, count: int) -> np.ndarray:
    """(training images,) 1, or less for an image that plainly belongs to another category.

    Wrong labels look like the surest of mistakes. A few in a hundred would use up all that the
    promise allows, and every answer would be `unknown`. Such an image leads by at least half as
    much as a right answer usually does, and its label has next to no chance. Some are real mistakes
    all the same, so a share of them stays.
    """
    trust, weights = np.ones(images), random.weights
    if random.is_right.any():
        robust = fit_softmax(random, weights, count, RANDOM_LABELS)
        found = robust.probabilities(random.candidates, count)
        leads = random.scores[:, 0] - random.scores[:, 1]
        is_plain = leads >= 0.5 * np.median(leads[random.is_right])
        is_plain &= found.of(random.labels[:, None])[:, 0] < RANDOM_LABELS / 2 / count
        is_plain &= found.listed[:, 0] > 0.9
        trust[random.rows[is_plain]] = PLAIN_MISTAKES / max(weights[is_plain].sum(), PLAIN_MISTAKES)
    return trust


def _shares_of_one(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


def answer_and_kind(tree: Tree, node: int) -> tuple[str, str]:
    if node == tree.root:
        return "unknown", "unknown"
    if node < len(tree.names):
        return tree.names[node], "category"
    return tree.labels[node] if tree.labels else "", "group"
