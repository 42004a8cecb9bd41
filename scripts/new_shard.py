"""Take one shard of the new images through the model's stages."""

from vistax.evaluation.seen import see_pictures, see_vectors
from vistax.features.kept_batch import OUTPUTS
from vistax.search.predictor import Predictor
from vistax.workflow.run.job import Job, log
from vistax.workflow.run.new_images import listed


def main(job: Job) -> None:
    model, paths = Predictor.load(job.input.model), list(listed(job))
    if model.saved.takes_pictures:
        seen = see_pictures(model, paths, job.threads, with_digests=True, kept_in=OUTPUTS)
    else:
        seen = see_vectors(model, str(job.settings["source"]), paths)
    if seen.errors:
        log.warning("Skipped %d of %d files. %s", len(seen.errors), len(paths), seen.errors[0])
    seen.write(job.output["shard"])
