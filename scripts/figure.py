"""Draw a table."""

from pkgutil import resolve_name

from vistax.figures.style import paper_style, save
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    with paper_style():
        figure = resolve_name(job.settings["draw"])(job.input.table, job.settings["title"])
        save(figure, job.output["figure"])
