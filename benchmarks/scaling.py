"""CPU time and peak memory of each rule's largest job, at three sizes of Caltech-256.

Usage: python benchmarks/scaling.py DATA [WORK]

DATA holds caltech256/. The runs are kept in WORK, if it is given, and a finished one is not
repeated. Numba compiles in the first run after an edit, so run the demo beforehand.
"""

import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from job_logs import END, START
from PIL import Image, ImageOps

REQUEST = re.compile(r"^ +log: (\S+)$.*?^ +resources: ([^\n]*)", re.MULTILINE | re.DOTALL)


class Size(NamedTuple):
    name: str
    stride: int  # one in how many categories
    mirrored: bool  # whether each image is joined by its mirror image
    ntrain: int


SIZES = [Size("usual", 10, False, 10), Size("tenfold", 1, False, 10), Size("ntrain50", 1, True, 50)]


class Use(NamedTuple):
    seconds: float
    megabytes: int
    time_share: float  # of what the job asks a scheduler for
    memory_share: float


def collect(source: Path, target: Path, size: Size) -> None:
    draft = Path(tempfile.mkdtemp(dir=target.parent))
    for category in sorted(source.iterdir())[:: size.stride]:
        folder = draft / category.name
        folder.mkdir()
        for image in category.iterdir():
            (folder / image.name).symlink_to(image)
            if size.mirrored:
                ImageOps.mirror(Image.open(image)).save(folder / f"mirror_{image.name}", quality=95)
    draft.rename(target)


def snakemake(work: Path, size: Size, *options: str) -> str:
    command = [sys.executable, "-m", "snakemake", "-s", Path(__file__).parents[1] / "Snakefile"]
    settings = [f"images={work / size.name}_images", f"ntrain={size.ntrain}", "methods=spectral"]
    arguments = [*options, "-j1", "-d", work / size.name, "--config", *settings]
    done = subprocess.run([*command, *arguments], stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout


def measure(data: Path, work: Path, size: Size) -> dict[str, list[Use]]:
    """Each job's use, with the rules in the order in which they started."""
    if not (work / f"{size.name}_images").exists():
        collect(data / "caltech256", work / f"{size.name}_images", size)
    if not (work / size.name / "results" / "leakage_curve.pdf").exists():
        snakemake(work, size, "--quiet", "all")
    requests = REQUEST.findall(snakemake(work, size, "--dry-run", "--forceall"))
    jobs = defaultdict(list)
    for text, request in sorted(((work / size.name / log).read_text(), r) for log, r in requests):
        asked = {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", request)}
        seconds, mebibytes = map(float, END.search(text).groups())
        shares = seconds / 60 / asked["runtime"], mebibytes / asked["mem_mib"]
        jobs[START.match(text)[1]].append(Use(seconds, int(mebibytes), *shares))
    return jobs


def largest(uses: list[Use]) -> Use:
    return Use(*map(max, zip(*uses, strict=True)))


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    runs = {size.name: measure(data, work, size) for size in SIZES}
    print("| rule |", " | ".join(f"{name}: jobs | s | MB" for name in runs), "|")
    print("| --- |" + " ---: |" * 3 * len(runs))
    for rule in runs["ntrain50"]:
        tops = [(len(jobs[rule]), largest(jobs[rule])) for jobs in runs.values()]
        cells = (f"{count} | {top.seconds:.1f} | {top.megabytes:,}" for count, top in tops)
        print(f"| `{rule}` |", " | ".join(cells), "|")
    print()
    for name, jobs in runs.items():
        uses = [use for rule in jobs.values() for use in rule]
        top = largest(uses)
        print(
            f"{name}: {sum(use.seconds for use in uses):.0f} s in all. No job used over "
            f"{top.memory_share:.0%} of its requested memory or {top.time_share:.0%} of its time."
        )


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(sys.argv[2] if sys.argv[2:] else scratch).resolve())
