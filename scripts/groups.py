"""Build one method's tree."""

from scipy import sparse

from vistax.taxonomy.learning import group_categories
from vistax.taxonomy.methods import build_tree
from vistax.taxonomy.newick import write_newick
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    images, method = loading.training_images(job), job.wildcards["method"]
    path, shape = job.input.get("affinity"), (len(images.names),) * 2
    affinity = sparse.load_npz(path) if path else sparse.csr_array(shape)
    place = {key: job.wildcards[key] for key in ("classifier", "method")}
    rng = images.rng(job.settings["seed"], "groups", loading.split(job), **place)
    if "data" in job.input:
        tree = group_categories(loading.training(job), method, affinity, rng, job.settings)
    else:
        tree = build_tree(method, affinity, images.names, rng, job.settings)
    write_newick(tree, job.output["tree"])
