"""`vistax train` against a script of twenty lines, and `vistax predict` with the model it gives."""

import os
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from harness import print_table, started, use_two_cores
from long_tail import both_answers, in_turns
from uneven import long_tail

from vistax.encoders import hub
from vistax.search.predictor import Predictor

VISTAX = Path(sys.executable).with_name("vistax")


def seconds(*command):
    """On the clock, and of CPU."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def main(bench):
    use_two_cores()
    case = long_tail(bench, "caltech101", 85, 0, 30)
    weights = hub.folder_of(**hub.fetch("facebook/dinov2-small"))
    script = Path(__file__).with_name("twenty_lines.py")
    # On one thread: torch's idle threads spin on a busy machine, which would count against it.
    train = VISTAX, "train", case.folder, "--directory", bench.scratch, "--cores", 1
    runs = {"`vistax train`": seconds(*train)}
    runs["the script"] = seconds(sys.executable, script, case.folder, weights, 1)
    print_table(
        f"{len(list(case.folder.glob('*/*')))} images of {bench.title('caltech101')}, one core.",
        ["", "seconds", "CPU seconds"],
        [[name, *(f"{each:.0f}" for each in times)] for name, times in runs.items()],
    )

    file = bench.scratch / "results/model.vistax"
    model, full = Predictor.load(file), Predictor.load(file, 1)
    answers, spent = both_answers(model, full, case.test)[0], in_turns(model, full, case.test)
    right = [np.mean([a.categories[0] for a in each] == np.array(case.truth)) for each in answers]
    print(f"The default is {model.option}. On {len(case.test)} new images and one thread, it is")
    print(f"{spent[1] / spent[0]:.2f} times as fast as `--keep 1`, ", end="")
    print(f"with an accuracy of {right[0]:.3f} against {right[1]:.3f}.")

    one = min(seconds(VISTAX, "predict", file, case.test[0]) for _ in range(5))
    print(f"One image takes {one[0]:.2f} s, or {one[1]:.2f} s of CPU, start included.\n")


if __name__ == "__main__":
    with started(__doc__) as bench:
        if find_spec("torch"):
            main(bench)
        else:
            print("Skipped: its peer needs `make install-pretrained`.\n")
