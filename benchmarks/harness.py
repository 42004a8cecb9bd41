"""What the benchmarks share: their arguments, their data, workflow runs and their tables."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from threadpoolctl import threadpool_limits

from vistax.collection.sources.demo import draw_demo
from vistax.collection.survey import Selection, list_shard
from vistax.workflow.bundle import ROOT

TITLES = {"caltech101": "Caltech-101", "caltech256": "Caltech-256", "omniglot": "Omniglot"}
DINOV2_NTRAIN = 30


@dataclass(frozen=True)
class Bench:
    data: Path | None  # None: the demo stands in for every collection
    work: Path  # kept if the user named it
    scratch: Path  # never kept

    def title(self, collection: str) -> str:
        return TITLES.get(collection, collection) if self.data else "synthetic demo"

    def images(self, collection: str) -> Path:
        if self.data is None:
            if not (self.work / "demo_images").exists():
                draw_demo(self.work / "demo_images", seed=0)
            return self.work / "demo_images"
        if not (self.data / collection).is_dir():
            sys.exit(f"{self.data} has no folder {collection}/: docs/benchmarks.md has the layout.")
        return self.data / collection

    def categories(self, collection: str) -> dict[str, list[str]]:
        """Each category's files, without the clutter category."""
        found: dict[str, list[str]] = {}
        for entry in list_shard(str(self.images(collection)), Selection((), None), 0, 1):
            if entry.category:
                found.setdefault(entry.category, []).append(entry.path)
        return found

    def results(self, name: str, collection: str | None, *targets: str, **config: object) -> Path:
        """Bring the run in `work/name` up to date, and return its results folder."""
        folder = self.work / (name if self.data else f"demo_{name}")
        images = {"images": self.images(collection)} if collection else {}
        snakemake(folder, *targets, **images, **config)
        return folder / "results"

    def dinov2_results(self, *targets: str) -> Path:
        """The one run in which DINOv2 sees all of Caltech-256. Others take its `vectors.npz`."""
        config = {"features": "dinov2", "ntrain": DINOV2_NTRAIN}
        return self.results("dinov2_caltech256", "caltech256", *targets, **config)

    def dinov2_vectors(self) -> Path:
        return self.dinov2_results("vectors.npz") / "vectors.npz"


@contextmanager
def started(description: str) -> Iterator[Bench]:
    """Read the command line, and hold this process to one thread."""
    parser = argparse.ArgumentParser(description=description)
    add_arguments(parser)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        work = (given.work or Path(scratch)).absolute()
        yield Bench(given.data and given.data.absolute(), work, Path(scratch))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", nargs="?", type=Path, help="holds caltech101/ and caltech256/; unset: the demo"
    )
    parser.add_argument("--work", type=Path, help="keep workflow runs here, to share and resume")


def snakemake_command(
    folder: Path,
    *targets: str,
    cores: object = None,
    options: Sequence[str] = (),
    **config: object,
) -> list[str]:
    command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", *options]
    command += ["-d", folder, "--cores", cores or os.environ.get("BENCH_CORES", "all")]
    command += [f"results/{target}" for target in targets]
    if config:
        command += ["--config", *(f"{key}={value}" for key, value in config.items())]
    return list(map(str, command))


def snakemake(folder: Path, *targets: str, **more: object) -> float:
    """Make these files under results/, and return the CPU seconds of Snakemake and its jobs."""
    return cpu_seconds(snakemake_command(folder, *targets, **more))


def vistax(*arguments: object) -> float:
    """Run the command, and return its CPU seconds with those of its jobs."""
    return cpu_seconds([str(Path(sys.executable).with_name("vistax")), *map(str, arguments)])


def cpu_seconds(command: Sequence[str]) -> float:
    with tempfile.TemporaryFile("w+") as said:
        process = subprocess.Popen(command, stdout=said, stderr=said)
        _, status, usage = os.wait4(process.pid, 0)  # this run's own time, among several at once
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            said.seek(0)
            sys.exit(said.read()[-3000:])
    return usage.ru_utime + usage.ru_stime


def timed(function: Callable, *arguments: object) -> tuple[float, object]:
    """The call's CPU seconds, and its result."""
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def page_seconds(driver) -> float:
    """CPU seconds of a browser page's process since it opened, once it has painted."""
    driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
    metrics = driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return next(each["value"] for each in metrics if each["name"] == "ProcessTime")


def use_two_cores() -> None:
    """Confine this process and its children, where the system can."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])


def mean_and_range(values: Iterable[float], digits: int = 3) -> str:
    values = list(values)
    return f"{mean(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def print_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(caption, "", *(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n")
