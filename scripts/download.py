"""Fetch a published set."""

from vistax.images.download import fetch
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    archive = job.settings["download"]
    fetch(archive["url"], archive["md5"], archive["folder"], job.output["folder"])
