"""The search on real images: against flat, against its peers, and from file to answer."""

import os
from itertools import chain

import numpy as np
import sklearn
from harness import mean_and_range, print_table, started, timed
from main_runs import Run
from scipy.spatial.distance import cdist
from search_peers import HEADER, blas, faiss_indexes, napkin, race
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from vistax.match.intersection import match
from vistax.search.predictor import Predictor
from vistax.tables import read_frame, read_table

# ntrain, splits, and how many times fewer classifiers to aim for.
CASES = {"sift": (30, 3, (10, 20)), "dinov2": (10, 3, (8,)), "omniglot": (15, 1, (15,))}


def picks(curve, factors):
    """Rows of one split's curve, each chosen by its validation alone."""
    yield "the saved model (keep=0.99)", curve[curve["chosen"] == 1].iloc[0]
    for share in (0.99, 0.98):
        good = curve[curve["validation_share"] >= share]
        yield f"fewest classifiers at {share}", good.loc[good["validation_classifiers"].idxmin()]
        yield f"fastest at {share}", good.loc[good["estimated_speed"].idxmax()]
    for factor in factors:
        cheap = curve[curve["validation_classifiers"] * factor <= curve["categories"]]
        yield f"best at {factor} times fewer", cheap.loc[cheap["validation_share"].idxmax()]


def against_flat(runs, factors):
    curves = [read_frame(run.file("search_test.tsv"), ["strategy", "setting"]) for run in runs]
    for chosen in zip(*(picks(curve, factors) for curve in curves), strict=True):
        rows = [row for _, row in chosen]
        yield [
            chosen[0][0],
            ", ".join(dict.fromkeys(row["strategy"] for row in rows)),
            f"{np.mean([row['flat_accuracy'] for row in rows]):.3f}",
            mean_and_range(row["accuracy"] / row["flat_accuracy"] for row in rows),
            f"{np.mean([row['categories'] / row['classifiers_per_image'] for row in rows]):.1f}",
            f"{np.mean([r['images_per_second'] / r['flat_images_per_second'] for r in rows]):.1f}",
        ]


def against_peers(run, predictor):
    order = np.random.default_rng(0).permutation(len(run.truth))[:4096]
    test, truth, training = run.test[order], run.truth[order], run.array("vectors/train.npy")
    prepare = np.asarray if run.case == "dinov2" else np.sqrt
    peers = [napkin(training, run.labels, prepare, test)]
    if run.case != "sift":  # an intersection SVM has tables, and no vector of weights
        weights, bias = run.engine.weights(run.flat), run.flat.bias
        peers += [faiss_indexes(weights, bias, training, run.labels, prepare)]
        peers += [((*about, lambda v, f=f: f(prepare(v))) for *about, f in blas(weights, bias))]
    return race(
        lambda vectors: predictor.last_stage.classify(vectors).best, chain(*peers), test, truth
    )


def against_scikit_learn(run, predictor):
    training, svc = (
        run.array("vectors/train.npy"),
        SVC(kernel="precomputed", C=run.settings["svm_c"]),
    )
    with sklearn.config_context(assume_finite=True):
        svms = OneVsRestClassifier(svc).fit(run.array("match/train.npy").astype(float), run.labels)
        ours = min(timed(predictor.classify, run.test)[0] for _ in range(3)) / len(run.test)
        test = run.test[:: len(run.test) // 512]
        predicting = timed(svms.predict, match(test, training).astype(float))[0] / len(test)
    kernels = {
        "SciPy's cdist": timed(cdist, test[:32], training.astype(float), "cityblock")[0] / 32
    }
    kernels["vistax's"] = timed(match, test, training)[0] / len(test)
    for name, seconds in kernels.items():
        total = seconds + predicting
        yield [
            "OneVsRestClassifier(SVC)",
            f"with {name} kernel",
            "",
            f"{1 / total:,.0f}",
            f"{total / ours:,.0f}x",
        ]


def end_to_end(run, predictor):
    rows = read_table(run.results / "splits/split0/test.tsv")
    paths, flat = [row["path"] for row in rows[:: len(rows) // 512]], Predictor(predictor.saved, 1)
    turns = [[timed(list, each.predict(paths))[0] for each in (predictor, flat)] for _ in range(2)]
    searched, plain = np.min(turns, axis=0) / len(paths)
    scoring = min(timed(flat.classify, run.test)[0] for _ in range(2)) / len(run.test)
    equal = len(run.names) * (plain - scoring) / scoring
    return [f"{1 / searched:.0f}", f"{1 / plain:.0f}", f"{scoring / plain:.1%}", f"{equal:,.0f}"]


def main(bench):
    for case in os.environ.get("BENCH_CASES", " ".join(CASES)).split():
        ntrain, splits, factors = CASES[case]
        runs = [Run(bench, case, ntrain, split) for split in range(splits)]
        runs[0].make("model.vistax", *(f"{run.fit}/search_test.tsv" for run in runs), splits=splits)
        header = ["choice", "strategies", "flat accuracy", "share kept", "times fewer", "speed"]
        caption = f"{case}, ntrain={ntrain}, {splits} splits."
        print_table(caption, header, against_flat(runs, factors))
        predictor = Predictor.load(runs[0].results / "model.vistax")
        rows = list(against_peers(runs[0], predictor))
        if case == "sift":
            rows += against_scikit_learn(runs[0], predictor)
        print_table("The saved model against its peers, on the first split.", HEADER, rows)
        if case != "dinov2":
            header = ["search", "flat", "flat's share of the time", "categories for half of it"]
            print_table("Images a second from files.", header, [end_to_end(runs[0], predictor)])


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
