"""Two versions of vistax, each in a process of its own, that take turns on the same files.

Nothing of vistax is imported at the top, here or in a script that uses this, since the process of
either version imports both files.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits


def process_for(checkout):
    sys.path.insert(0, str(checkout / "src"))  # a spawned process starts with its parent's path
    pool = ProcessPoolExecutor(1, get_context("spawn"))
    pool.submit(int).result()
    del sys.path[0]
    return pool


def train(model, categories, ntrain, features):
    """Save a model of each category's first files."""
    from vistax.estimators import ImageFeatures, TaxonomyClassifier

    paths = [path for files in categories.values() for path in files[:ntrain]]
    labels = [name for name, files in categories.items() for _ in files[:ntrain]]
    encoder = ImageFeatures(features).fit(paths)
    fitted = TaxonomyClassifier().fit(encoder.transform(paths), labels)
    if hasattr(fitted, "save"):
        fitted.save(model, encoder)
    else:  # as in 08280c3
        from vistax.search.saved import write_model

        saved = fitted.predictor_.saved._replace(vocabulary=encoder.vocabulary_)
        saved.settings.update(encoder.settings_, features=features)
        write_model(saved, model)


@cache
def loaded(model, keep):
    from vistax.search.predictor import Predictor

    return Predictor.load(model, keep)


def answer(model, keep, threads, paths):
    """Each image's category and score."""
    answers = loaded(model, keep).predict(paths, threads=threads)
    return [(each.categories[0], each.scores[0]) for each in answers]


def clocked(function, *arguments):
    """CPU seconds, seconds on the clock, and the result."""
    with threadpool_limits(1):
        cpu, wall = time.process_time(), time.perf_counter()
        found = function(*arguments)
        return time.process_time() - cpu, time.perf_counter() - wall, found


def in_turns(contenders, paths, turn):
    """A contender is a process, a function of a list of files, and the arguments before that list.

    For each, this gives (turns, 2) CPU and wall seconds, and its results for all the files.
    """
    for process, *call in contenders:
        process.submit(*call, paths[:8]).result()  # loads and compiles
    results = [([], []) for _ in contenders]
    for start in range(0, len(paths), turn):
        files = paths[start : start + turn]
        for file in files:
            Path(file).read_bytes()  # so that nobody waits for the disk
        for (process, *call), (seconds, answers) in zip(contenders, results, strict=True):
            *taken, found = process.submit(clocked, *call, files).result()
            seconds.append(taken)
            answers.extend(found)
    return [(np.array(seconds), answers) for seconds, answers in results]
