"""Fetch a published set."""

from vistax.collection.sources.download import fetch
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    archive = job.settings["download"]
    fetch(archive["url"], archive["md5"], archive["folder"], job.output["folder"])
