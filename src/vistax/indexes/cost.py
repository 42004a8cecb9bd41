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
VISIT, CHILD = 60.0, 2.5  # to handle a visit, and each of its scores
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

    def add(
        self,
        codes: Any,
        images: np.ndarray,
        groups: np.ndarray,
        edges: np.ndarray,
        embedded: bool = False,
        routing: bool = False,
    ) -> None:
        """Count the scores of these pairs. `embedded` codes are points in the embedding."""
        sparse = self.engine.sparse and not embedded
        work = np.full(len(images), codes.shape[1]) if embedded else self.engine.work(codes)[images]
        widths = edges[groups + 1] - edges[groups]
        self.multiply_adds += float(work.astype(float) @ widths)
        each = np.where(widths == 1, SINGLE[sparse], -(-widths // WIDTH) * LANE[sparse])
        self.nanoseconds += (
            work @ each + VISIT * len(images) + CHILD * routing * widths.sum() + CALL
        )
        if not sparse and len(images) and work[0] * edges[-1] > CACHED:
            self.nanoseconds += (
                FETCH * work[0] * widths[np.unique(groups, return_index=True)[1]].sum()
            )
