"""Draw the most confused pairs."""

from vistax.plots.confused_pairs import draw_pairs
from vistax.tables import read_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images = read_table(job.input.images) if job.settings["has_images"] else []
    title = f"{job.settings['title']}: the most confused pairs"
    draw_pairs(read_table(job.input.pairs), images, job.output["figure"], title)
