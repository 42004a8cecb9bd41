"""A search's work: counted exactly in multiply-adds, and estimated in time.

The estimate ranks the strategies. A clock would make the saved model differ from run to run.
"""

from typing import Any

import numpy as np

from vistax.classify.model import BATCH, Engine
from vistax.lanes import WIDTH

# Nanoseconds, fitted to the timings on one AVX2 core. Only their ratios matter.
ENCODE = {False: 0.1, True: 5.0}  # for each entry of dense or sparse codes
STRONGEST = 1.5
SINGLE = {False: 0.15, True: 1.7}  # for each entry, with one classifier
LANE = {False: 0.4, True: 1.9}  # for each entry, with up to 16 classifiers side by side
VISIT = 60.0  # to handle an image, or one category on its list
PROBABILITY = 2.5  # of one category, from its log odds
FETCH = 0.4  # for each weight of a dense table that must come from main memory
CACHED = 4e6  # weights that need not
CALL = 40_000.0  # for each step of a batch


class Tally:
    def __init__(self, engine: Engine, categories: int) -> None:
        self.engine, self.categories = engine, categories
        self.entries = 0.0  # the multiply-adds of one flat classifier, over all images
        self.multiply_adds = self.nanoseconds = self.flat_nanoseconds = 0.0

    @property
    def classifiers(self) -> float:
        """For each image, in units of one flat classifier."""
        return self.multiply_adds / self.entries if self.entries else float(self.categories)

    @property
    def speed(self) -> float:
        """Estimated, as a multiple of flat's."""
        return self.flat_nanoseconds / self.nanoseconds

    def meet(self, codes: Any, strongest: bool) -> None:
        """Take note of a new batch."""
        work, sparse = self.engine.work(codes), self.engine.sparse
        entries = float(work.sum())
        self.entries += entries
        self.nanoseconds += entries * (ENCODE[sparse] + strongest * STRONGEST)
        lanes = -(-self.categories // WIDTH)
        self.flat_nanoseconds += entries * (ENCODE[sparse] + lanes * LANE[sparse])
        self.flat_nanoseconds += len(work) * (0.3 * self.categories + CALL / BATCH)

    def add(self, codes: Any, images: np.ndarray, width: int) -> None:
        """Count `width` classifiers for each of these images, which may be listed many times."""
        sparse, work = self.engine.sparse, float(self.engine.work(codes)[images].sum())
        self.multiply_adds += work * width
        each = SINGLE[sparse] if width == 1 else -(-width // WIDTH) * LANE[sparse]
        self.nanoseconds += work * each + VISIT * len(images) + CALL
        if width == 1 and not sparse and codes.shape[1] * self.categories > CACHED:
            self.nanoseconds += FETCH * work

    def add_scan(self, images: int, rank: int, categories: int) -> None:
        """Count every category's probability, from points in an embedding."""
        self.multiply_adds += images * rank * categories
        each = rank * -(-categories // WIDTH) * LANE[False] + PROBABILITY * categories + VISIT
        self.nanoseconds += images * each + CALL

    def add_cells(self, visits: int, means: int, rank: int) -> None:
        """Count visits to cells of an inverted file, which hold so many means in all."""
        self.multiply_adds += means * rank
        self.nanoseconds += VISIT * visits + means / WIDTH * rank * LANE[False] + CALL
