"""vistax label with 100,000 synthetic vectors and a simulated person, against refitting."""

import os
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
from harness import print_table, started, timed, vistax
from threadpoolctl import threadpool_limits

from vistax.collection.correcting.confirmations import as_decision
from vistax.collection.correcting.decisions import DecisionTable
from vistax.features.own_vectors.confirmed_rows import vector_digests

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import TABLE, Inside

KNOWN, NEW, SAMPLES, CATEGORIES, LENGTH = 2000, 100_000, 50, 100, 384
LABELLED, SCREENS, SIZE = (0, 50_000), 10, 48
SOURCE = "new.npz"


def draw(count, seed):
    """Vectors of categories whose sizes fall as a power of their rank, and their labels."""
    centres = np.random.default_rng(0).normal(size=(CATEGORIES, LENGTH)).astype(np.float32)
    rng, shares = np.random.default_rng(seed), 1 / np.arange(5, CATEGORIES + 5)
    categories = rng.choice(CATEGORIES, count, p=shares / shares.sum())
    vectors = centres[categories] + 3 * rng.standard_normal((count, LENGTH), np.float32)
    return vectors, [f"category {k}" for k in categories]


def prepare(folder):
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    if not Path("results/model.vistax").exists():
        vectors, labels = draw(KNOWN, 1)
        np.savez("known.npz", vectors=vectors, labels=labels)
        vistax("train", "known.npz")
    vectors, truth = draw(NEW, 2)
    names = [f"week/sample{k * SAMPLES // NEW}/{k}.png" for k in range(NEW)]
    np.savez(SOURCE, vectors=vectors, names=names)
    return vectors, names, truth


def work(truth):
    """In a process of its own, whose memory is then the server's."""
    threadpool_limits(1)
    start, server = time.process_time(), Inside(SOURCE, waits=False)
    reader = server.desk.start_reading()
    while not server.next_screen(size=SIZE):
        time.sleep(0.05)
    first = time.process_time() - start
    reader.join()
    figures = {"first": first, "read": time.process_time() - start}
    for way in ("check", "improve"):

        def confirm_and_go_on(screen, way=way):
            server.answer(screen, truth, way=way)
            return server.next_screen(way=way, size=SIZE)

        screen, figures[way] = server.next_screen(way=way, size=SIZE), []
        for _ in range(SCREENS):
            seconds, screen = timed(confirm_and_go_on, screen)
            figures[way].append(seconds)
    figures["sample"] = timed(lambda: server.ask("counts", sample=f"sample{SAMPLES - 1}"))[0]
    figures["all"] = timed(server.ask, "counts")[0]
    return figures | {"peak": peak_megabytes()}


def peak_megabytes():
    """On Linux, `getrusage` would also count the process that started this one."""
    if (status := Path("/proc/self/status")).exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def refitting(vectors, truth, labelled):
    """The CPU seconds of a logistic regression that takes up one more screen from where it was,
    and scores the rest."""
    from sklearn.linear_model import LogisticRegression

    known, labels = draw(KNOWN, 1)
    model = LogisticRegression(C=0.01, warm_start=True)

    def refit(count):
        model.fit(np.vstack([known, vectors[:count]]), labels + truth[:count])
        return model.predict_proba(vectors[count:])

    refit(labelled)
    return timed(refit, labelled + SIZE)[0]


def main():
    with started(__doc__) as bench:
        vectors, names, truth = prepare(bench.work / "label_server")
        rows = []
        for labelled in LABELLED:
            given = zip(names, truth, vector_digests(vectors[:labelled]), strict=False)
            table = [as_decision(path, to, True, "check", SOURCE, own) for path, to, own in given]
            TABLE.unlink(missing_ok=True)
            for hidden in Path().glob(f".{TABLE}.*"):
                hidden.unlink()
            TABLE.write_text(DecisionTable(table).text())
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                own = process.submit(work, truth).result()
            peer = refitting(vectors, truth, labelled)
            screens = [f"{median(own[k]):.2f} ({max(own[k]):.2f})" for k in ("check", "improve")]
            first, read, *counts = (f"{own[k]:.1f}" for k in ("first", "read", "sample", "all"))
            rows.append([labelled, first, read, *screens, f"{peer:.2f}", *counts, int(own["peak"])])
        header = ["labels so far", "first screen", "all read", "Check: median (slowest)", "Improve"]
        header += ["refitting", "a sample's counts", "all counts", "MB"]
        print_table(f"CPU seconds, with {NEW:,} synthetic vectors of {LENGTH}.", header, rows)


if __name__ == "__main__":
    main()
