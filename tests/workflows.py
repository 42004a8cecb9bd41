"""Run the real workflow on a small collection, as a user would."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from vistax.tables import read_table

ROOT = Path(__file__).parents[1]
# As few jobs as can be: each takes most of a second to start.
SMALL = {
    "ntrain": 6,
    "ntest": 4,
    "shards": 1,
    "trials": 1,
    "depth": 1,
    "words": 24,
    "step": 8,
    "methods": ["spectral"],
    "leakage": [0, 0.5, 1],
}
FIT = "runs/spm/split0/ntrain6/svm"  # where SMALL's classifiers are, under results/ and logs/
# The run of the fixture `finished`.
FINISHED = {"shards": 2, "depth": 2}
FINISHED_TARGETS = (
    "results/leakage_curve.pdf",
    "results/branch_accuracy.tsv",
    f"results/{FIT}/flat_predictions.tsv",
)


def snakemake(folder, *arguments, check=True, root=ROOT, env=None, python=sys.executable, **config):
    """Run in `folder`, with SMALL overlaid by `config`. `arguments` are targets and flags."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    settings = Path(folder) / "settings.json"
    settings.write_text(json.dumps(SMALL | config, default=str))
    command = [python, "-m", "snakemake", "-s", root / "Snakefile", "-d", folder, "-j", "1"]
    done = subprocess.run(
        [*map(str, command), *arguments, "--configfile", str(settings)],
        capture_output=True,
        text=True,
        env=env,
        cwd=folder,
    )
    assert not check or done.returncode == 0, done.stderr[-4000:]
    return done


def planned(folder, *targets, **keywords):
    """How many jobs of each rule a dry run lists."""
    done = snakemake(folder, *targets, "-n", **keywords)
    return Counter(re.findall(r"^(?:local)?rule (\w+):", done.stdout + done.stderr, re.MULTILINE))


def planned_jobs(folder, *targets, **keywords):
    """The jobs that a dry run lists, each by its log's path without `logs/` and `.log`."""
    done = snakemake(folder, *targets, "-n", **keywords)
    return set(re.findall(r"^ +log: logs/(.*)\.log$", done.stdout + done.stderr, re.MULTILINE))


def result(folder, name):
    return read_table(Path(folder) / "results" / name)
