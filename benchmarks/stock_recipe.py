"""From image files to flat accuracy on one core, against OpenCV, SciPy and scikit-learn."""

from pathlib import Path

import cv2
import numpy as np
from harness import print_table, snakemake, started, timed
from opencv_sift import DEFAULTS, opencv_descriptors
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cluster import KMeans
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from vistax.classify.flat import Flat
from vistax.classify.metrics import accuracy
from vistax.classify.svm import Svm
from vistax.classify.training_set import make_engine
from vistax.collection.dataset.labelled import Dataset
from vistax.features.methods import FEATURES
from vistax.features.visual_words.pyramid import pyramid_histogram
from vistax.features.visual_words.vocabulary import ITERATIONS, SAMPLES_PER_WORD, sample_descriptors
from vistax.match.intersection import match
from vistax.tables import read_table

NTRAIN, NTEST = 15, 5


def stock_recipe(train, labels, test):
    """With vistax's sizes: the same grid, words, k-means sample and iterations, pyramid and C."""

    def describe(path):
        picture = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
        if (scale := DEFAULTS["max_side"] / max(picture.shape)) < 1:
            picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return opencv_descriptors(picture)

    def histogram(found):
        nearest = kmeans.predict(np.asarray(found, np.float32).reshape(-1, 128))
        return pyramid_histogram([nearest.reshape(found.shape[:2])], words, DEFAULTS["levels"])

    words, rng = DEFAULTS["words"], np.random.default_rng(0)
    kept = [describe(path).astype(np.uint8) for path in train]
    samples = sample_descriptors(
        lambda image: kept[image].reshape(-1, 128), len(kept), SAMPLES_PER_WORD * words, rng
    )
    kmeans = KMeans(words, n_init=1, max_iter=ITERATIONS, random_state=0)
    kmeans.fit(samples.astype(np.float32))
    known = np.array([histogram(found) for found in kept])
    new = np.array([histogram(describe(path)) for path in test])
    svms = OneVsRestClassifier(SVC(kernel="precomputed", C=DEFAULTS["svm_c"]))
    svms.fit(1 - squareform(pdist(known, "cityblock")) / 2, labels)
    return svms.predict(1 - cdist(new, known, "cityblock") / 2)


def library(train, labels, test):
    """The workflow's steps in one process, as the stock recipe has them."""
    spm, rng = FEATURES["spm"], np.random.default_rng(0)
    described = list(spm.describe(train + test, DEFAULTS, 1))
    vocabulary = spm.learn(described.__getitem__, labels, DEFAULTS, rng)
    vectors = np.array([spm.encode(each, vocabulary, DEFAULTS) for each in described])
    known, new = np.split(vectors, [len(train)])
    model = Svm(match(known, known), DEFAULTS).fit(np.arange(len(train)), labels, rng)
    engine = make_engine(known, DEFAULTS | {"classifier": "svm", "match": [(spm.match, None)]})
    return Flat(engine, model).classify(new).best


def workflow(folder, images):
    """Its CPU seconds and its accuracy."""
    target = "flat_accuracy.tsv"
    seconds = snakemake(folder, target, cores=1, images=images, ntrain=NTRAIN)
    return seconds, float(read_table(folder / "results" / target)[0]["accuracy"])


def main(bench):
    categories = bench.categories("caltech101")
    images, work = bench.scratch / "subset", bench.scratch / "run"
    for category, files in categories.items():
        (images / category).mkdir(parents=True)
        for file in map(Path, files[: NTRAIN + NTEST]):
            (images / category / file.name).symlink_to(file)
    few = [path for files in list(categories.values())[:2] for path in files[:3]]
    library(few, np.repeat([0, 1], 3), few)  # Numba compiles once, and keeps the code on disk

    found = {"vistax, the workflow": workflow(work, images)}
    train = Dataset.read(work / f"results/splits/split0/train{NTRAIN}.tsv")
    test = train.read_test(work / "results/splits/split0/test.tsv")
    for name, recipe in (("vistax, the library", library), ("stock recipe", stock_recipe)):
        seconds, answers = timed(recipe, train.paths, train.labels, test.paths)
        found[name] = seconds, accuracy(test.labels, answers)
    print_table(
        f"{bench.title('caltech101')}, the first {NTRAIN + NTEST} images of {len(categories)} "
        f"categories, ntrain={NTRAIN}, one split.",
        ["recipe", "CPU seconds", "speed", "flat accuracy"],
        (
            [name, f"{seconds:.1f}", f"{found['stock recipe'][0] / seconds:.1f}x", f"{score:.3f}"]
            for name, (seconds, score) in found.items()
        ),
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
