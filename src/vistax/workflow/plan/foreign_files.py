"""Tell the files that vistax made from those that it did not, which it never writes over."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from vistax.errors import UserError
from vistax.workflow.run.provenance import Task, is_as_recorded, read_record

# How a job's log begins. A full disk may have cut the first line short, anywhere after its date.
JOB_LOG = re.compile(
    rb"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} (\w+( \w+=\S*)* on \d+ threads, with |[^\n]*\Z)"
)
Job = tuple[Task, str]  # with the path of its log


def refuse_to_overwrite(jobs: Sequence[Job]) -> None:
    """Snakemake deletes a job's outputs and its log before it starts the job."""
    refuse([path for task, log in jobs for path in _foreign_files(task, Path(log))])


def refuse(files: Iterable[Path]) -> None:
    names = sorted({str(file.absolute()) for file in files}, key=lambda name: (len(name), name))
    if len(names) == 1:
        raise UserError(
            f"vistax did not make {names[0]}, and will not write over it: move it away, or give "
            "another --directory."
        )
    if names:
        raise UserError(
            f"vistax did not make these {len(names)} files, and will not write over them: "
            f"{', '.join(names)}. Move them away, or give another --directory."
        )


def changed_results(jobs: Sequence[Job]) -> list[Path]:
    """The outputs that are not as their job left them: edited, replaced or without their record."""
    outputs = (Path(path) for task, _ in jobs for path in task.output.values())
    return [path for path in outputs if os.path.lexists(path) and not is_as_recorded(path)]


def holds_other_text(log: Path, beginning: re.Pattern[bytes]) -> bool:
    """Whether something is there that is neither empty nor begins as our log does."""
    if not log.is_file():
        return os.path.lexists(log)
    with log.open("rb") as file:
        start = file.read(4096)
    return bool(start) and not beginning.match(start)


def _foreign_files(task: Task, log: Path) -> Iterator[Path]:
    if is_foreign_log := holds_other_text(log, JOB_LOG):
        yield log
    has_run_here = not is_foreign_log and log.is_file() and log.stat().st_size > 0
    outputs = [Path(path) for path in task.output.values()]
    for path in outputs:
        if os.path.lexists(path) and not has_run_here and read_record(path) is None:
            yield path
    folders = {folder for path in (log, *outputs) for folder in path.parents}
    yield from (folder for folder in folders if folder.is_file())
