"""Time several ways of answering on the same files. They take turns, so that all meet one load."""

import time
from pathlib import Path

import numpy as np


def answering(model, threads=1):
    """A contender that answers with this `Predictor`."""
    return lambda paths: list(model.predict(paths, threads=threads))


def in_turns(contenders, paths, turn):
    """(contenders, 2) CPU seconds and seconds on the clock. A contender takes a list of files."""
    for contender in contenders:
        contender(paths[:8])  # loads and compiles
    seconds = np.zeros((len(contenders), 2))
    for start in range(0, len(paths), turn):
        files = paths[start : start + turn]
        for file in files:
            Path(file).read_bytes()  # so that nobody waits for the disk
        for own, contender in zip(seconds, contenders, strict=True):
            cpu, wall = time.process_time(), time.perf_counter()
            contender(files)
            own += time.process_time() - cpu, time.perf_counter() - wall
    return seconds
