"""Write the vocabulary, and under each training or test image's digest its words."""

from vistax.arrays import write_archive
from vistax.progress import mapped
from vistax.studies.unsupervised.listing import files_of
from vistax.studies.unsupervised.words import detect, learn_centres
from vistax.tables import read_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    rows, settings = read_table(job.input.images), job.settings
    train = files_of(rows, "train")
    centres = learn_centres(list(train.values()), settings, job.rng())
    files = train | files_of(rows, "test")
    paths = list(files.values())
    bags = mapped(lambda path: detect(path, centres, settings), paths, job.threads, "images")
    write_archive(job.output["words"], [("centres", centres), *zip(files, bags, strict=True)])
