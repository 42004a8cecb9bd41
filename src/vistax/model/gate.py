"""Fit the clutter gate, which a saved model asks before it classifies."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypedDict

import numpy as np

from vistax.cascade.branch import fit_branch
from vistax.classify.methods import EngineSettings
from vistax.classify.training_set import TrainingSet
from vistax.collection.dataset.draws import random_ranks
from vistax.collection.dataset.labelled import Dataset, Row
from vistax.slices import slice_of


class GateSettings(TypedDict):
    interest_images: int
    gate_c: float
    gate_passes: float


class Clutter(NamedTuple):
    rows: Sequence[Row]  # in random order
    vectors: np.ndarray


def fit_gate(
    objects: TrainingSet, clutter: Clutter, settings: GateSettings, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """A `Gate`'s arrays: up to `interest_images` objects, evenly by category, against `clutter`.

    Its threshold passes `gate_passes` of those objects, each scored while it was held out.
    """
    labels = objects.images.labels
    by_rank = np.lexsort((rng.random(len(labels)), random_ranks(labels, rng)))
    chosen = np.sort(by_rank[: settings["interest_images"]])
    both = with_clutter(objects.only(chosen), clutter)
    both = replace(both, settings=both.settings | {"branch_c": settings["gate_c"]})
    rows = np.arange(len(both.images))
    sides = (rows < len(chosen)).astype(int)
    branch = fit_branch(both.learner, rows, sides, sides, rng)
    threshold = np.quantile(branch.scores[sides == 1], 1 - settings["gate_passes"])
    data, model = both.detached(branch.model)
    model = model._replace(bias=(model.bias - threshold).astype(np.float32))
    engine = json.dumps(slice_of(both.settings, EngineSettings))
    return dict(model.arrays()) | {"data": data, "settings": np.array(engine)}


def with_clutter(objects: TrainingSet, clutter: Clutter) -> TrainingSet:
    """Clutter becomes the last category, under the empty name that no other can have."""
    rows = [*objects.images.rows, *({**row, "category": ""} for row in clutter.rows)]
    return objects.plus(Dataset(rows, (*objects.images.names, "")), clutter.vectors)
