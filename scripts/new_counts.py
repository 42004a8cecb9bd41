"""Count each sample of the new images."""

from vistax.collection.correcting.confirmations import Confirmations
from vistax.evaluation.counts import TABLE_COLUMNS, checks_of, count_samples
from vistax.model.file import model_id
from vistax.search.predictor import Predictor
from vistax.tables import write_table
from vistax.workflow.run.job import Job
from vistax.workflow.run.new_images import corrections, listed, seen_images


def main(job: Job) -> None:
    model, seen, table = Predictor.load(job.input.model), seen_images(job), corrections(job)
    checks = checks_of(seen, Confirmations.among(table.decisions), str(job.settings["source"]))
    counts = count_samples(model, seen, listed(job), checks, final_name=table.final_name)
    about = {"model": model_id(job.input.model)}
    write_table(job.output["counts"], (each._asdict() | about for each in counts), TABLE_COLUMNS)
