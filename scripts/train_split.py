"""Choose a split's training images."""

from vistax.collection.dataset.splits import TRAINING_COLUMNS, Split, every_image
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, ntrain, number = (
        read_table(job.input.images),
        job.wildcards["ntrain"],
        job.wildcards["split"],
    )
    if number == "none":
        rows = every_image(images)
    elif number == "both":
        rows = every_image(images, with_test=True)
    else:
        split = Split(job.settings["largest_ntrain"], job.settings["seed"], number)
        rows = split.training(images, "all" if ntrain == "all" else int(ntrain))
    write_table(job.output["table"], rows, TRAINING_COLUMNS)
