"""Choose the views in which the network sees this collection's pictures."""

import json
from pathlib import Path

import numpy as np

from vistax.encoders.hub import read_fetched
from vistax.features.pixel_scale import read_scale
from vistax.features.storage.reuse import FOLDER
from vistax.features.storage.shards import write_shard
from vistax.features.viewing import WITHOUT_COLLECTION
from vistax.model.view_trials import chosen_or_remembered
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, output = loading.training_images(job), Path(job.output["views"])
    settings = job.settings | read_fetched(job.input.encoder) | read_scale(job.input.scale)
    # Confirmed images have no say: another choice would send them through the network again.
    images = images.only(np.flatnonzero(~images.is_confirmed))
    if not len(images) and settings["framing"] == "auto":
        settings |= {"framing": WITHOUT_COLLECTION.framing}
    digests, memory = loading.digests(job, images), output.parent / FOLDER / "choice.json"
    chosen, described = chosen_or_remembered(images, digests, settings, job.threads, memory)
    output.write_text(json.dumps(chosen, indent=1))
    write_shard(job.output["sample"], list(described), described.values())
