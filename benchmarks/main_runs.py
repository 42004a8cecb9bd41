"""One finished run of the workflow, as the library's objects."""

from functools import cached_property

import numpy as np

from vistax.arrays import map_rows, read_archive
from vistax.classify.model import Model
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.labelled import Dataset
from vistax.settings.model import Settings

# Each case's collection, features, classifier and kernel.
CASES = {
    "sift": ("caltech256", "spm", "svm", "intersection"),
    "dinov2": ("caltech256", "precomputed", "svm", "linear"),
    "omniglot": ("omniglot", "spm", "lda", "intersection"),
}


class Run:
    def __init__(self, bench, case, ntrain, split):
        self.bench, self.case, self.ntrain, self.split = bench, case, ntrain, split
        self.collection, features, classifier, match = CASES[case]
        self.fit = f"runs/{features}/split{split}/ntrain{ntrain}/{classifier}"
        self.name = f"{case}{ntrain}"
        self.results = bench.work / self.name / "results"
        self.settings = Settings().model_dump() | {
            "classifier": classifier,
            "match": [(match, None)],
        }
        self.kernel = classifier == "svm"

    def make(self, *targets, **config):
        """Bring these files under results/ up to date."""
        if self.case == "dinov2":
            config |= {"features": "precomputed", "vectors": self.bench.dinov2_vectors()}
        config |= {"classifier": self.settings["classifier"]}
        images = None if self.case == "dinov2" else self.collection
        self.bench.results(self.name, images, *targets, ntrain=self.ntrain, **config)

    def file(self, name):
        return self.results / self.fit / name

    def array(self, name):
        return map_rows((self.results / self.fit).parent / name)

    @cached_property
    def images(self):
        return Dataset.read(self.results / f"splits/split{self.split}/train{self.ntrain}.tsv")

    @property
    def names(self):
        return list(self.images.names)

    @property
    def labels(self):
        return self.images.labels

    @cached_property
    def truth(self):
        return self.images.read_test(self.results / f"splits/split{self.split}/test.tsv").labels

    @cached_property
    def test(self):
        return np.array(self.array("vectors/test.npy"))

    @cached_property
    def flat(self):
        return Model.from_arrays(read_archive(self.file("flat.npz")))

    @cached_property
    def training(self):
        kind = kind_of(self.settings["classifier"])
        arrays = self.array(kind.data_file), self.array(kind.scoring_file)
        return kind(self.images, *arrays, self.settings, split=self.split)

    @property
    def learner(self):
        return self.training.learner

    @cached_property
    def engine(self):
        return self.training.engine()
