"""Draw the demo set. It is the same whatever the seed, as a real collection is."""

from vistax.collection.sources.demo import draw_demo
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    draw_demo(job.output["folder"], seed=0)
