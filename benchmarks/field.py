"""Accuracy against CPU seconds on field collections, beside a fine-tuned network and a logistic
regression. Its figure is written to the work folder, as field.png."""

import shutil
import time
from importlib.util import find_spec

import numpy as np
from field_sets import (
    MIXES,
    accuracies,
    chosen_sets,
    field_set,
    kept,
    labels_of,
    model_of,
    pictures,
    tested,
    trained,
)
from harness import print_table, started, timed, vistax
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from vistax.collection.dataset.labelled import Dataset
from vistax.estimators import ImageFeatures
from vistax.model.choices import in_words

TOKEN = 384  # the first columns of the model's vectors
PENALTIES = (0.01, 0.1, 1, 10)  # on standardised columns
OURS, RESNET, LOGISTIC = "vistax", "fine-tuned ResNet-18", "logistic regression on DINOv2"
MARKS = {OURS: ("o", "#0072b2"), RESNET: ("s", "#d55e00"), LOGISTIC: ("^", "#777777")}


def figures(case, names, log_probabilities, train_seconds, test_seconds):
    """A peer learns the collection's mix. For an equal one, that is divided out."""
    sizes = np.unique(labels_of(pictures(case.train)), return_counts=True)[1]
    scores = {"collection": log_probabilities, "equal": log_probabilities - np.log(sizes)}
    found = {
        mix: accuracies(names[each.argmax(axis=1)], case.truth) for mix, each in scores.items()
    }
    return {
        "accuracy": found[MIXES[case.name]][0],
        "balanced": found["equal"][1],
        "train": train_seconds,
        "predict": test_seconds / len(case.test),
    }


def ours(case):
    found = tested(case)
    return {
        "accuracy": found[MIXES[case.name]]["accuracy"],
        "balanced": found["equal"]["balanced"],
        "train": trained(case),
        "predict": found["seconds_an_image"],
    }


def logistic(case):
    """On the class token in the views that vistax chose, with the penalty that is best on a fifth
    of the training part. It is charged one plain pass of the network for each image."""
    results = case.directory / "results"
    images = Dataset.read(results / "splits/splitnone/trainall.tsv")
    train = np.load(next(results.glob("runs/*/splitnone/ntrainall/vectors/train.npy")))[:, :TOKEN]
    test = np.load(case.directory / "test.npz")["vectors"][:, :TOKEN]
    train, test = ((each - train.mean(axis=0)) / train.std(axis=0) for each in (train, test))
    features = ImageFeatures("dinov2").fit(case.test[:1])
    one_pass = timed(features.transform, case.test[:: len(case.test) // 40][:40])[0] / 40

    def fit(penalty, vectors, labels):
        return LogisticRegression(C=penalty, max_iter=300).fit(vectors, labels)

    start, parts = (
        time.process_time(),
        train_test_split(train, images.labels, test_size=0.2, random_state=0),
    )
    best = max(PENALTIES, key=lambda penalty: fit(penalty, *parts[::2]).score(*parts[1::2]))
    found = fit(best, train, images.labels).predict_log_proba(test)
    seconds = time.process_time() - start + one_pass * len(train)
    return figures(case, np.array(images.names), found, seconds, one_pass * len(test))


def resnet(bench, case):
    from fine_tuned import best_rate, fine_tune

    rate = kept(bench.work / "resnet_rate.json", lambda: best_rate(field_set(bench, "hands")))
    return figures(case, *fine_tune(case, rate))


def contenders(bench, case):
    found = {
        OURS: ours(case),
        LOGISTIC: kept(case.directory / "logistic.json", lambda: logistic(case)),
    }
    file = case.directory / "resnet.json"
    if case.name != "long_tail" and (file.exists() or find_spec("torch")):
        found[RESNET] = kept(file, lambda: resnet(bench, case))
    return found


def again(bench, case):
    """With 5% more images, which come from the test part and are not scored: the CPU seconds, and
    whether the views stayed. Then the CPU seconds of `vistax predict` for one image."""
    images, directory = bench.scratch / case.name, bench.scratch / f"{case.name}_run"
    own = pictures(case.train)
    more = [path for path in case.test if (case.train / labels_of([path])[0]).exists()]
    for number, path in enumerate(own + more[:: round(20 * len(more) / len(own))]):
        (folder := images / labels_of([path])[0]).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.{path.rpartition('.')[2]}").symlink_to(path)
    shutil.copytree(case.directory, directory)
    seconds = vistax("train", images, "--directory", directory)
    before, after = (
        next(d.glob("results/descriptors/*/views.json")).read_text()
        for d in (case.directory, directory)
    )
    one = min(vistax("predict", directory / "results/model.vistax", case.test[0]) for _ in range(3))
    return {"seconds": seconds, "same_views": before == after, "one_image": one}


def draw(results, path):
    figure = Figure((2.2 * len(results), 2.9), dpi=130, layout="constrained")
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    for panel, (name, found) in zip(panels, results.items(), strict=True):
        for who, (marker, colour) in MARKS.items():
            if who in found:
                point = found[who]["train"], found[who]["accuracy"]
                panel.plot(*point, marker, color=colour, label=who, markersize=8)
        best = max(each["accuracy"] for each in found.values())
        panel.set(title=name.replace("_", " "), ylim=(best - 0.17, best + 0.03))
        panel.set_xlim(0, 1.15 * max(each["train"] for each in found.values()))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("test images that are right")
    figure.supxlabel("CPU seconds from image files to a model", fontsize="medium")
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    figure.savefig(path)


def main(bench):
    cases = list(chosen_sets(bench))
    results = {case.name: contenders(bench, case) for case in cases}
    print_table(
        "The share of test images that are right, and the average category's with an equal mix.",
        ["", "", "right", "average category", "CPU s to train", "ms to predict"],
        [
            [
                name,
                who,
                f"{f['accuracy']:.3f}",
                f"{f['balanced']:.3f}",
                f"{f['train']:.0f}",
                f"{1000 * f['predict']:.0f}",
            ]
            for name, found in results.items()
            for who, f in found.items()
        ],
    )
    keys = "accuracy", "probability", "not_wrong", "one_category", "unknown"
    print_table(
        "vistax's answers at a confidence of 0.95.",
        ["", "mix", *keys, "accuracy with keep 1"],
        [
            [
                case.name,
                mix,
                *(f"{found[mix][key]:.3f}" for key in keys),
                f"{found[f'{mix}, keep 1']['accuracy']:.3f}",
            ]
            for case in cases
            for found in [tested(case)]
            for mix in dict.fromkeys(["equal", MIXES[case.name]])
        ],
    )
    draw(results, bench.work / "field.png")
    rows = []
    for case in cases:
        model, later = (
            model_of(case),
            kept(case.directory / "again.json", lambda c=case: again(bench, c)),
        )
        size = (case.directory / "results/model.vistax").stat().st_size / 1e6
        cells = (
            f"{size:.0f}",
            f"{later['one_image']:.2f}",
            f"{later['seconds'] / trained(case):.2f}",
        )
        rows.append(
            [
                case.name,
                in_words(model.last_stage.stage.views),
                model.option.setting,
                *cells,
                later["same_views"],
            ]
        )
    heads = [
        "",
        "views",
        "early stages",
        "MB",
        "s for one image",
        "5% more images, over the first run",
        "same views",
    ]
    print_table("The models.", heads, rows)


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
