"""Turn the detectors' scores into curves, rates and examples."""

import pandas as pd

from vistax.studies.experiments.interest_tables import example_rows, rate_rows, roc_rows
from vistax.tables import read_frame, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    scores = [read_frame(table, ["path", "category"]) for table in job.input.scores]
    costs = (read_frame(table, ["detector"]) for table in job.input.costs)
    rates = [row for split in zip(scores, costs, strict=True) for row in rate_rows(*split)]
    write_table(job.output["rates"], rates)
    write_table(job.output["table"], roc_rows(scores, pd.DataFrame(rates)))
    write_table(job.output["examples"], example_rows(scores[0]))
