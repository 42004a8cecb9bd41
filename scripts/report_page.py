"""Write the report."""

from pathlib import Path

from vistax.experiments.findings import describe_data, headlines, versions
from vistax.figures.report_page import Report, write_report
from vistax.settings.model import Settings
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    settings, tables = job.settings, {Path(path).stem: path for path in job.input.tables}
    report = Report(
        title=settings["title"],
        headlines=headlines(tables),
        data=describe_data(tables, settings["config"], settings["has_images"]),
        figures={Path(path).stem: path for path in job.input.figures},
        tables=tables,
        method=settings["method"],
        tree_picture=job.input.tree_picture,
        tree_page=job.input.tree_page,
        pairs=job.input.pairs,
        settings=settings["config"],
        defaults=Settings().model_dump(mode="json"),
        versions=versions(),
    )
    write_report(report, job.output["page"])
