"""A cascade's measured speed at every depth and leakage, with the work that they share timed once.

All of them encode an image in the same way. At one leakage, a deeper cascade also takes the same
first steps as a shallower one, and differs only in what it does where that one stops.

Other jobs on the machine slow a thread in spells of a second or so. A probe, the flat classifier on
a few images, is therefore timed before and after each piece of work, which is counted in probes.
"""

import math
import time
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np

from vistax.cascade.descent import Answers, Arrivals, Cascade, Thresholds
from vistax.classify.scoring.timing import MAX_SECONDS, TIMED_IMAGES, shuffled_sample
from vistax.progress import tracked

MIN_ROUNDS, MAX_ROUNDS = 2, 9
ENOUGH_SECONDS = 0.5  # after which no round beyond MIN_ROUNDS starts
PROBE_SHARE = 1 / 16  # of a batch


def measure_speeds(
    cascade: Cascade, needs: Sequence[Thresholds], vectors: np.ndarray
) -> tuple[float, np.ndarray]:
    """Images per second: flat's, and (needs, depths) the cascade's under each set of thresholds."""
    sample = shuffled_sample(vectors, TIMED_IMAGES)
    rounds, begun = [], time.thread_time()
    for number in range(1, MAX_ROUNDS + 1):
        watches = [_Stopwatch(cascade, batch) for batch in cascade.batches(sample)]
        rounds.append([watch.round(needs) for watch in watches])
        if time.thread_time() - begun > (ENOUGH_SECONDS if number >= MIN_ROUNDS else MAX_SECONDS):
            break
    # Each batch's median over the rounds.
    probe, encoding, flat, depths = (
        np.median([[timings[part] for timings in batches] for batches in rounds], axis=0)
        for part in range(len(_Timings._fields))
    )

    def speed(probes: np.ndarray) -> np.ndarray:
        seconds = encoding.sum() + np.tensordot(probe, probes, 1)
        return np.round(len(sample) / np.maximum(seconds, 1e-6), 1)

    return float(speed(flat)), speed(depths)


class _Timings(NamedTuple):
    probe: float  # seconds
    encoding: float  # seconds
    flat: float  # probes, from codes to answers
    depths: np.ndarray  # (needs, depths) the same for the cascades


class _Stopwatch:
    """Times a cascade's steps on one batch."""

    def __init__(self, cascade: Cascade, batch: np.ndarray) -> None:
        self.cascade, self.batch, self.answers = cascade, batch, Answers.blank(len(batch))
        self.at_root = {cascade.tree.root: np.arange(len(batch))}
        self.probed = {cascade.tree.root: np.arange(math.ceil(PROBE_SHARE * len(batch)))}

    def round(self, needs: Sequence[Thresholds]) -> _Timings:
        start = time.thread_time()
        self.codes = self.cascade.engine.encode(self.batch)
        encoding = time.thread_time() - start
        self.probes = [self._step(self.probed, {})[1]]
        # Every cascade is compared with flat, so flat is timed both first and last.
        flat = [self._in_probes(self._step(self.at_root, {})[1])]
        depths = [self._descend(needed) for needed in tracked(needs, len(needs), "leakages timed")]
        flat.append(self._in_probes(self._step(self.at_root, {})[1]))
        by_depth = np.reshape(depths, (len(needs), self.cascade.depth))
        return _Timings(median(self.probes), encoding, median(flat), by_depth)

    def _descend(self, needed: Thresholds) -> np.ndarray:
        """(depths,) the probes that it takes to pass the images down so far, and classify them."""
        arrivals, passing = [self.at_root], []
        for _ in range(self.cascade.depth):
            below, seconds = self._step(arrivals[-1], needed)
            arrivals.append(below)
            passing.append(seconds)
        passed = self._in_probes(np.cumsum(passing))
        # Not between the steps above, which would then find their tables in the cache.
        stopping = [self._step(reached, {})[1] for reached in arrivals[1:]]
        return passed + self._in_probes(np.array(stopping))

    def _in_probes(self, seconds: Any) -> Any:
        """The time of the work just done, over that of the probes on either side of it."""
        self.probes.append(self._step(self.probed, {})[1])
        return seconds / max(fmean(self.probes[-2:]), 1e-9)

    def _step(self, arrivals: Arrivals, needed: Thresholds) -> tuple[Arrivals, float]:
        start = time.thread_time()
        below = self.cascade.step(self.codes, arrivals, needed, self.answers)
        return below, time.thread_time() - start
