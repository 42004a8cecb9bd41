"""Find out, on training images alone, how much accuracy each way of searching keeps."""

from typing import NamedTuple

import numpy as np

from vistax.arrays import ChosenRows, Rows
from vistax.classify.flat import Flat
from vistax.classify.held_out import CANDIDATES, CrossValidation, HeldOut
from vistax.classify.model import Model
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import NEVER
from vistax.indexes.designs import build_indexes, designs
from vistax.indexes.folds import Folds
from vistax.indexes.guided import Search
from vistax.indexes.index import Index
from vistax.indexes.options import Option, SearchOptions, pareto_front
from vistax.indexes.validation import Validation
from vistax.seeds import generator

VALIDATED = 10_000  # images: folds are held out in turn until there are as many
LOWEST_SHARE = 0.5  # of flat accuracy, below which an option is of no use
# A category of one or two images cannot be validated, and is the kind that a search misses most.
# So this share of its accuracy is taken to be lost.
UNSEEN_LOSS = 0.5


class Round(NamedTuple):
    """One fold's images, with a flat model and indexes that were built without them."""

    rows: np.ndarray
    model: Model
    indexes: list[Index]


def tune(training: TrainingSet, vectors: Rows, flat: Model) -> SearchOptions:
    """Validate every design, and build from all the images those that are best at something."""
    labels, engine, folds = training.images.labels, training.engine(), Folds(training, flat)
    only_flat, whole = SearchOptions.flat_alone(len(flat.bias)), Flat(engine, flat)
    tried = designs(whole, vectors)
    if not tried or (folds.folds == NEVER).mean() > 0.5:
        return only_flat

    seed, validation = int(training.rng("search").integers(2**63)), Validation(labels, tried, whole)
    rounds: list[Round] = []
    for fold in sorted(set(folds.folds.tolist()) - {NEVER}):
        if sum(len(earlier.rows) for earlier in rounds) < VALIDATED:
            rows = generator(seed, fold).permutation(np.flatnonzero(folds.folds == fold))
            rows, without = rows[:VALIDATED], frozenset([fold])
            model, built = folds.model(without), build_indexes(tried, folds, without, vectors, seed)
            rounds.append(Round(rows, model, built))
            validation.run(built, Flat(engine, model), ChosenRows(vectors, rows), labels[rows])

    options = only_flat.options
    doubt = UNSEEN_LOSS * float(np.mean(np.bincount(labels, folds.folds != NEVER) == 0))
    found = [option._replace(error=option.error + doubt) for option in validation.options()]
    found = [option for option in found if option.sure_share >= LOWEST_SHARE]
    best = {*pareto_front(found), *pareto_front(found, by_speed=False)}
    options += sorted(best, key=lambda option: (-option.classifiers, option))
    numbers = sorted({option.index_number for option in best})
    built = build_indexes([tried[n] for n in numbers], folds, frozenset(), vectors, seed)
    indexes = dict(zip(numbers, built, strict=True))
    usable = [option for option in pareto_front(options) if option.index_number >= 0]
    return SearchOptions(options, indexes, _candidates(usable, rounds, training, vectors))


def _candidates(
    options: list[Option], rounds: list[Round], training: TrainingSet, vectors: Rows
) -> dict[Option, CrossValidation]:
    """What each search finds for held-out images. A search that misses rivals would seem too sure
    of its answer, so each is calibrated on its own findings."""
    parts: dict[Option, list] = {option: [] for option in options}
    engine, top = training.engine(), min(CANDIDATES, len(training.images.names))
    for rows, model, indexes in rounds:
        flat, held = Flat(engine, model), ChosenRows(vectors, rows)
        for number in sorted({option.index_number for option in options}):
            classify = Search(flat, indexes[number]).classify
            for option in (option for option in options if option.index_number == number):
                parts[option].append((rows, classify(held, option.limit, top=top)))
    found = {option: HeldOut.join(training.images.labels, own) for option, own in parts.items()}
    return {option: CrossValidation.of_random_folds(own) for option, own in found.items()}
