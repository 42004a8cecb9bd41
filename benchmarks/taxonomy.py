"""Each method and affinity: agreement with known groups, the cascade's accuracy, and build time."""

import os
from statistics import mean

import numpy as np
from harness import print_table, started, timed
from main_runs import Run

from vistax.cascade.descent import Cascade, thresholds
from vistax.cascade.first_split import FirstSplit
from vistax.cascade.levels import fit_level
from vistax.classify.metrics import accuracy
from vistax.classify.scoring.dense import Dense
from vistax.match.methods import match_function
from vistax.seeds import generator
from vistax.settings.model import AFFINITIES
from vistax.taxonomy.affinity import Evidence
from vistax.taxonomy.agreement import triplet_agreement
from vistax.taxonomy.confusion import read_trial
from vistax.taxonomy.given import read_groups
from vistax.taxonomy.methods import build_tree

NTRAIN, DEPTH, LEAKAGE = 15, 4, 0.5
SPLITS = {"sift": 3, "dinov2": 3, "omniglot": 1}
METHODS = ("spectral", "montecarlo", "nj", "upgma")
PHYLIP_CATEGORIES = 64  # the reference categories, and others at random


class Matched(Dense):
    """Scores rows of the test kernel, which is exact and spares each tree its tables."""

    def __init__(self, training_images):
        self.count = training_images

    def weights(self, model):
        table = np.zeros((self.count, len(model.bias)), np.float32)
        table[model.terms] = model.coef
        return table


def affinities(run, splits):
    trials = [f"{run.fit}/confusion/trial{k}.npz" for k in range(run.settings["trials"])]
    scoring = [f"{run.fit}/flat_accuracy.tsv"] * (run.case == "sift")
    run.make(*trials, *scoring, splits=splits)
    done = [read_trial(run.results / path) for path in trials]
    for name in AFFINITIES:
        if name != "kernel" or run.kernel:
            kernel = run.training.data if name == "kernel" else None
            evidence = Evidence(run.images, run.settings | {"affinity": name}, done, kernel)
            yield name, evidence.affinity()


def cascade_figures(run, tree, test_kernel):
    levels, engine, rng = [], Matched(len(run.labels)), generator("levels")
    for depth in range(1, DEPTH + 1):
        levels.append(fit_level(run.learner, run.labels, tree, depth, (levels or [None])[-1], rng))
    (first,) = FirstSplit(engine, tree, levels[0], test_kernel, run.truth).accuracies([LEAKAGE])
    cascade, needed = Cascade(engine, tree, run.flat, levels), thresholds(tree, levels, LEAKAGE)
    answers = cascade.classify(test_kernel, needed)
    return {
        "first split": first["accuracy"],
        "larger side": first["largest_group"],
        "cascade": accuracy(run.truth, answers.categories),
        "classifiers": cascade.cost(answers, needed)["classifiers_per_image"],
    }


def measured(run, splits):
    """For each method and affinity, the figures of one split."""
    found = dict(affinities(run, splits))
    if run.case == "omniglot":
        groups = {name: name.partition(".")[0] for name in run.names}
    else:
        groups = read_groups(run.bench.data / "caltech256_groups.tsv", run.names)
    if run.case == "sift":
        test_kernel = match_function(run.settings["match"])(
            run.test, run.array("vectors/train.npy")
        )
    default = run.settings["affinity"]
    for method, name in [*((m, a) for m in METHODS for a in found), ("random", default)]:
        rng = generator(run.split, method)
        seconds, tree = timed(build_tree, method, found[name], run.names, rng, run.settings)
        figures = {run.case: triplet_agreement(tree, groups), f"{run.case} s": seconds}
        if run.case == "sift" and run.split == 0:
            figures |= cascade_figures(run, tree, test_kernel)
        yield (method, name), figures
    if run.case != "omniglot":
        shuffled = generator(run.split).permutation(len(run.names))
        kept = sorted(
            sorted(shuffled, key=lambda k: run.names[k] not in groups)[:PHYLIP_CATEGORIES]
        )
        among, names = found[default][kept][:, kept], [run.names[k] for k in kept]
        for method in ("fitch", "kitsch", "nj", "upgma"):
            before = sum(os.times()[:4])
            tree = build_tree(method, among, names, generator(run.split), run.settings)
            seconds = sum(os.times()[:4]) - before
            label = f"{method}, {PHYLIP_CATEGORIES} categories"
            yield (
                (label, default),
                {run.case: triplet_agreement(tree, groups), f"{run.case} s": seconds},
            )


def main(bench):
    rows = {}
    for case in os.environ.get("BENCH_CASES", " ".join(SPLITS)).split():
        for split in range(SPLITS[case]):
            for key, figures in measured(Run(bench, case, NTRAIN, split), SPLITS[case]):
                for column, value in figures.items():
                    rows.setdefault(key, {}).setdefault(column, []).append(value)
    columns = dict.fromkeys([*SPLITS, "first split", "larger side", "cascade"], ".3f")
    columns |= {"classifiers": ".0f", "sift s": ".2f", "omniglot s": ".1f"}
    print_table(
        f"ntrain={NTRAIN}. Triplet agreement; the cascade on SIFT at depth {DEPTH} and leakage "
        f"{LEAKAGE}; CPU seconds to build the tree.",
        ["method", "affinity", *columns],
        (
            [
                *key,
                *(format(mean(row[c]), style) if c in row else "" for c, style in columns.items()),
            ]
            for key, row in rows.items()
        ),
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
