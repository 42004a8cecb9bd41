"""Put the vocabularies of a combination's members into one file."""

from vistax.arrays import read_archive, write_archive
from vistax.features.combination import join_vocabularies
from vistax.features.methods import members
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    names = members(job.wildcards["features"])
    vocabularies = dict(zip(names, map(read_archive, job.input.members), strict=True))
    write_archive(job.output["vocabulary"], join_vocabularies(vocabularies))
