"""`vistax predict` with `dinov2`, from file to answer: small pictures first, against full size.

The peer is a plain `transformers` loop, which stops at the vector.
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
from harness import DINOV2_NTRAIN, print_table, started
from turns import answering, in_turns

from vistax.encoders import hub
from vistax.search.predictor import Predictor
from vistax.tables import read_table

TIMED, TURN = 320, 32  # test images
SETTINGS = ("setting", "keep", "chosen", "accuracy", "images_per_second")


def main(bench):
    results = bench.dinov2_results("model.vistax", "speed_curve.tsv", "speed_curve.pdf")
    test, model = read_table(results / "splits/split0/test.tsv"), results / "model.vistax"
    print_table(
        f"Caltech-256, ntrain={DINOV2_NTRAIN}: speed_curve.tsv, on {len(test):,} test images.",
        SETTINGS,
        ([row[key] for key in SETTINGS] for row in read_table(results / "speed_curve.tsv")),
    )
    paths = [test[k]["path"] for k in np.random.default_rng(0).permutation(len(test))[:TIMED]]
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
        f"{TIMED} of those images with a loaded model, in turns of {TURN}.",
        ["", "CPU ms an image", "ms on the clock", "the default's speed-up, by CPU time"],
        (
            [name, *(f"{1000 * each / TIMED:.1f}" for each in own), f"{own[0] / totals[0, 0]:.2f}x"]
            for name, own in zip(contenders, totals, strict=True)
        ),
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
