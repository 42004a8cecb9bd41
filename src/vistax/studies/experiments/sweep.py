"""The first split's accuracy and the trials' time, as one setting of the trials is varied."""

import time
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from vistax.cascade.branch import decide, fit_branch
from vistax.classify.model import batch_scores
from vistax.classify.training_set import TrainingSet
from vistax.progress import tracked
from vistax.seeds import generator
from vistax.taxonomy.affinity import from_trials
from vistax.taxonomy.confusion import TRAINED_ON, Trial, run_trial
from vistax.taxonomy.divisive import symmetric
from vistax.taxonomy.spectral import splitter
from vistax.taxonomy.trial_settings import LearningSettings

TRIALS = (1, 3, 10, 30)
HELD_OUT = (1, 2, 3, 5)
TRAINING = (1, 2, 3, 5, 10, 20, 50)
LEAKAGE = 0.5

Point = tuple[int, int, int]  # trials, and a category's images that each holds out and trains on


def points(ntrain: int, settings: LearningSettings) -> list[tuple[str, Point]]:
    """Each point, with the setting that it varies. The others keep their values if they can."""
    trials, nver = settings["trials"], min(settings["nver"], ntrain - 1)
    available, nskip = ntrain - nver, settings["nskip"]
    kept = min(TRAINED_ON, available) if nskip is None else max(1, available - nskip)
    held = sorted({nver, *(count for count in HELD_OUT if count < ntrain)})
    sizes = sorted({kept, available, *(count for count in TRAINING if count < available)})
    return [
        *(("trials", (count, nver, kept)) for count in sorted({trials, *TRIALS})),
        *(("nver", (trials, count, min(kept, ntrain - count))) for count in held),
        *(("nskip", (trials, nver, count)) for count in sizes),
    ]


def sweep_rows(
    training: TrainingSet,
    vectors: np.ndarray,
    truth: np.ndarray,
    settings: LearningSettings,
    seed: int,
) -> Iterator[dict[str, Any]]:
    """A row for each point, with spectral groups. Points share the trials they have in common.

    Where categories are uneven, a row's `nskip` and `trained_on` are those of the median category
    among the ones that can hold an image out.
    """
    labels, learner, engine = training.images.labels, training.learner, training.engine()
    rows, count = np.arange(len(labels)), int(labels.max()) + 1
    sizes = training.images.sizes
    ntrain = int(np.median(sizes[sizes > 1])) if sizes.max() > 1 else 2
    # As in the main job: unless nskip is set, a large category trains on no more than the others.
    before_skipping = sizes[labels] if settings["nskip"] is None else ntrain
    labels_were_seen = training.images.labels_were_seen.any()

    @cache
    def trial(number: int, nver: int, kept: int) -> tuple[Trial, float]:
        start, rng = time.thread_time(), generator(seed, "trial", number)
        done = run_trial(training, nver, before_skipping - nver - kept, rng)
        return done, time.thread_time() - start

    @cache
    def measure(trials: int, nver: int, kept: int) -> dict[str, Any]:
        done, seconds = zip(*(trial(number, nver, kept) for number in range(trials)), strict=True)
        affinity, rng = symmetric(from_trials(done, count, settings["affinity"])), generator(seed)
        groups = splitter(rng, branches=2)(affinity, np.arange(count)) if count > 2 else [0, 1]
        sides = np.unique(groups, return_inverse=True)[1]
        branch = fit_branch(learner, rows, labels, sides[labels], rng)
        scorer = engine.compile(branch.model)
        choice, confidence = decide(np.concatenate(list(batch_scores(engine, scorer, vectors))))
        held_choice, held_confidence = decide(branch.scores)
        threshold = np.quantile(held_confidence, 1 - LEAKAGE)
        right, passed = choice == sides[truth], confidence >= threshold
        held_right = (held_choice == sides[labels])[held_confidence >= threshold]
        return {
            "trials": trials,
            "nver": nver,
            "nskip": ntrain - nver - kept,
            "trained_on": kept,
            "accuracy": round(right[passed].mean(), 6) if passed.any() else None,
            "realised_leakage": round(passed.mean(), 6),
            "accuracy_of_all": round(right.mean(), 6),
            "training_accuracy": None if labels_were_seen else round(held_right.mean(), 6),
            "largest_group": round(np.bincount(sides).max() / count, 6),
            "seconds": round(sum(seconds), 5),
        }

    trial(-1, 1, 1)  # loads the compiled code, which no trial should be charged for
    wanted = points(ntrain, settings)
    for varied, point in tracked(wanted, len(wanted), "settings"):
        yield {"varied": varied} | measure(*point)
