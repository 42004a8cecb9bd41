"""Wall time, memory and disk of whole runs on two cores, each from an empty folder.

With --against, their CPU time beside that of another version of vistax.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import print_table, snakemake, started, use_two_cores
from job_logs import largest_job

from vistax.tables import read_table

TARGET = "leakage_curve.pdf"
# A small run of the demo, after which Numba has all its machine code on disk.
WARM_UP = {"methods": "montecarlo", "depth": 1, "trials": 1, "leakage": "0,1", "shards": 1}


def measure(folder, cores, **config):
    start = time.monotonic()
    cpu = snakemake(folder, TARGET, cores=cores, **config)
    wall = time.monotonic() - start
    megabytes, job = largest_job(folder)
    stored = sum(file.stat().st_size for file in folder.glob("results/descriptors/**/*.npz"))
    each = stored / 1e6 / len(read_table(folder / "results/images.tsv"))
    return [f"{wall:.0f}", f"{cpu:.0f}", f"{megabytes:,} (`{job}`)", f"{each:.3f}"]


def empty_folder(bench):
    bench.work.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix="budget_", dir=bench.work))


def side_by_side(bench, **config):
    """Both versions' CPU seconds. They start together, to meet the same load on the machine."""

    def seconds(checkout):
        return snakemake(empty_folder(bench), TARGET, checkout=checkout, **config)

    with ThreadPoolExecutor(2) as pool:
        other, own = pool.map(seconds, [bench.against, None])
    return [f"{other:.0f}", f"{own:.0f}", f"{other / own:.2f}x"]


def main(bench):
    use_two_cores()
    runs = {"the demo, `-j 2`": {"cores": 2}}
    if bench.data:
        config = {"cores": 32, "images": bench.images("caltech256"), "ntrain": 10}
        runs = {"Caltech-256, `-j 32`, ntrain=10": config} | runs
    if bench.against:
        side_by_side(bench, cores=2, **WARM_UP)
        header = ["CPU seconds, the other version", "CPU seconds", "speed"]
        rows = ([name, *side_by_side(bench, **config)] for name, config in runs.items())
    else:
        snakemake(empty_folder(bench), TARGET, **WARM_UP)
        header = ["seconds", "CPU seconds", "largest job, MB", "SIFT files, MB per image"]
        rows = ([name, *measure(empty_folder(bench), **config)] for name, config in runs.items())
    print_table(f"From an empty folder to results/{TARGET}, on two cores.", ["run", *header], rows)


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
