"""Write vectors as ARFF."""

from vistax.arrays import map_rows
from vistax.collection.dataset.labelled import Dataset
from vistax.studies.analyses.arff import write_arff
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, vectors = (
        Dataset.read(job.input.train).read_test(job.input.images),
        map_rows(job.input.vectors),
    )
    write_arff(job.output["arff"], job.settings["relation"], vectors, images.names, images.labels)
