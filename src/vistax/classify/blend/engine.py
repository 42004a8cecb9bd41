"""Score new vectors with a fitted blend."""

import numpy as np

from vistax.classify.blend.recipe import Recipe
from vistax.classify.methods import EngineSettings
from vistax.classify.scoring.dense import Dense


class Engine(Dense):
    most_without_numba = 4_000_000

    def __init__(self, record: np.ndarray, settings: EngineSettings) -> None:
        self.recipe = Recipe.from_record(record)

    def encode(self, vectors: np.ndarray) -> np.ndarray:
        return self.recipe.terms(super().encode(vectors))
