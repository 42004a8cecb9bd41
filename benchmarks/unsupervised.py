"""The taxonomy without labels: planted trees, agreement beside k-means and LDA, and time."""

import re
import sys
from collections import defaultdict

import numpy as np
from harness import mean_and_range, print_table, snakemake, started
from sklearn.cluster import KMeans
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.metrics import adjusted_rand_score

from vistax.arrays import read_archive
from vistax.studies.unsupervised.agreement import agreement
from vistax.studies.unsupervised.chain import halves, run_chain
from vistax.studies.unsupervised.fitted import word_counts
from vistax.studies.unsupervised.outcomes import best
from vistax.studies.unsupervised.sampler import Sampler
from vistax.studies.unsupervised.state import make_state
from vistax.tables import read_table, write_table
from vistax.workflow.bundle import ROOT

sys.path.append(str(ROOT / "tests"))
from planted_taxonomy import plant

SWEEPS, EACH = 300, 40
PLANTS, SEEDS = range(100, 105), range(3)
MEASURES = ("adjusted_rand", "normalised_mutual_information", "purity")


def planted_trees():
    scores = defaultdict(list)
    for seed in PLANTS:
        rng = np.random.default_rng(seed)
        bags, paths, level, topic, prior = plant(rng)
        starts = ["greedy", "greedy", "random", "random"]
        outcomes = [run_chain(bags, bags[:1], start, prior, SWEEPS, rng) for start in starts]
        found = [
            (name, fitted.branches[fitted.fold_in(word_counts(bags, prior.words)).argmax(axis=1)])
            for name, (fitted, *_) in zip(
                ["chosen of four", *starts], [best(outcomes), *outcomes], strict=True
            )
        ]
        fitted_half = (values[:, ::2].ravel() for values in (level, topic))
        sampler = Sampler(make_state(halves(bags)[0], paths, *fitted_half, prior), prior, rng)
        for _ in range(SWEEPS):
            sampler.sweep()
        for name, ways in [*found, ("started at the planted tree", sampler.state.paths[:, 1:])]:
            nodes = [[list(map(str, each[:, :k])) for each in (paths[:, 1:], ways)] for k in (1, 2)]
            scores[name].append([adjusted_rand_score(*pair) for pair in nodes])
    print_table(
        f"Adjusted Rand index on {len(PLANTS)} planted trees (synthetic), after {SWEEPS} sweeps.",
        ["chain", "level 2", "leaves"],
        ([name, *(mean_and_range(v, 2) for v in np.transpose(s))] for name, s in scores.items()),
    )


def run_on(bench, name, rows, *targets, **config):
    """The run's folder and CPU seconds, on a table of these (path, label) rows."""
    folder = bench.scratch / name
    folder.mkdir()
    write_table(folder / "list.tsv", [{"path": path, "label": label} for path, label in rows])
    targets = [f"unsupervised/{target}" for target in targets]
    return folder, snakemake(folder, *targets, images=folder / "list.tsv", **config)


def peers(folder, categories, leaves, seed):
    """They learn from both halves of TAX's training images, and then group all the images."""
    rows, words = read_table(folder / "images.tsv"), read_archive(folder / "words.npz")
    counts = word_counts([words[row["digest"]] for row in rows], len(words["centres"]))
    train = np.array([row["part"] == "train" for row in rows])
    lda = LatentDirichletAllocation(categories, max_iter=30, random_state=seed)
    mixtures = lda.fit(counts[train]).transform(counts)

    def k_means(shares, k):
        points = np.sqrt(shares / shares.sum(axis=1, keepdims=True))
        return KMeans(k, n_init=10, random_state=seed).fit(points[train]).predict(points)

    found = {
        "k-means, one cluster a category": k_means(counts, categories),
        "k-means, one cluster a leaf": k_means(counts, leaves),
        "LDA, likeliest topic": mixtures.argmax(axis=1),
        "LDA, then k-means, one cluster a leaf": k_means(mixtures, leaves),
    }
    return {name: agreement([row["label"] for row in rows], each) for name, each in found.items()}


def real_categories(bench):
    files = bench.categories("caltech101")
    names = sorted(files, key=str.casefold)[::8]
    rows = [(path, name) for name in names for path in files[name][:EACH]]
    scores = defaultdict(list)
    for seed in SEEDS:
        folder = run_on(bench, f"seed{seed}", rows, "agreement.tsv", seed=seed)[0]
        folder /= "results/unsupervised"
        upper, leaves = read_table(folder / "agreement.tsv")
        found = {"TAX, level 2": upper, "TAX, leaves": leaves}
        for name, row in (found | peers(folder, len(names), int(leaves["groups"]), seed)).items():
            scores[name].append([float(row[key]) for key in ("groups", *MEASURES)])
    print_table(
        f"{bench.title('caltech101')}, {len(rows)} images of {', '.join(names)}. "
        f"The mean and range of {len(SEEDS)} seeds.",
        ["method", "groups", "adjusted Rand", "NMI", "purity"],
        (
            [name, *map(mean_and_range, np.transpose(values), (0, 2, 2, 2))]
            for name, values in scores.items()
        ),
    )


def time_taken(bench):
    """1,112 images leave 1,000 to train on."""
    files = bench.categories("caltech101")
    rows = [(path, name) for name in files for path in files[name][:EACH]][:1112]
    folder, total = run_on(bench, "time", rows, "assignments.tsv", tax_chains=1, tax_sweeps=SWEEPS)
    train = sum(
        r["part"] == "train" for r in read_table(folder / "results/unsupervised/images.tsv")
    )
    jobs = {"vocabulary and words": "words"} | {
        f"one chain, {start} start": f"chains/levels3/{start}0" for start in ("greedy", "random")
    }
    logs = [(folder / f"logs/unsupervised/{name}.log").read_text() for name in jobs.values()]
    seconds = [float(re.search(r"([\d.]+) s of CPU", log)[1]) for log in logs]
    print_table(
        f"{bench.title('caltech101')}, {train:,} training images, {SWEEPS} sweeps.",
        ["job", "CPU seconds"],
        zip([*jobs, "the whole run of two chains"], map(round, [*seconds, total]), strict=True),
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        planted_trees()
        real_categories(bench)
        time_taken(bench)
