"""List one shard of the user's vectors, as `screen` would a shard of images."""

from pathlib import Path

from vistax.collection.inventory import SCREENED
from vistax.collection.survey import Selection, read_listing
from vistax.features.own_vectors.vector_labels import list_rows, open_labelled
from vistax.seeds import stable_hash
from vistax.tables import write_table
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    settings, place = job.settings, job.settings["vector_file"]
    if "listing" in settings:  # of confirmed rows. Equal vectors may be of different images.
        entries = read_listing(Path(settings["listing"]).read_text())
        listed = (
            {**each._asdict(), "digest": f"{stable_hash(each.path):016x}"} for each in entries
        )
        write_table(job.output["table"], listed, SCREENED)
        return
    file = open_labelled(place["path"], place["labels"], place["group_column"])
    selection = Selection(tuple(settings["exclude"]), settings["clutter"])
    rows = list_rows(file, selection, int(job.wildcards["shard"]), settings["shards"])
    write_table(job.output["table"], rows, SCREENED)
