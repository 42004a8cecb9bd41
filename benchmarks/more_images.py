"""The report's forecast of what more images gain, against really adding them.

A set with a pool starts from its whole training part, and takes the new images from the pool. Any
other starts from a random half of each category, and takes them from the other half.
"""

import numpy as np
from field_sets import accuracies, chosen_sets, model_of, pool_of, tested
from harness import print_table, started

from vistax.classify.folds import Folds
from vistax.classify.training_set import OnLandmarks
from vistax.collection.dataset.draws import random_ranks
from vistax.collection.dataset.labelled import Dataset
from vistax.evaluation.learning_curve import LearningCurve
from vistax.model.validated import fit_and_validate, untuned
from vistax.pages.report.advice.more_images import advised
from vistax.settings.model import Settings

DRAWS = 3


def images_at_hand(bench, case):
    """The training part and then any pool, their vectors, and the training part's size."""
    results = case.directory / "results"
    images = Dataset.read(results / "splits/splitnone/trainall.tsv")
    vectors = np.load(next(results.glob("runs/*/splitnone/ntrainall/vectors/train.npy")))
    if not case.train.with_name("pool").is_dir():
        return images, vectors, len(images)
    paths, labels, _, pool = pool_of(bench, case)
    known = np.flatnonzero(np.isin(labels, images.names))
    rows = [*images.rows, *({"path": paths[k], "category": labels[k]} for k in known)]
    return Dataset.of(rows), np.vstack([vectors, pool[known]]), len(images)


def trials(bench, case):
    """For each draw: the images before and added, the accuracy before, the forecast, and the gains
    from the advised images and from as many random ones."""
    tested(case)
    (images, vectors, own), test = images_at_hand(bench, case), np.load(case.directory / "test.npz")
    settings = Settings().model_dump() | dict(model_of(case).saved.settings)

    def fit(rows):
        rows = np.sort(rows)
        training = untuned(OnLandmarks, images.only(rows), vectors[rows], settings)
        training, flat, held_out = fit_and_validate(training, Folds.of(training))
        scores = training.learner.recipe.terms(test["vectors"], flat.terms) @ flat.coef + flat.bias
        guesses = np.array(images.names)[scores.argmax(axis=1)]
        return accuracies(guesses, test["labels"])[1], training, held_out.random

    for seed in range(DRAWS):
        rng, labels = np.random.default_rng(seed), images.labels
        has = np.arange(len(images)) < own
        if has.all():
            has = random_ranks(labels, rng) < images.sizes[labels] / 2
        start, spare = np.flatnonzero(has), np.flatnonzero(~has)
        before, training, held_out = fit(start)
        curve = LearningCurve.measure(training, held_out)
        asked = {row["category"]: row["add"] for row in advised(list(curve.rows(images.names)))}
        wanted = np.array([asked.get(name, 0) for name in images.names])
        new = spare[random_ranks(labels[spare], rng) < wanted[labels[spare]]]
        # The test part may lack some rare categories, and says nothing of what they gain.
        each = len(wanted) * curve.gains(np.bincount(labels[new], minlength=len(wanted)))
        forecast = each[np.isin(images.names, test["labels"])].mean()
        ways = new, rng.permutation(spare)[: len(new)]
        gains = [fit(np.append(start, more))[0] - before for more in ways]
        yield len(start), len(new), before, forecast, *gains


def main():
    with started(__doc__) as bench:
        rows = []
        for case in chosen_sets(bench):
            start, new, before, *gains = np.mean(list(trials(bench, case)), axis=0)
            cells = f"{start:,.0f}", f"{new:,.0f}", f"{before:.3f}", *(f"{g:+.3f}" for g in gains)
            rows.append((case.name, *cells))
        print_table(
            f"The average category's accuracy on the test part, as the mean of {DRAWS} draws:",
            ("set", "images", "added", "before", "forecast", "gained", "by as many random images"),
            rows,
        )


if __name__ == "__main__":
    main()
