"""Draw a table."""

from pkgutil import resolve_name

from vistax.plots.style import paper_style, save
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    with paper_style():
        figure = resolve_name(job.settings["draw"])(job.input.table, job.settings["title"])
        save(figure, job.output["figure"])
