"""List the most confused pairs, and their images."""

import numpy as np

from vistax.dataset.labelled import Dataset
from vistax.tables import write_table
from vistax.taxonomy.affinity import from_trials
from vistax.taxonomy.pairs import COLUMNS, IMAGE_COLUMNS, images_behind, most_confused
from vistax.taxonomy.subset import numbers_of
from vistax.workflow.stages import evidence
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    images, trials = Dataset.read(job.input.train), evidence.trials(job.input.trials)
    names = np.array(images.names, object)
    kept = numbers_of(job.settings["subset"], list(names))
    confusion = from_trials(trials, len(names), "confusion")[kept][:, kept]
    pairs = most_confused(confusion, list(names[kept]))
    held = np.concatenate([trial.rows for trial in trials])
    answers = names[np.concatenate([trial.guesses[:, 0] for trial in trials])]
    write_table(job.output["pairs"], pairs, COLUMNS)
    write_table(
        job.output["images"], images_behind(pairs, images.rows, held, answers), IMAGE_COLUMNS
    )
