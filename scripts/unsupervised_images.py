"""List the pictures at any depth, and those that cannot be read."""

from vistax.studies.unsupervised.intake import take_in
from vistax.tables import write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    # The demo and a download are inputs, whose paths a workflow that uses this one may change.
    source = job.input.folder[0] if job.input.folder else str(job.settings["source"])
    used, skipped = take_in(source, job.settings, job.threads)
    write_table(job.output["images"], used, ["path", "label", "part", "digest"])
    write_table(job.output["skipped"], skipped, ["path", "reason"])
