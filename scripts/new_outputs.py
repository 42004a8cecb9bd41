"""Keep the network's outputs for one shard of the new images, in the last stage's views."""

from pathlib import Path

from vistax.evaluation.seen import Seen
from vistax.model.file import read_model
from vistax.progress import tracked
from vistax.workflow.run.job import Job
from vistax.workflow.run.labelling import vectors_of_pictures


def main(job: Job) -> None:
    paths = Seen.read(job.input.shard).paths
    batches = vectors_of_pictures(read_model(job.input.model), paths, job.threads)
    done = tracked((digest for batch in batches for digest in batch.digests), len(paths), "images")
    Path(job.output["done"]).write_text("".join(f"{digest}\n" for digest in done))
