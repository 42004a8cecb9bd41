"""The notebook's claims beside our measurements, and the interest detectors."""

import numpy as np
import pandas as pd
from harness import mean_and_range, print_table, started

from vistax.arrays import map_rows
from vistax.classify.training_set import OnMatch
from vistax.collection.dataset.labelled import Dataset
from vistax.seeds import generator
from vistax.settings.check import check_settings
from vistax.studies.experiments.sweep import sweep_rows
from vistax.tables import read_frame
from vistax.taxonomy.affinity import from_trials
from vistax.taxonomy.agreement import triplet_agreement
from vistax.taxonomy.confusion import run_trial
from vistax.taxonomy.methods import build_tree

SPLITS, NTRAIN = 3, 10
# Caltech-256's numbers for the five groups that Greg Griffin's notebook lists on Dec 16.
GROUPS = {
    "plants": (154, 15, 25, 68, 103, 204, 118),
    "animals": (38, 80, 129, 152, 164, 85, 56, 186, 84, 116, 168),
    "appliances": (171, 239, 237, 156, 21, 142, 220),
    "structures": (187, 143, 167, 188, 86, 245, 132, 225),
    "tools": (125, 234, 180, 199),
}


def print_means(caption, rows, keys, columns):
    """The first of `columns` gets its range."""
    lines = [
        [*key, mean_and_range(own[columns[0]]), *(f"{own[c].mean():.5g}" for c in columns[1:])]
        for key, own in rows.groupby(keys, sort=False)
    ]
    print_table(caption, [*keys, *columns], lines)


def split_of(results, split, **settings):
    """The training set, the test vectors and their labels."""
    run, lists = results / f"runs/spm/split{split}/ntrain{NTRAIN}", results / f"splits/split{split}"
    settings |= {"classifier": "svm", "match": [("intersection", None)]}
    arrays = map_rows(run / "match/train.npy"), map_rows(run / "vectors/train.npy")
    images = Dataset.read(lists / f"train{NTRAIN}.tsv")
    training = OnMatch(images, *arrays, check_settings({}).model_dump() | settings)
    return training, np.load(run / "vectors/test.npy"), images.read_test(lists / "test.tsv").labels


def plain_confusion_sweep(results):
    rows = []
    for split in range(SPLITS):
        training, *test = split_of(results, split, affinity="confusion")
        rows += sweep_rows(training, *test, training.settings, split)
    return pd.DataFrame(rows)


def context(results):
    """Trees of the 37 categories, from trials among them alone and from trials among all."""
    group_of = {number: group for group, numbers in GROUPS.items() for number in numbers}
    for split in range(SPLITS):
        training, *_ = split_of(results, split)
        names, labels = training.images.names, training.images.labels
        groups = {name: group_of[int(name[:3])] for name in names if int(name[:3]) in group_of}
        chosen, rng = np.flatnonzero([name in groups for name in names]), generator(split)
        for among in (chosen, np.arange(len(names))):
            own = training.only(np.flatnonzero(np.isin(labels, among)))
            cut = np.searchsorted(among, chosen)
            trials = [run_trial(own, 2, None, rng) for _ in range(25)]
            for kind in ("confusion", "rank"):
                affinity = from_trials(trials, len(among), kind).toarray()[np.ix_(cut, cut)]
                tree = build_tree("upgma", affinity, list(groups), rng, {})
                agreement = triplet_agreement(tree, groups)
                yield {"affinity": kind, "trials among": len(among), "agreement": agreement}


def claims(bench):
    tables = "confusion_sweep.tsv", "svm_tradeoffs.tsv", "ncat_curve.tsv"
    config = {"ntrain": NTRAIN, "splits": SPLITS, "draws": SPLITS}
    results = bench.results("main256", "caltech256", *tables, **config)
    sweep, tradeoffs, ncat = (
        read_frame(results / table, text)
        for table, text in zip(tables, (["varied"], ["experiment", "setting"], []), strict=True)
    )
    data = f"{bench.title('caltech256')}, ntrain={NTRAIN}, {SPLITS} splits"
    keys = ["varied", "trials", "nver", "trained_on"]
    columns = ["accuracy", "accuracy_of_all", "realised_leakage", "largest_group", "seconds"]
    print_means(f"{data}: the first split.", sweep, keys, columns)
    print_means("The same with affinity=confusion.", plain_confusion_sweep(results), keys, columns)
    columns = ["accuracy", "train_seconds", "images_per_second", "weights_per_image"]
    print_means(f"{data}: SVMs.", tradeoffs, ["experiment", "setting"], columns)
    columns = ["accuracy", "cascade_accuracy", "classifiers_per_image", "speed_up"]
    print_means(f"{data}: fewer categories.", ncat, ["ncat"], columns)
    trees, keys = pd.DataFrame(context(results)), ["affinity", "trials among"]
    print_means(f"{data}: triplet agreement of upgma, from 25 trials.", trees, keys, ["agreement"])


def detectors(bench, features):
    config = {
        "features": features,
        "classifier": "svm",
        "ntrain": 30,
        "splits": SPLITS,
        "shards": 3,
    }
    # In the folder of features.py, which has described these images already.
    results = bench.results("features_caltech101", "caltech101", "interest_rates.tsv", **config)
    rates = read_frame(results / "interest_rates.tsv", ["detector"])
    columns = ["auc", "found_at_10_percent", "found_at_1_percent", "classifiers_per_image"]
    columns += ["kernels_per_image", "relative_time"]
    caption = f"{bench.title('caltech101')} against its clutter, {features}, {SPLITS} splits."
    print_means(caption, rates, ["detector"], columns)
    tables = results.glob(f"runs/{features}/split*/ntrain30/svm/interest_scores.tsv")
    scores = pd.concat(read_frame(table, ["path", "category"]) for table in tables)
    objects, clutter = (scores["two_class"] >= 0).groupby(scores["is_clutter"].to_numpy()).mean()
    print(
        f"The gate passes {objects:.0%} of the objects, and stops {1 - clutter:.0%} of clutter.\n"
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        claims(bench)
        detectors(bench, "spm")
        detectors(bench, "dinov2")
