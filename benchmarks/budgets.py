"""Wall time, CPU time and memory of whole runs on two cores, each from an empty folder.

With --against, another version of vistax does each run too.
"""

import tempfile
import time
from pathlib import Path

from harness import print_table, snakemake, started, use_two_cores
from job_logs import largest_job

TARGET = "leakage_curve.pdf"
# A small run of the demo, after which Numba has all its machine code on disk.
WARM_UP = {"methods": "montecarlo", "depth": 1, "trials": 1, "leakage": "0,1", "shards": 1}


def measure(bench, checkout, **config):
    """Seconds on the clock, CPU seconds, and the largest job."""
    folder, start = Path(tempfile.mkdtemp(dir=bench.scratch)), time.monotonic()
    cpu = snakemake(folder, TARGET, checkout=checkout, **config)
    return time.monotonic() - start, cpu, "{:,} (`{}`)".format(*largest_job(folder))


def main(bench):
    use_two_cores()
    runs = {"the demo, `-j 2`": {"cores": 2}}
    if bench.data:
        config = {"cores": 32, "images": bench.images("caltech256"), "ntrain": 10}
        runs = {"Caltech-256, `-j 32`, ntrain=10": config} | runs
    versions = {"vistax": None} | ({"the other version": bench.against} if bench.against else {})
    for checkout in versions.values():
        measure(bench, checkout, **WARM_UP)
    rows = []
    for name, config in runs.items():
        found = [measure(bench, checkout, **config) for checkout in versions.values()]
        for version, (wall, cpu, job) in zip(versions, found, strict=True):
            rows.append(
                [name, version, f"{wall:.0f}", f"{cpu:.0f}", f"{cpu / found[0][1]:.2f}x", job]
            )
    header = ["run", "", "seconds", "CPU seconds", "over vistax's", "largest job, MB"]
    print_table(f"From an empty folder to results/{TARGET}, on two cores.", header, rows)


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
