"""The search on 1,000 and 10,000 synthetic categories, against BLAS, faiss and napkinXC.

BENCH_CASES=5 gives 100,000.
"""

import os
import resource
from itertools import chain

from harness import print_table, started, timed
from search_peers import HEADER, blas, faiss_indexes, napkin, race
from synthetic import hierarchy

from vistax.classify.flat import Flat
from vistax.classify.metrics import accuracy
from vistax.classify.training_set import make_engine
from vistax.estimators import TaxonomyClassifier
from vistax.features.own_vectors.scaling import scaled
from vistax.indexes.cost import Tally
from vistax.indexes.guided import Search

NTRAIN, TESTS, TIMED = 10, 20_000, 4096
MOST_FOR_NAPKIN = 1000  # categories; at 10,000, each of its settings takes minutes to train


def main(bench):
    rows, races = [], []
    for levels in map(int, os.environ.get("BENCH_CASES", "3 4").split()):
        training, labels, test, truth = hierarchy(levels, NTRAIN, TESTS)
        seconds, fitted = timed(TaxonomyClassifier("lda").fit, training, labels)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        saved, option, count = fitted.predictor_.saved, fitted.search_, 10**levels
        training, test = (scaled(vectors, saved.vocabulary) for vectors in (training, test))
        flat = Flat(make_engine(saved.stages[-1].scoring, saved.settings), saved.stages[-1].flat)
        tally = Tally(flat.engine, count)
        found = Search(flat, saved.searches.indexes[option.index_number]).classify(
            test, option.limit, tally
        )
        by_flat, right = (accuracy(truth, f.best) for f in (flat.classify(test), found))
        rows.append(
            [
                f"{count:,}",
                f"{option.strategy} {option.setting}",
                f"{by_flat:.3f}",
                f"{right / by_flat:.3f}",
                f"{tally.classifiers:.0f}",
                f"{seconds:.0f}",
                f"{peak:.1f}",
            ]
        )

        weights, bias = (
            make_engine(saved.stages[-1].scoring, saved.settings).weights(saved.stages[-1].flat),
            saved.stages[-1].flat.bias,
        )
        peers = [blas(weights, bias), faiss_indexes(weights, bias, training, labels)]
        if count <= MOST_FOR_NAPKIN:
            peers.append(napkin(training, labels, lambda vectors: vectors, test[:TIMED]))

        def ours(vectors, predictor=fitted.predictor_):
            return predictor.last_stage.classify(vectors).best

        races += [
            [f"{count:,}", *row] for row in race(ours, chain(*peers), test[:TIMED], truth[:TIMED])
        ]
    print_table(
        f"Synthetic categories, {NTRAIN} training vectors each, {TESTS:,} test vectors, keep=0.99.",
        [
            "categories",
            "chosen",
            "flat accuracy",
            "share kept",
            "classifiers",
            "CPU s to fit",
            "GB",
        ],
        rows,
    )
    print_table(f"On the first {TIMED:,} test vectors.", ["categories", *HEADER], races)


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
