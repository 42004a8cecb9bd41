"""`vistax predict` with `spm`, from file to answer, against the checkout given with --against.

That checkout trains the model, so both can read it. Each version has a process of its own, and
they take turns on the same files.
"""

import os
import subprocess
import sys
import time

from PIL import Image
from versions import answer, in_turns, process_for, train

NTRAIN, IMAGES, TURN, REPEATS = 5, 1024, 128, 4
COMMAND = "import sys; from vistax.cli.main import main; sys.exit(main())"


def speed_row(title, theirs, ours, model, paths):
    (then, old), (now, new), (shared, _) = in_turns(
        [(process, answer, model, None, n) for process, n in ((theirs, 1), (ours, 1), (ours, 2))],
        paths,
        TURN,
    )
    ratios = then[:, 0] / now[:, 0]
    return [
        title,
        *(f"{1000 * seconds[:, 0].sum() / len(paths):.2f}" for seconds in (then, now)),
        f"{then[:, 0].sum() / now[:, 0].sum():.2f} ({ratios.min():.2f} to {ratios.max():.2f})",
        f"{sum(a == b for a, b in zip(old, new, strict=True)):,} of {len(paths):,}",
        f"{now[:, 1].sum() / shared[:, 1].sum():.2f}",
    ]


def whole_command(checkout, model, paths, threads):
    """The command's seconds on the clock, its start included, and its largest process's MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-c", COMMAND, "predict", model, *paths, f"--threads={threads}"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": str(checkout / "src")},
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"vistax predict failed in {checkout}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, megabytes


def command_row(title, checkout, model, paths):
    runs = (paths[:TURN], 1), (REPEATS * paths, 1), (REPEATS * paths, 2)
    few, one, two = found = [whole_command(checkout, model, *run) for run in runs]
    cells = (f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in found)
    start = few[0] - TURN * (one[0] - few[0]) / (REPEATS * len(paths) - TURN)
    return [title, *cells, f"{(one[0] - start) / (two[0] - start):.2f}"]


def unseen(categories):
    """Up to IMAGES files that the model did not learn from, spread over the categories."""
    files = [path for files in categories.values() for path in files[NTRAIN:]]
    return files[:: max(1, len(files) // IMAGES)][:IMAGES]


def shrunk(paths, folder):
    copies = [str(folder / f"{number}.png") for number in range(len(paths))]
    for path, copy in zip(paths, copies, strict=True):
        with Image.open(path) as image:
            image.convert("L").resize((48, 48)).save(copy)
    return copies


def main(bench):
    from harness import ROOT, print_table

    if bench.against is None:
        print("Skipped: it needs --against CHECKOUT.\n")
        return
    categories = bench.categories("caltech256")
    model = bench.work / f"{'' if bench.data else 'demo_'}predict_spm.vistax"
    paths = unseen(categories)
    sets = {
        bench.title("caltech256"): paths,
        bench.title("caltech101"): unseen(bench.categories("caltech101")),
        "48 x 48 grey PNG": shrunk(paths, bench.scratch),
    }
    with process_for(bench.against) as theirs, process_for(ROOT) as ours:
        if not model.exists():
            bench.work.mkdir(parents=True, exist_ok=True)
            theirs.submit(train, model, categories, NTRAIN, "spm").result()
        rows = [speed_row(title, theirs, ours, model, files) for title, files in sets.items()]
    print_table(
        f"A loaded model of {len(categories)} categories, in turns of {TURN} files. CPU ms per "
        "image on one thread; the last column is by the clock, and needs two idle cores.",
        ["images", "other", "this", "speed (range)", "same category and score", "two threads"],
        rows,
    )
    print_table(
        f"The whole command, on {TURN} files and on {REPEATS} times those above. The speed-up "
        "leaves out the start, and needs two idle cores.",
        ["images", "few, -j 1", "many, -j 1", "many, -j 2", "speed-up of -j 2"],
        (command_row(title, ROOT, model, files) for title, files in sets.items()),
    )


if __name__ == "__main__":
    from harness import started

    with started(__doc__) as bench:
        main(bench)
