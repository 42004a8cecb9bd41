"""Lay the categories out on a plane."""

from scipy import sparse

from vistax.plots.branches import branch_colours
from vistax.plots.palette import COLOURS
from vistax.studies.analyses.category_map import embed
from vistax.tables import write_table
from vistax.taxonomy.distances import to_distances
from vistax.taxonomy.newick import read_newick
from vistax.taxonomy.subset import numbers_of
from vistax.workflow.run import loading
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    settings, names = job.settings, loading.training_images(job).names
    kept = numbers_of(settings["subset"], names)
    tree = read_newick(job.input.tree, [names[category] for category in kept])
    affinity = sparse.load_npz(job.input.affinity)[kept][:, kept].toarray()
    distances = to_distances(affinity, settings["distance"], settings["distance_power"])
    # Branches are numbered by their colours in the tree's own picture.
    branches = {colour: number for number, colour in enumerate(COLOURS, 1)}
    points = embed(distances, settings["map_method"]).round(6)
    rows = (
        {"category": name, "x": x, "y": y, "branch": branches.get(colour, 0)}
        | {"embedding": settings["map_method"], "method": settings["map_tree"]}
        for name, (x, y), colour in zip(tree.names, points, branch_colours(tree), strict=False)
    )
    write_table(job.output["table"], rows)
