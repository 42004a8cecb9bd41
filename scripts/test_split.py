"""Choose a split's test images."""

import logging

from vistax.collection.dataset.splits import Split, remarks_on_test
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, settings = read_table(job.input.images), job.settings
    split = Split(settings["largest_ntrain"], settings["seed"], job.wildcards["split"])
    rows = split.test(images, settings["ntest"])
    write_table(job.output["table"], rows, ["path", "category"])
    for remark in remarks_on_test(images, rows):
        logging.getLogger("vistax.splits").warning("%s", remark)
