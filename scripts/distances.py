"""Write PHYLIP's distance file."""

from scipy import sparse

from vistax.taxonomy.distances import to_distances, write_phylip
from vistax.taxonomy.subset import numbers_of
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    names = loading.training_images(job).names
    kept = numbers_of(job.settings["subset"], names)
    affinity = sparse.load_npz(job.input.affinity)[kept][:, kept].toarray()
    distances = to_distances(affinity, job.settings["distance"], job.settings["distance_power"])
    write_phylip(distances, [names[k] for k in kept], job.output["distances"], job.output["names"])
