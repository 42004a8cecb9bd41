"""Compare each level of the taxonomy with the labels, on the images that have one."""

from vistax.studies.unsupervised.agreement import agreement_by_level
from vistax.studies.unsupervised.listing import require_labels
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    labels = {row["path"]: row["label"] for row in read_table(job.input.images) if row["label"]}
    require_labels(len(set(labels.values())))
    nodes = {row["path"]: row["node"] for row in read_table(job.input.assignments)}
    rows = agreement_by_level(list(labels.values()), [nodes[path] for path in labels])
    write_table(job.output["table"], rows)
