"""Run one job: a log, one BLAS thread, all-or-nothing outputs, and a record of their making.

The rules start `python -m vistax.workflow.run.job TASK LOG THREADS`. Snakemake's own `script:`
would import Snakemake in every job, and fails where Python's path has a space.
"""

import gc
import glob
import logging
import os
import resource
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from vistax.disk import lack_of_room
from vistax.errors import UserError
from vistax.machine import cores
from vistax.progress import Announcer, announce
from vistax.workflow.bundle import ROOT
from vistax.workflow.run.earlier_models import is_model, keep_before_replacing
from vistax.workflow.run.provenance import Task
from vistax.workflow.run.settings_file import apply_waiting_update

if TYPE_CHECKING:
    import numpy as np

    from vistax.workflow.run.settings import StageSettings

log = logging.getLogger("vistax")
# Sums come out differently on more BLAS threads, so jobs divide their work themselves.
BLAS_THREADS = (
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


class Inputs(dict[str, Any]):
    """A path or a list of paths, under each name that the rule gives."""

    def __getattr__(self, name: str) -> Any:
        return self[name]


class Job(NamedTuple):
    script: str
    input: Inputs
    output: Mapping[str, str]  # temporary names, which become the real ones if the job succeeds
    settings: "StageSettings"  # only those that the rule's params name
    wildcards: Mapping[str, str]
    threads: int

    def rng(self) -> "np.random.Generator":
        """The job's own random stream. Different features meet the same draws."""
        from vistax.seeds import step_generator

        place = {key: value for key, value in self.wildcards.items() if key != "features"}
        return step_generator(self.settings["seed"], self.script, **place)

    def identity(self) -> dict[str, Any]:
        """The leading columns of a table that will be stacked with other jobs' tables."""
        keys = ("method", "ntrain", "split")
        return {key: self.wildcards[key] for key in keys if key in self.wildcards}


def run(main: Callable[[Job], None], task: Task, log_file: str, threads: int) -> None:
    name = " ".join([task.script, *(f"{key}={value}" for key, value in task.wildcards.items())])
    real = {key: Path(path) for key, path in task.output.items()}
    # A job of a killed run may still be writing, and must not put our half-written file in place.
    mark = os.urandom(4).hex()
    partial = {key: path.with_name(f".partial.{mark}.{path.name}") for key, path in real.items()}
    output = {key: str(path) for key, path in partial.items()}
    settings, start = cast("StageSettings", task.settings), time.monotonic()
    announce("started", log=log_file)
    try:
        _start_log(log_file, name)
        log.info("%s on %d threads, with %s", name, threads, settings)
        log.info("Python: %s", sys.executable)
        for path in real.values():
            _remove(path.parent.glob(f".partial.{'?' * len(mark)}.{glob.escape(path.name)}"))
        recipe = task.recipe()
        main(Job(task.script, Inputs(task.input), output, settings, task.wildcards, threads))
        _put_in_place(task, recipe, partial)
    except Exception as error:
        # Asked first, since removing the files makes room.
        cause = None if isinstance(error, UserError) else lack_of_room(str(error), Path())
        _remove(partial.values())
        if cause or isinstance(error, UserError | OSError):
            log.error("%s", cause or error)
            sys.exit(2)
        log.exception("failed")
        sys.exit(1)
    announce("finished")
    usage = resource.getrusage(resource.RUSAGE_SELF)
    log.info(
        "done in %.1f s, with %.1f s of CPU and %d MB at most",
        time.monotonic() - start,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10),
    )


def _put_in_place(task: Task, recipe: str, drafts: Mapping[str, Path]) -> None:
    """All that needs room on the disk comes first, and no result is ever without its record."""
    models = [key for key, path in task.output.items() if is_model(path)]
    for path in drafts.values():
        _flush(path)
    kept = [keep_before_replacing(Path(task.output[key]), drafts[key]) for key in models]
    task.record(recipe, drafts)
    for key, path in drafts.items():
        path.replace(task.output[key])
    if models:
        apply_waiting_update()
    for path in filter(None, kept):
        log.warning("The model that this one replaces is kept as %s.", path.absolute())


def _start_log(path: str, name: str) -> None:
    """Everything goes to the log; progress and problems go to the terminal as well."""
    logging.raiseExceptions = False  # on a full disk, the job's own error says so once
    to_terminal = logging.StreamHandler()
    to_terminal.setFormatter(logging.Formatter(f"vistax ({name.replace('%', '%%')}): %(message)s"))
    to_terminal.addFilter(lambda record: record.levelno > logging.INFO or record.name != log.name)
    log.handlers[:] = [to_terminal, Announcer(logging.WARNING)]
    log.setLevel(logging.INFO)
    to_file = logging.FileHandler(path, "w", "utf-8", errors="backslashreplace")  # this may fail
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(to_file)


def _flush(path: Path) -> None:
    """A network file system may report a full disk no sooner than this."""
    if path.is_file():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def start(task_file: str, log_file: str, threads: str) -> None:
    os.environ.update(dict.fromkeys(BLAS_THREADS, "1"))  # before the script imports NumPy
    gc.set_threshold(50_000)  # imports make many objects that are never garbage

    def main(job: Job) -> None:
        path = ROOT / "scripts" / f"{job.script}.py"
        script = ModuleType(job.script)
        SourceFileLoader(job.script, str(path)).exec_module(script)
        script.main(job)

    # A run may have more jobs than cores, but more threads than cores only slow a job.
    run(main, Task.read(task_file), log_file, min(int(threads), cores()))
    gc.freeze()  # or Python would spend a quarter of a second on Numba's objects before it exits


if __name__ == "__main__":
    start(*sys.argv[1:])
