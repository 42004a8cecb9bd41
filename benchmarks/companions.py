"""The companion methods: fragments against wavelets, boosting and correlation beside their peers,
and the trees' scores."""

import cv2
import numpy as np
from harness import mean_and_range, print_table, started, timed
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from vistax.classify import adaboost
from vistax.classify.metrics import accuracy
from vistax.classify.stumps import passed
from vistax.collection.dataset.labelled import Dataset
from vistax.features.baselines import fragments, miniature
from vistax.settings.check import check_settings
from vistax.tables import read_frame

DEFAULTS = check_settings({}).model_dump()
SPLITS, NTRAIN, PEER_ROUNDS = 20, 30, 500
METHODS = "random,montecarlo,spectral,nj,upgma,affinity_propagation"


def fragment_study(bench):
    folder = bench.results("fragments", "caltech101", "fragment_comparison.tsv", splits=SPLITS)
    rows = read_frame(folder / "fragment_comparison.tsv", ["features", "classifier", "object"])
    table = rows.pivot_table("accuracy", "count", ["features", "classifier"], mean_and_range)
    print_table(
        f"Balanced accuracy on car_side against BACKGROUND_Google, {rows['ntrain'][0]} of each to "
        f"train. The mean and range of {SPLITS} splits.",
        ["features", *map(", ".join, table.columns)],
        table.itertuples(),
    )


def correlation(bench):
    paths = [files[0] for files in bench.categories("caltech101").values()]
    pictures = np.array([picture for (picture,) in miniature.describe(paths, DEFAULTS, 1)])
    labels, rng = np.arange(len(paths)) % 2, np.random.default_rng(0)
    chosen = fragments.find(pictures, labels, np.arange(len(paths)), DEFAULTS, rng)
    boxes, reach = chosen["box"], DEFAULTS["fragment_reach"]
    patches = [
        pictures[source, y : y + h, x : x + w].copy()
        for source, (y, x, h, w) in zip(chosen["source"], boxes, strict=True)
    ]
    windows = [np.s_[y : y + h + 2 * reach, x : x + w + 2 * reach] for y, x, h, w in boxes]

    def opencv(picture):
        padded = np.pad(picture, reach, mode="edge")
        for window, patch in zip(windows, patches, strict=True):
            cv2.matchTemplate(padded[window], patch, cv2.TM_CCOEFF_NORMED).max()

    def ours(picture):
        fragments.correlations(picture, boxes, chosen["templates"], reach)

    cv2.setNumThreads(1)
    seconds = np.mean([[timed(f, each)[0] for f in (ours, opencv)] for each in pictures], axis=0)
    print_table(
        f"The responses of {len(boxes):,} fragments, over {len(paths)} pictures.",
        ["vistax, ms a picture", "OpenCV matchTemplate", "ratio"],
        [[*(f"{1000 * each:.2f}" for each in seconds), f"{seconds[1] / seconds[0]:.0f}"]],
    )


def boosting(bench):
    run = f"runs/spm/split0/ntrain{NTRAIN}/vectors"
    targets = f"{run}/train.npy", f"{run}/test.npy"
    folder = bench.results("companions", "caltech101", *targets, ntrain=NTRAIN)
    train, test = (np.load(folder / target) for target in targets)
    images = Dataset.read(folder / f"splits/split0/train{NTRAIN}.tsv")
    labels, truth = images.labels, images.read_test(folder / "splits/split0/test.tsv").labels
    rows, rounds = np.arange(len(labels)), DEFAULTS["boost_rounds"]
    adaboost.AdaBoost(train, {"boost_rounds": 1}).fit(rows, labels, np.random.default_rng(0))
    ours = adaboost.AdaBoost(train, DEFAULTS)
    seconds, model = timed(ours.fit, rows, labels, np.random.default_rng(0))
    answers = (passed(test, model.terms) @ model.coef + model.bias).argmax(axis=1)
    found = [(f"vistax, {rounds:,} stumps", seconds, answers)]
    for depth in (1, 8):
        tree = DecisionTreeClassifier(max_depth=depth, max_features="sqrt")
        peer = AdaBoostClassifier(tree, n_estimators=PEER_ROUNDS, random_state=0)
        seconds = timed(peer.fit, train, labels)[0]
        name = f"scikit-learn, {len(peer.estimators_)} trees of depth {depth}"
        found.append((name, seconds, peer.predict(test)))
    print_table(
        f"Boosting on spm, {bench.title('caltech101')}, ntrain {NTRAIN}. Each is fitted here, "
        "with a seed of its own; the benchmark `features` has the accuracy of the workflow's fit.",
        ["", "accuracy", "CPU seconds to fit"],
        ([name, f"{accuracy(truth, answers):.3f}", f"{s:.1f}"] for name, s, answers in found),
    )


def trees(bench):
    config = {"ntrain": NTRAIN, "methods": METHODS, "depth": 3}
    folder = bench.results("companions", "caltech101", "tree_scores.tsv", **config)
    rows = read_frame(folder / "tree_scores.tsv", ["method"]).query("depth == 3")
    print_table(
        f"The trees of {bench.title('caltech101')}, ntrain {NTRAIN}, one split.",
        ["method", "cophenetic", "groups at depth 3", "their silhouette"],
        (
            [row.method, f"{row.cophenetic:.2f}", row.groups, f"{row.silhouette:.2f}"]
            for row in rows.itertuples()
        ),
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        for part in (fragment_study, correlation, boosting, trees):
            part(bench)
