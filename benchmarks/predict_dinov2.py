"""`vistax predict` with `dinov2`, from file to answer: small pictures first, against full size.

The peer is a plain `transformers` loop, which stops at the vector.
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
from field_sets import field_set, trained
from harness import print_table, started, vistax
from turns import answering, in_turns

from vistax.encoders import hub
from vistax.search.predictor import Predictor
from vistax.tables import read_table

TIMED, TURN = 192, 32  # test images
SETTINGS = ("setting", "keep", "chosen", "accuracy", "images_per_second")


def main(bench):
    case = field_set(bench, "long_tail")
    trained(case)
    vistax("run", "-j", 1, "results/speed_curve.pdf", "--directory", case.directory)
    results = case.directory / "results"
    print_table(
        "The long tail of Caltech-256: speed_curve.tsv, with held-out accuracies.",
        SETTINGS,
        ([row[key] for key in SETTINGS] for row in read_table(results / "speed_curve.tsv")),
    )
    paths = np.random.default_rng(0).permutation(case.test)[:TIMED].tolist()
    model = results / "model.vistax"
    default, full = Predictor.load(model), Predictor.load(model, 1)
    contenders = {
        "the default": answering(default),
        "the default on two threads": answering(default, 2),
        "`--keep 1`": answering(full),
    }
    if find_spec("torch"):
        from encoder_speed import plain_loop

        network = plain_loop(hub.folder_of(**hub.fetch("facebook/dinov2-small")))
        contenders["`transformers`, batches of 8"] = partial(network, 224, 8)
    totals = in_turns(list(contenders.values()), paths, TURN)
    print_table(
        f"{TIMED} test images with a loaded model, in turns of {TURN}.",
        ["", "CPU ms an image", "ms on the clock", "the default's speed-up, by CPU time"],
        (
            [name, *(f"{1000 * each / TIMED:.1f}" for each in own), f"{own[0] / totals[0, 0]:.2f}x"]
            for name, own in zip(contenders, totals, strict=True)
        ),
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
