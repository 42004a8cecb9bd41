"""Compare fragments with wavelets in one split."""

import numpy as np

from vistax.features.baselines.miniature import describe
from vistax.features.pictures import all_readable
from vistax.studies.analyses.fragment_study import compare, divide, fragment_table
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    settings, wanted = job.settings, job.settings["fragment_object"]
    train, test = divide(read_table(job.input.images), settings["seed"], job.wildcards["split"])
    described = describe([row["path"] for row in train + test], settings, job.threads)
    pictures = np.array([picture for (picture,) in all_readable(described)])
    labels = np.array([row["category"] == wanted for row in train + test], int)
    rows, chosen = compare(pictures, labels, len(train), settings, job.rng())
    about = job.identity() | {"object": wanted, "ntrain": len(train) // 2}
    write_table(job.output["accuracy"], (row | about for row in rows))
    write_table(job.output["fragments"], fragment_table(chosen, train, settings["fragment_side"]))
