"""Download a pretrained network, and note its revision."""

import json
from pathlib import Path

from vistax.encoders.hub import fetch
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    Path(job.output["encoder"]).write_text(json.dumps(fetch(job.settings["encoder"])) + "\n")
