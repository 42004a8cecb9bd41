"""Place every image in the taxonomy."""

from vistax.arrays import read_archive
from vistax.progress import mapped
from vistax.studies.unsupervised.model import read_model
from vistax.tables import read_table, write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    model, known = read_model(job.input.model), read_archive(job.input.words)

    def place(row: dict[str, str]) -> dict[str, object]:
        words = known[row["digest"]] if row["digest"] in known else model.words(row["path"])
        return {"path": row["path"], **model.place(words)}

    rows = mapped(place, read_table(job.input.images), job.threads, "images")
    write_table(job.output["assignments"], rows)
