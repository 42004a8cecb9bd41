"""List one shard of the user's vectors, as `screen` would a shard of images."""

from vistax.collection.inventory import SCREENED
from vistax.collection.survey import Selection
from vistax.features.own_vectors.vector_labels import list_rows, open_labelled
from vistax.tables import write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    settings, place = job.settings, job.settings["vector_file"]
    file = open_labelled(place["path"], place["labels"], place["group_column"])
    selection = Selection(tuple(settings["exclude"]), settings["clutter"])
    rows = list_rows(file, selection, int(job.wildcards["shard"]), settings["shards"])
    write_table(job.output["table"], rows, SCREENED)
