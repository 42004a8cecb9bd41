"""Write the review page."""

from vistax.pages.review.page import write_review
from vistax.pages.review.questions import Audit
from vistax.tables import read_table
from vistax.workflow.handover import next_run
from vistax.workflow.run.applied_tables import usual_name
from vistax.workflow.run.correcting import read_screened, table_history
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    correcting = job.settings["correcting"]
    assert correcting is not None
    write_review(
        job.output["page"],
        Audit(*(read_table(job.input[name]) for name in Audit._fields)),
        read_screened(job.input.shards, correcting),
        correcting["root"],
        job.settings["title"],
        next_run(usual_name(correcting["file"])),
        job.threads,
        table_history(correcting["file"]),
    )
