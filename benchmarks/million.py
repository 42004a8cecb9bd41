"""A million images, from files to a model, in a run that is killed once on the way.

DATA/glyphs5 has five prints of each character in each typeface. BENCH_PROFILE may name a cluster
profile, under which the run is not killed.
"""

import os
import signal
import subprocess
import time
from contextlib import suppress

from harness import print_table, snakemake, snakemake_command, started
from job_logs import COST_HEADER, cost_rows

from vistax.tables import read_table

TARGETS = ("model.vistax", "model_accuracy.tsv")
KILLED_AFTER = 10  # shards are screened


def start_and_kill(folder, **config):
    command = snakemake_command(folder, *TARGETS, **config)
    run = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
    while run.poll() is None and len([*folder.glob("results/screened/*.tsv")]) < KILLED_AFTER:
        time.sleep(1)
    with suppress(ProcessLookupError):
        os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    snakemake(folder, options=["--unlock"], **config)
    return {file: file.stat().st_mtime_ns for file in folder.glob("results/screened/shard*.tsv")}


def bytes_under(folder):
    """A file with two names counts once."""
    states = (file.stat() for file in folder.rglob("*") if file.is_file())
    return sum({state.st_ino: state.st_size for state in states}.values())


def main(bench):
    profile, config = os.environ.get("BENCH_PROFILE"), {"images": bench.images("glyphs5/images")}
    folder, facts = bench.work / ("million_on_cluster" if profile else "million"), {}
    finished = {} if profile or folder.exists() else start_and_kill(folder, **config)
    snakemake(folder, *TARGETS, options=["--profile", profile] if profile else [], **config)
    kept = sum(file.stat().st_mtime_ns == date for file, date in finished.items())
    facts["shards screened before the kill, and not again"] = f"{kept} of {len(finished)}"

    for name in ("a dry run, seconds", "another, once the folders are in the cache"):
        start = time.monotonic()
        snakemake(folder, *TARGETS, options=["--dry-run"], **config)
        facts[name] = f"{time.monotonic() - start:.0f}"
    images = read_table(folder / "results/images.tsv")
    sizes = [len(read_table(shard)) for shard in folder.glob("results/screened/shard*.tsv")]
    facts["images in a shard"] = f"{min(sizes):,} to {max(sizes):,}"
    facts["images that were taken for twins"] = f"{sum(bool(r['twin_of']) for r in images):,}"
    facts["kB of disk for each image"] = f"{bytes_under(folder) / len(images) / 1e3:.1f}"
    facts["the model, MB"] = f"{(folder / 'results/model.vistax').stat().st_size / 1e6:.0f}"
    facts["accuracy"] = read_table(folder / "results/model_accuracy.tsv")[0]["accuracy"]
    print_table(f"{len(images):,} images.", ["", ""], facts.items())
    print_table("Each rule.", COST_HEADER, cost_rows(folder))


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
