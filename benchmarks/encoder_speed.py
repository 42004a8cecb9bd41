"""DINOv2 from file to vector, against a plain float32 loop over the transformers library."""

import os
import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec

import numpy as np
from harness import print_table, started, timed
from PIL import Image

from vistax.encoders import hub
from vistax.features.extract import extract

IMAGES, ROUNDS = 16, 3
SIDES = (224, 154, 112, 84)
ONE_IMAGE = """
import sys
from vistax.encoders import hub
from vistax.features.extract import extract
list(extract("dinov2", {"precision": "auto"}, hub.fetch("facebook/dinov2-small"), sys.argv[1:]))
"""


def plain_loop(folder):
    import torch
    from transformers import AutoImageProcessor, AutoModel

    torch.set_num_threads(1)
    processor, model = AutoImageProcessor.from_pretrained(folder), AutoModel.from_pretrained(folder)

    @torch.inference_mode()
    def vectors(side, batch, paths):
        sizes = {"size": {"shortest_edge": side * 256 // 224}, "crop_size": side}
        rows = []
        for start in range(0, len(paths), batch):
            pictures = [Image.open(path).convert("RGB") for path in paths[start : start + batch]]
            rows.append(model(**processor(pictures, return_tensors="pt", **sizes)).pooler_output)
        return torch.nn.functional.normalize(torch.cat(rows)).numpy()

    return vectors


def ours(encoder, settings, paths, threads=1):
    return np.array(list(extract("dinov2", settings, encoder, paths, threads)))


def in_turns(contenders):
    """Each one's best CPU seconds, and its vectors. The first turn also loads and warms up."""
    best, vectors = dict.fromkeys(contenders, np.inf), {}
    for _ in range(ROUNDS):
        for name, contender in contenders.items():
            seconds, vectors[name] = contender()
            best[name] = min(best[name], seconds)
    return best, vectors


def speed_rows(side, paths, encoder, plain):
    runs = {f"`transformers`, batches of {n}": partial(plain, side, n) for n in (1, 8)}
    for precision in ("float32", "auto"):
        settings = {"precision": precision, "side": side}
        runs[f"`precision={precision}`"] = partial(ours, encoder, settings)
    contenders = {name: partial(timed, run, paths) for name, run in runs.items()}
    best, vectors = in_turns(contenders)
    slower, peer = sorted(list(best)[:2], key=best.get, reverse=True)
    del best[slower]
    for name, seconds in best.items():
        cosines = (vectors[name] * vectors["`precision=float32`"]).sum(axis=1)
        speeds = f"{len(paths) / seconds:.1f}", f"{best[peer] / seconds:.2f}x"
        yield side, name, *speeds, f"{cosines.mean():.4f}", f"{cosines.min():.4f}"


def gain_of_two_threads(encoder, paths):
    best = {1: np.inf, 2: np.inf}
    for threads in [1, 2] * ROUNDS:
        start = time.perf_counter()
        ours(encoder, {"precision": "auto"}, paths, threads)
        best[threads] = min(best[threads], time.perf_counter() - start)
    return best[1] / best[2]


def seconds_to_first_vector(path):
    """The CPU time of a new process that describes one image."""
    before = os.times()
    command = [sys.executable, "-c", ONE_IMAGE, path]
    subprocess.run(command, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}, check=True)
    return sum(os.times()[2:4]) - sum(before[2:4])  # the children's user and system time


def main(bench):
    paths = [files[0] for files in bench.categories("caltech256").values()][:IMAGES]
    encoder = hub.fetch("facebook/dinov2-small")
    plain = plain_loop(hub.folder_of(**encoder))
    print_table(
        f"{len(paths)} images of {bench.title('caltech256')} on one thread, the best of {ROUNDS} "
        "turns each. Cosines are with `precision=float32` at the same side.",
        ["side", "", "images/s", "speed", "mean cosine", "least cosine"],
        [row for side in SIDES for row in speed_rows(side, paths, encoder, plain)],
    )
    print(f"Two threads are {gain_of_two_threads(encoder, paths):.2f} times as fast as one.")
    print(f"A new process has its first vector in {seconds_to_first_vector(paths[0]):.2f} s.")
    print()


if __name__ == "__main__":
    with started(__doc__) as bench:
        if find_spec("torch"):
            main(bench)
        else:
            print("Skipped: its peer needs `make install-pretrained`.\n")
