"""Run the benchmarks, each in a process of its own, and print their Markdown tables."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import add_arguments


class Benchmark(NamedTuple):
    title: str
    demo: bool = True  # runs without DATA
    folder: str = ""  # of DATA, without which it is skipped


# By the name of a script in this folder, which takes DATA and prints its tables.
BENCHMARKS = {
    "field": Benchmark("Field collections, against fine-tuning", demo=False, folder="plankton"),
    "counts": Benchmark("Counts, beside QuaPy", demo=False, folder="plankton"),
    "export": Benchmark("Exported models", demo=False, folder="plankton"),
    "more_images": Benchmark("What more images gain", demo=False, folder="plankton"),
    "labelling": Benchmark("Labelling, by a simulated person", demo=False, folder="plankton"),
    "long_tail": Benchmark("A collection with a long tail", demo=False),
    "predict_dinov2": Benchmark("From file to answer with dinov2", demo=False),
    "predict_spm": Benchmark("From file to answer with spm"),
    "audit": Benchmark("The audit against cleanlab", demo=False),
    "tree_accuracy": Benchmark("Trees"),
    "dense_sift": Benchmark("Dense SIFT against OpenCV"),
    "match_matrix": Benchmark("The match against SciPy"),
    "stock_recipe": Benchmark("Images to flat accuracy, against the stock recipe"),
    "cascade_speed": Benchmark("The cascade against flat"),
    "taxonomy": Benchmark("Methods and affinities", demo=False),
    "tree_page": Benchmark("The taxonomy page of 20,902 categories"),
    "review_page": Benchmark("The review page of 2,000 suspects"),
    "label_server": Benchmark("vistax label with 100,000 new images"),
    "review_loop": Benchmark("What reviewing gains", demo=False),
    "search": Benchmark("The search against flat and its peers", demo=False),
    "many_categories": Benchmark("The search on synthetic categories"),
    "features": Benchmark("Every feature, match and classifier", demo=False),
    "encoder_speed": Benchmark("DINOv2 against a plain transformers loop"),
    "experiments": Benchmark("The notebook's claims, and the detector", demo=False),
    "planted_duplicates": Benchmark("Near-duplicates"),
    "unsupervised": Benchmark("The taxonomy without labels", demo=False),
    "companions": Benchmark("The companion methods", demo=False),
    "scaling": Benchmark("Each rule's time and memory", demo=False),
    "budgets": Benchmark("Whole runs"),
    "suite_time": Benchmark("The tests"),
    "glyphs": Benchmark("20,902 real categories", demo=False, folder="glyphs"),
    "million": Benchmark("A million images", demo=False, folder="glyphs5"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument(
        "--only", nargs="+", choices=BENCHMARKS, metavar="NAME", help=", ".join(BENCHMARKS)
    )
    given = parser.parse_args()
    if given.data is None:
        print("No DATA given: these figures are for the synthetic demo, not for real images.\n")
    elif not given.data.is_dir():
        parser.error(f"{given.data} is not a folder")
    failed = []
    with tempfile.TemporaryDirectory() as shared:
        for name in given.only or BENCHMARKS:
            benchmark = BENCHMARKS[name]
            print(f"## {benchmark.title}\n", flush=True)
            if given.data is None and not benchmark.demo:
                print("Skipped: it needs DATA.\n")
                continue
            if given.data and not (given.data / benchmark.folder).is_dir():
                print(f"Skipped: DATA has no {benchmark.folder}/.\n")
                continue
            command = [sys.executable, Path(__file__).with_name(f"{name}.py")]
            command += [given.data] if given.data else []
            command += ["--work", given.work or shared]
            before, start = sum(os.times()[:4]), time.monotonic()
            if subprocess.run(command).returncode:
                failed.append(name)
            cpu, wall = sum(os.times()[:4]) - before, time.monotonic() - start
            print(f"`{name}` took {wall:.0f} s, and {cpu:.0f} s of CPU.\n", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
