"""`vistax predict` with `dinov2`, from file to answer: small pictures first, against full size.

The peers are a plain `transformers` loop, which stops at the vector, and the checkout given with
--against. That one has a small model of its own, as nearly all of its time is the network's.
"""

from functools import cache
from importlib.util import find_spec

import numpy as np
from versions import answer, in_turns, process_for, train

TIMED, TURN = 320, 32  # test images
SETTINGS = ("setting", "keep", "chosen", "accuracy", "images_per_second")


@cache
def transformers_network():
    from encoder_speed import plain_loop

    from vistax.features import hub

    return plain_loop(hub.folder_of(**hub.fetch("facebook/dinov2-small")))


def plain_vectors(paths):
    return transformers_network()(224, 8, paths)


def main(bench):
    from harness import DINOV2_NTRAIN, ROOT, print_table

    from vistax.tables import read_table

    results = bench.dinov2_results("model.vistax", "speed_curve.tsv", "speed_curve.pdf")
    test, model = read_table(results / "splits/split0/test.tsv"), results / "model.vistax"
    print_table(
        f"Caltech-256, ntrain={DINOV2_NTRAIN}: speed_curve.tsv, on {len(test):,} test images.",
        SETTINGS,
        ([row[key] for key in SETTINGS] for row in read_table(results / "speed_curve.tsv")),
    )
    paths = [test[k]["path"] for k in np.random.default_rng(0).permutation(len(test))[:TIMED]]
    with process_for(ROOT) as ours, process_for(bench.against or ROOT) as theirs:
        contenders = {
            "the default": (ours, answer, model, None, 1),
            "the default on two threads": (ours, answer, model, None, 2),
            "`--keep 1`": (ours, answer, model, 1, 1),
        }
        if find_spec("torch"):
            contenders["`transformers`, batches of 8"] = (ours, plain_vectors)
        if bench.against:
            few, other = dict([*bench.categories("caltech256").items()][:8]), bench.scratch / "m"
            theirs.submit(train, other, few, 5, "dinov2").result()
            contenders["the other version"] = (theirs, answer, other, None, 1)
        found = in_turns(list(contenders.values()), paths, TURN)
    totals = np.array([seconds.sum(axis=0) for seconds, _ in found])
    print_table(
        f"{TIMED} of those images with a loaded model, in turns of {TURN}.",
        ["", "CPU ms an image", "ms on the clock", "the default's speed-up, by CPU time"],
        (
            [name, *(f"{1000 * each / TIMED:.1f}" for each in own), f"{own[0] / totals[0, 0]:.2f}x"]
            for name, own in zip(contenders, totals, strict=True)
        ),
    )


if __name__ == "__main__":
    from harness import started

    with started(__doc__) as bench:
        main(bench)
