"""`vistax predict` with `spm`, from file to answer: with a loaded model, and as a command."""

import os
import subprocess
import sys
import time

from harness import print_table, started
from PIL import Image
from turns import answering, in_turns

from vistax.estimators import ImageFeatures, TaxonomyClassifier
from vistax.search.predictor import Predictor

NTRAIN, IMAGES, TURN, REPEATS = 5, 1024, 128, 4
COMMAND = "import sys; from vistax.cli.main import main; sys.exit(main())"


def train(model, categories):
    """Save a model of each category's first files."""
    paths = [path for files in categories.values() for path in files[:NTRAIN]]
    labels = [name for name, files in categories.items() for _ in files[:NTRAIN]]
    encoder = ImageFeatures("spm").fit(paths)
    TaxonomyClassifier().fit(encoder.transform(paths), labels).save(model, encoder)


def speed_row(title, model, paths):
    one, two = in_turns([answering(model, threads) for threads in (1, 2)], paths, TURN)
    return [title, f"{1000 * one[0] / len(paths):.2f}", f"{one[1] / two[1]:.2f}"]


def whole_command(model, paths, threads):
    """The command's seconds on the clock, its start included, and its largest process's MB."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-c", COMMAND, "predict", model, *paths, f"--threads={threads}"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit("vistax predict failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, megabytes


def command_row(title, model, paths):
    runs = (paths[:TURN], 1), (REPEATS * paths, 1), (REPEATS * paths, 2)
    few, one, two = found = [whole_command(model, *run) for run in runs]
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
    categories = bench.categories("caltech256")
    model = bench.work / f"{'' if bench.data else 'demo_'}predict_spm.vistax"
    paths = unseen(categories)
    sets = {
        bench.title("caltech256"): paths,
        bench.title("caltech101"): unseen(bench.categories("caltech101")),
        "48 x 48 grey PNG": shrunk(paths, bench.scratch),
    }
    if not model.exists():
        bench.work.mkdir(parents=True, exist_ok=True)
        train(model, categories)
    rows = [speed_row(title, Predictor.load(model), files) for title, files in sets.items()]
    print_table(
        f"A loaded model of {len(categories)} categories, in turns of {TURN} files. CPU ms per "
        "image on one thread; the last column is by the clock, and needs two idle cores.",
        ["images", "ms", "speed-up of two threads"],
        rows,
    )
    print_table(
        f"The whole command, on {TURN} files and on {REPEATS} times those above. The speed-up "
        "leaves out the start, and needs two idle cores.",
        ["images", "few, -j 1", "many, -j 1", "many, -j 2", "speed-up of -j 2"],
        (command_row(title, model, files) for title, files in sets.items()),
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
