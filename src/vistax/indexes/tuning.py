"""Find out, on training images alone, how much accuracy each way of searching keeps."""

from dataclasses import replace

import numpy as np

from vistax.classify.flat import Flat
from vistax.classify.model import Model
from vistax.classify.training_set import TrainingSet
from vistax.dataset.draws import NEVER
from vistax.indexes.designs import Builder, designs
from vistax.indexes.embedding import prunes
from vistax.indexes.folds import Folds
from vistax.indexes.options import Option, SearchOptions, pareto_front
from vistax.indexes.validation import Validation
from vistax.progress import tracked
from vistax.seeds import generator
from vistax.taxonomy.tree import Tree

VALIDATED = 8000  # images: folds are held out in turn until there are as many
LOWEST_SHARE = 0.5  # of flat accuracy, below which an option is of no use
TAXONOMY_BRANCHING = 16


def tune(
    training: TrainingSet, vectors: np.ndarray, flat: Model, given: Tree | None
) -> tuple[SearchOptions, Tree]:
    """Validate every design, and build from all the images those that are best at something.

    Given no taxonomy, it returns a k-means tree as one.
    """
    names, labels, rng = training.images.names, training.images.labels, training.rng("search")
    options, engine = (
        [Option("flat", "", -1, 0.0, 1.0, 0.0, float(len(names)), 1.0)],
        training.engine(),
    )
    tried = designs(len(names), prunes(engine, vectors), bool(given))
    folds, seed = Folds(training, flat, rng), int(rng.integers(2**63))
    if not tried or (folds.folds == NEVER).mean() > 0.5:
        return SearchOptions(options, {}), given or Tree(
            names, (*[()] * len(names), (*range(len(names)),))
        )

    validation, validated = Validation(labels, tried), 0
    for fold in sorted(set(folds.folds.tolist()) - {NEVER}):
        if validated < VALIDATED:
            rows = generator(seed, fold).permutation(np.flatnonzero(folds.folds == fold))
            rows, without = rows[:VALIDATED], frozenset([fold])
            builder = Builder(folds, without, engine, vectors, given, seed)
            validation.run(builder, Flat(engine, folds.model(without)), vectors[rows], labels[rows])
            validated += len(rows)
            del builder

    found = [option for option in validation.options() if option.sure_share >= LOWEST_SHARE]
    for strategy in dict.fromkeys(design.strategy for design in tried):
        own = [option for option in found if option.strategy == strategy]
        options += sorted(
            {*pareto_front(own), *pareto_front(own, False)}, key=lambda o: (-o.classifiers, o)
        )
    builder = Builder(folds, frozenset(), engine, vectors, given, seed)
    numbers = sorted({option.index_number for option in options[1:]})
    indexes = {n: builder.index(tried[n]) for n in tracked(numbers, len(numbers), "indexes")}
    return SearchOptions(options, indexes), given or replace(
        builder.tree(TAXONOMY_BRANCHING), names=names
    )
