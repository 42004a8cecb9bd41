"""Keep each image's best categories while its scores come in, piece by piece.

`answers` and their `best` scores are both (images, count), in falling order of the scores. A tie
goes to the lower category, as in argmax.
"""

import numpy as np
from numba import njit

Array = np.ndarray
RUN = 64  # scores that are passed over at once, if none is high enough


@njit(cache=True, nogil=True)
def merge_columns(scores: Array, first: int, answers: Array, best: Array) -> None:
    """Take in (images, columns) scores of the categories from `first` on."""
    for image in range(len(scores)):
        for start in range(0, scores.shape[1], RUN):
            run, lowest, high_enough = scores[image, start : start + RUN], best[image, -1], 0
            for k in range(len(run)):
                high_enough += run[k] > lowest
            for k in range(len(run) if high_enough else 0):
                if run[k] > lowest:
                    insert(answers, best, image, first + start + k, run[k])


@njit(cache=True, nogil=True)
def merge_pairs(
    images: Array, categories: Array, scores: Array, answers: Array, best: Array
) -> None:
    """Take in one score for each pair of an image and a category."""
    for pair in range(len(images)):
        insert(answers, best, images[pair], categories[pair], scores[pair])


@njit(cache=True, nogil=True, inline="always")
def insert(answers: Array, best: Array, image: int, category: int, score: float) -> None:
    place = last = best.shape[1] - 1
    while place >= 0 and score >= best[image, place]:
        if score == best[image, place] and category > answers[image, place]:
            break
        if place < last:
            answers[image, place + 1] = answers[image, place]
            best[image, place + 1] = best[image, place]
        answers[image, place], best[image, place] = category, score
        place -= 1
