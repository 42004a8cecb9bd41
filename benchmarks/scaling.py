"""CPU time and peak memory of each rule's largest job, at three sizes of Caltech-256."""

import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from harness import Bench, snakemake, snakemake_command, started
from job_logs import END, START
from PIL import Image, ImageOps

TARGET = "leakage_curve.pdf"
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


def measure(bench: Bench, size: Size) -> dict[str, list[Use]]:
    """Each job's use, with the rules in the order in which they started."""
    folder, images = bench.work / f"scaling_{size.name}", bench.work / f"scaling_{size.name}_images"
    if not images.exists():
        collect(bench.images("caltech256"), images, size)
    config = {"images": images, "ntrain": size.ntrain, "methods": "spectral", "classifier": "svm"}
    snakemake(folder, TARGET, **config)
    dry_run = snakemake_command(folder, TARGET, options=["--dry-run", "--forceall"], **config)
    said = subprocess.run(dry_run, capture_output=True, text=True, check=True).stdout
    jobs = defaultdict(list)
    for text, request in sorted(
        ((folder / log).read_text(), r) for log, r in REQUEST.findall(said)
    ):
        asked = {key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", request)}
        seconds, mebibytes = map(float, END.search(text).groups())
        shares = seconds / 60 / asked["runtime"], mebibytes / asked["mem_mib"]
        jobs[START.match(text)[1]].append(Use(seconds, int(mebibytes), *shares))
    return jobs


def largest(uses: list[Use]) -> Use:
    return Use(*map(max, zip(*uses, strict=True)))


def main(bench: Bench) -> None:
    bench.work.mkdir(parents=True, exist_ok=True)
    runs = {size.name: measure(bench, size) for size in SIZES}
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
    with started(__doc__) as bench:
        main(bench)
