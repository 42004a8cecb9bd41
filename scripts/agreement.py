"""Score the trees against the reference groups."""

from vistax.tables import write_table
from vistax.taxonomy.agreement import triplet_agreement
from vistax.taxonomy.given import read_groups
from vistax.taxonomy.newick import read_newick
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    trees = [read_newick(path) for path in job.input.trees]
    groups = read_groups(job.settings["reference_groups"], trees[0].names)
    rows = (
        {
            "method": method,
            "triplet_agreement": round(triplet_agreement(tree, groups), 6),
            "categories": len(groups),
            "groups": len(set(groups.values())),
        }
        for method, tree in zip(job.settings["methods"], trees, strict=True)
    )
    write_table(job.output["table"], rows)
