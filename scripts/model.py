"""Save the model."""

import logging

from vistax.arrays import read_archive
from vistax.indexes.options import SearchOptions
from vistax.model.file import write_model
from vistax.model.fitting import assemble
from vistax.taxonomy.newick import read_newick
from vistax.workflow.stages import loading
from vistax.workflow.stages.job import Job


def main(job: Job) -> None:
    training = loading.training(job)
    saved = assemble(
        training,
        loading.flat(job),
        SearchOptions.from_arrays(read_archive(job.input.search)),
        read_newick(job.input.tree, training.images.names),
        {key: value for key, value in job.settings.items() if key not in ("code", "fitted")},
        read_archive(job.input.vocabulary),
        read_archive(job.input.gate[0]) if job.input.gate else {},
    )
    write_model(saved, job.output["model"])
    logging.getLogger("vistax.model").info(
        "The model uses %s", saved.searches.choose(job.settings["keep"])
    )
