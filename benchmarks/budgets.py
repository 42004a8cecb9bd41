"""Wall time, CPU time and memory of whole runs on two cores, each from an empty folder."""

import tempfile
import time
from pathlib import Path

from harness import print_table, snakemake, started, use_two_cores
from job_logs import largest_job

TARGET = "leakage_curve.pdf"
# A small run of the demo, after which Numba has all its machine code on disk.
WARM_UP = {"methods": "montecarlo", "depth": 1, "trials": 1, "leakage": "0,1", "shards": 1}


def measure(bench, **config):
    """Seconds on the clock, CPU seconds, and the largest job."""
    folder, start = Path(tempfile.mkdtemp(dir=bench.scratch)), time.monotonic()
    cpu = snakemake(folder, TARGET, **config)
    return round(time.monotonic() - start), round(cpu), "{:,} (`{}`)".format(*largest_job(folder))


def main(bench):
    use_two_cores()
    runs = {"the demo, `-j 2`": {"cores": 2}}
    if bench.data:
        config = {"cores": 32, "images": bench.images("caltech256"), "ntrain": 10}
        runs = {"Caltech-256, `-j 32`, ntrain=10": config} | runs
    measure(bench, **WARM_UP)
    rows = [[name, *measure(bench, **config)] for name, config in runs.items()]
    header = ["run", "seconds", "CPU seconds", "largest job, MB"]
    print_table(f"From an empty folder to results/{TARGET}, on two cores.", header, rows)


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
