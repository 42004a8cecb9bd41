"""List the most confused pairs, and their images."""

import numpy as np

from vistax.collection.dataset.labelled import Dataset
from vistax.tables import write_table
from vistax.taxonomy.pairs import (
    COUNTED_COLUMNS,
    IMAGE_COLUMNS,
    images_behind,
    most_confused_in_trials,
)
from vistax.taxonomy.subset import numbers_of
from vistax.workflow.run import evidence
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, trials = Dataset.read(job.input.train), evidence.trials(job.input.trials)
    names = np.array(images.names, object)
    kept = numbers_of(job.settings["subset"], list(names))
    pairs = most_confused_in_trials(trials, images.names, kept)
    held = np.concatenate([trial.rows for trial in trials])
    answers = names[np.concatenate([trial.guesses[:, 0] for trial in trials])]
    write_table(job.output["pairs"], pairs, COUNTED_COLUMNS)
    write_table(
        job.output["images"], images_behind(pairs, images.rows, held, answers), IMAGE_COLUMNS
    )
