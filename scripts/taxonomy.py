"""Give one method's tree its support, or build one for a subset."""

from scipy import sparse

from vistax.progress import tracked
from vistax.taxonomy.methods import build_tree
from vistax.taxonomy.newick import read_newick, write_newick
from vistax.taxonomy.subset import numbers_of
from vistax.taxonomy.support import with_support
from vistax.taxonomy.tree import Tree
from vistax.workflow.run.evidence import evidence
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    found = evidence(job)
    names = found.images.names
    kept, rng = numbers_of(job.settings["subset"], names), job.rng()
    names = tuple(names[category] for category in kept)

    def grown(method: str, affinity: sparse.csr_array) -> Tree:
        return build_tree(method, affinity[kept][:, kept], names, rng, job.settings)

    if job.input.get("tree"):
        tree = read_newick(job.input.tree, names)
    else:
        tree = grown(job.wildcards["method"], sparse.load_npz(job.input.affinity))
    count = job.settings["replicates"]
    rounds = tracked(range(count), count, "trees for support")
    replicates = (grown(job.settings["support_method"], found.affinity(rng)) for _ in rounds)
    write_newick(with_support(tree, replicates), job.output["tree"])
