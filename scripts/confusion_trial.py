"""Run one confusion trial."""

from vistax.arrays import write_archive
from vistax.taxonomy.confusion import run_trial
from vistax.workflow.run import relearning
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    training = relearning.training(job)
    rng = training.rng("confusion_trial", trial=job.wildcards["trial"])
    trial = run_trial(training, job.settings["nver"], job.settings["nskip"], rng)
    write_archive(job.output["trial"], trial._asdict().items())
