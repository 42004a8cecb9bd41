"""20,902 Chinese characters: from images to a model, its search against peers, and its taxonomy.

DATA/glyphs holds images/train, images/test and radicals.tsv.
"""

import os
import subprocess
import sys

import numpy as np
from harness import print_table, snakemake, started, timed
from job_logs import COST_HEADER, cost_rows, costs_by_rule, largest_job
from search_peers import HEADER, blas, product_codes, race

from vistax.classify.flat import Flat
from vistax.classify.metrics import accuracy
from vistax.classify.training_set import make_engine
from vistax.collection.dataset.labelled import Dataset
from vistax.features.storage.vector_shards import ShardedVectors
from vistax.search.predictor import Predictor
from vistax.tables import read_table
from vistax.taxonomy.agreement import triplet_agreement
from vistax.taxonomy.given import read_groups

TIMED, PLAIN_WIDTH = 8192, 1024  # test vectors; the length of those in the plain product
TAXONOMY_RULES = ("held_out", "affinity", "groups", "taxonomy")


def predict(folder, path):
    """The command's CPU seconds and megabytes, and the share of its categories that are right."""
    command = [sys.executable, "-c", "from vistax.cli.main import main; main()", "predict", "-j1"]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with (folder / "answers.tsv").open("w") as answers:
        arguments = [*command, folder / "results/model.vistax", path]
        run = subprocess.Popen(arguments, stdout=answers, stderr=subprocess.DEVNULL, env=env)
        usage = os.wait4(run.pid, 0)[2]
    run.returncode, rows = 0, read_table(folder / "answers.tsv")
    right = np.mean([row["path"].split("/")[-2] == row["category"] for row in rows])
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3, right


def from_files(folder, training_seconds, test):
    files = sorted(test.glob("*/*.png"))
    one = min(predict(folder, files[0]) for _ in range(3))
    for file in files:  # so that the command does not wait for the disk
        file.read_bytes()
    whole = predict(folder, test)
    facts = {
        "images to model, CPU seconds": f"{training_seconds:.0f}",
        "its largest job": "{:,} MB (`{}`)".format(*largest_job(folder)),
        "the model, MB": f"{(folder / 'results/model.vistax').stat().st_size / 1e6:.0f}",
        "accuracy": f"{whole[2]:.3f}",
        f"{len(files):,} files to answers, CPU seconds": f"{whole[0]:.1f}",
        "one image, start included": f"{one[0]:.1f} CPU seconds, {one[1]:,.0f} MB",
    }
    print_table("With `spm`.", ["", ""], facts.items())


def from_vectors(results):
    model = Predictor.load(results / "model.vistax")
    flat = Flat(
        make_engine(model.saved.stages[-1].scoring, model.saved.settings),
        model.saved.stages[-1].flat,
    )
    test = Dataset(read_table(results / "splits/split0/test.tsv"), model.names)
    vectors = ShardedVectors(sorted(results.glob("runs/*/*/*/vectors/shard*.npz")), test.paths)
    by_flat, found = (accuracy(test.labels, each.classify(vectors).best) for each in (flat, model))
    print(f"{model.option.strategy}, {model.option.setting}.")
    print(f"On all test images: {found:.4f}, and flat {by_flat:.4f}.\n")

    rows = np.random.default_rng(0).permutation(len(test))[:TIMED]
    sample, weights, bias = vectors[rows], flat.model.coef, flat.model.bias

    def after_projection(classify):
        return lambda vectors: classify(flat.engine.encode(vectors))

    def ours(vectors):
        return model.last_stage.classify(vectors).best

    peers = [*blas(weights, bias), *product_codes(weights, bias)]
    peers = [(*about, after_projection(classify)) for *about, classify in peers]
    caption = f"From vector to answer, on {TIMED:,} test images. All share one projection."
    print_table(caption, HEADER, race(ours, peers, sample, test.labels[rows]))
    left, right = (np.ones((PLAIN_WIDTH, n), np.float32) for n in (1024, len(bias)))
    turns = [(timed(np.dot, left, right)[0] / 1024, timed(ours, sample)[0] / TIMED) for _ in "123"]
    product, own = np.min(turns, axis=0)
    print(f"vistax is {product / own:.1f} times as fast as one {PLAIN_WIDTH:,}-row product.\n")


def taxonomy(folder, images, radicals):
    snakemake(folder, "taxonomy/upgma.nwk", "model_accuracy.tsv", images=images, cores=1)
    tree = Predictor.load(folder / "results/model.vistax").saved.taxonomy
    costs = costs_by_rule(folder)
    rows = [[f"`{rule}`, CPU seconds", round(costs[rule][0][0])] for rule in TAXONOMY_RULES]
    rows += [
        ["triplet agreement", f"{triplet_agreement(tree, read_groups(radicals, tree.names)):.3f}"]
    ]
    print_table("The taxonomy, with its support, against the radicals.", ["", ""], rows)
    promise = read_table(folder / "results/reliability.tsv")
    print_table("The promise on the test images.", list(promise[0]), map(dict.values, promise))


def main(bench):
    data, folder = bench.images("glyphs"), bench.work / "glyphs"
    seconds = snakemake(folder, "model.vistax", images=data / "images", ntrain="all", cores=1)
    print_table("Each rule.", COST_HEADER, cost_rows(folder))
    from_files(folder, seconds, data / "images/test")
    taxonomy(folder, data / "images", data / "radicals.tsv")
    from_vectors(folder / "results")


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
