"""Measure the accuracy and the speed of each of the saved model's settings."""

from vistax.evaluation.speed import images_per_second
from vistax.model.file import read_model
from vistax.search.predictor import Predictor
from vistax.seeds import generator
from vistax.tables import write_table
from vistax.workflow.run.evaluating import evaluator
from vistax.workflow.run.job import Job

TIMED_IMAGES = 96


def main(job: Job) -> None:
    saved = read_model(job.input.model)
    images, vectors, evaluate = evaluator(job, saved)
    timed = generator("timing").permutation(len(images))[:TIMED_IMAGES]
    speeds = images_per_second(saved, [images.paths[k] for k in timed], vectors[timed])
    rows = (
        {
            "setting": f"{option.strategy} {option.setting}".strip(),
            "accuracy": evaluate(Predictor(saved.with_option(option))).accuracy()["accuracy"],
            "images_per_second": round(speed, 1),
            "keep": saved.searches.keep_for(option, saved.settings["keep"]),
            "chosen": int(option == saved.searches.choose(saved.settings["keep"])),
        }
        for option, speed in zip(saved.options, speeds, strict=True)
    )
    write_table(job.output["table"], rows)
