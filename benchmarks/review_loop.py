"""What reviewing gains: accuracy on untouched test images, with wrong labels and corrected.

A program stands in for the person. It answers the page's questions about labels, and no others,
and is always right. So the figures say what the audit lets one find, not what a person would.
"""

import numpy as np
from harness import print_table, snakemake, started

from vistax.collection.correcting.decisions import COLUMNS
from vistax.pages.review.questions import Audit, questions_from
from vistax.tables import read_table, write_table

SHARES = (0.1,)  # of the training labels, each moved to a random other category
TEST_EVERY = 4


def main() -> None:
    with started(__doc__) as bench:
        given = np.load(bench.dinov2_vectors())
        vectors, truth, names = (given[key] for key in ("vectors", "labels", "names"))
        categories, numbers = np.unique(truth, return_inverse=True)
        is_test = np.arange(len(truth)) % TEST_EVERY == 0
        true_label, rng = dict(zip(names, truth, strict=True)), np.random.default_rng(0)
        file, work = bench.scratch / "planted.npz", bench.scratch / "run"

        def accuracy(*targets: str, **config: object) -> str:
            snakemake(
                work, "flat_accuracy.tsv", *targets, vectors=file, features="precomputed", **config
            )
            return f"{float(read_table(work / 'results/flat_accuracy.tsv')[0]['accuracy']):.1%}"

        rows = []
        for share in (0, *SHARES):
            moved = rng.choice(np.flatnonzero(~is_test), round(share * (~is_test).sum()), False)
            labels = truth.copy()
            shifts = rng.integers(1, len(categories), len(moved))
            labels[moved] = categories[(numbers[moved] + shifts) % len(categories)]
            split = np.where(is_test, "test", "train")
            np.savez(file, vectors=vectors, labels=labels, names=names, split=split)
            if not share:
                rows.append(["none", "", "", accuracy(), ""])
                continue
            before = accuracy("audit/labels.tsv")
            audit = Audit(read_table(work / "results/audit/labels.tsv"), [], [], [])
            asked = questions_from(audit, (), ()).asked["labels"]
            found = [row for row in asked if row["category"] != true_label[row["path"]]]
            decisions = [
                row | {"action": "relabel", "to": true_label[row["path"]], "digest": ""}
                for row in found
            ]
            write_table(table := bench.scratch / "corrections.tsv", decisions, COLUMNS)
            planted = f"{len(moved):,} ({share:.0%})"
            rows.append([planted, len(asked), len(found), before, accuracy(corrections=table)])
        print_table(
            f"{bench.title('caltech256')}: {(~is_test).sum():,} training images, and "
            f"{is_test.sum():,} test images whose labels are left alone.",
            ["wrong labels planted", "asked", "corrected", "accuracy before", "after"],
            rows,
        )


if __name__ == "__main__":
    main()
