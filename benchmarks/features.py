"""Accuracy and cost of every feature, match and classifier, through the workflow."""

import numpy as np
from harness import mean_and_range, print_table, started, timed
from main_runs import Run

from vistax.classify.methods import CLASSIFIERS
from vistax.features.methods import NAMED
from vistax.match.blocks import STRIP
from vistax.match.choice import chosen_parts
from vistax.match.methods import METRICS, SET_METRICS, match_function
from vistax.tables import read_table

NTRAIN = {"caltech101": 30, "caltech256": 10}
MAIN = {"spm": 3, "lab_spm": 1, "vlad": 1, "dinov2": 3}  # with the number of splits
OF_SCIPY = (*METRICS, "jensenshannon", *SET_METRICS)
# Rows that share vectors follow one another, since a new `levels` makes them again.
ROWS = [
    *({"features": name} for name in NAMED if name != "precomputed"),
    {"features": "lab_spm+vlad"},
    {"features": "colour_histogram", "match": "emd"},
    *({"match": name} for name in ("chi_squared", "bhattacharyya")),
    *({"classifier": name} for name in CLASSIFIERS if name != "svm"),
    {"features": "fragments", "classifier": "tan"},
    *({"levels": 0, "match": name} for name in ("auto", *OF_SCIPY)),
]


def run(bench, collection, splits, *more, features="spm", classifier="svm", **config):
    """The splits' accuracies, and the folder of the first's run, in which `more` are made too."""
    ntrain = NTRAIN[collection] if bench.data else 10
    folder = f"runs/{features}/split0/ntrain{ntrain}"
    config |= {"features": features, "classifier": classifier, "ntrain": ntrain, "splits": splits}
    targets = "flat_accuracy.tsv", *(f"{folder}/{name}" for name in more)
    results = bench.results(f"features_{collection}", collection, *targets, shards=3, **config)
    return accuracies(results), results / folder


def accuracies(results):
    return [float(row["accuracy"]) for row in read_table(results / "flat_accuracy.tsv")]


def main_row(bench, name):
    splits = MAIN[name]
    found = [run(bench, "caltech101", splits, features=name)[0]]
    if name == "dinov2":  # from the vectors that other benchmarks use too
        first = Run(bench, "dinov2", NTRAIN["caltech256"], 0)
        first.make("flat_accuracy.tsv", splits=splits)
        found.append(accuracies(first.results))
    else:
        found.append(run(bench, "caltech256", splits, features=name, ntest=10)[0])
    return [
        f"`{name}`",
        *(mean_and_range(each) if splits > 1 else f"{each[0]:.3f}" for each in found),
    ]


def microseconds_per_pair(vectors, features, match):
    function = match_function(chosen_parts(features, [(NAMED[features].match, None)], match))
    function(vectors[:2], vectors[:2])  # loads and compiles
    queries = vectors[:STRIP]
    return 1e6 * timed(function, queries, vectors)[0] / (len(queries) * len(vectors))


def row(bench, config):
    features, match = config.get("features", "spm"), config.get("match", "auto")
    costed = list(config) == ["features"]
    [accuracy], folder = run(bench, "caltech101", 1, *["cost.tsv"] * costed, **config)
    vectors = np.load(folder / "vectors/train.npy")
    kernel = pair = ""
    if features in NAMED and "classifier" not in config:
        kernel = f"`{NAMED[features].match if match == 'auto' else match}`"
        pair = f"{microseconds_per_pair(vectors, features, match):.2g}"
    return [
        f"`{features}`" + (", `levels=0`" if "levels" in config else ""),
        kernel,
        f"`{config.get('classifier', 'svm')}`",
        f"{accuracy:.3f}",
        f"{vectors.shape[1]:,}",
        read_table(folder / "cost.tsv")[0]["milliseconds_per_image"] if costed else "",
        pair,
    ]


def main(bench):
    print_table(
        "The mean and range of 3 splits, or the first split alone.",
        ["features", *map(bench.title, NTRAIN)],
        [main_row(bench, name) for name in MAIN],
    )
    print_table(
        f"The first split of {bench.title('caltech101')}.",
        ["features", "match", "classifier", "accuracy", "length", "ms per image", "µs per pair"],
        [row(bench, config) for config in ROWS],
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
