"""Weight the vectors of a combination's members, and put them side by side."""

from vistax.arrays import RowFiles, write_rows
from vistax.classify.model import batches
from vistax.features.combination import join_vectors
from vistax.features.methods import combination_of
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    combination = combination_of(job.wildcards["features"])
    members = [RowFiles(path) for path in job.input.members]
    blocks = (join_vectors(combination, runs) for runs in zip(*map(batches, members), strict=True))
    write_rows(job.output["vectors"], blocks, len(members[0]))
