"""Checks on the jobs of a run before any starts, so that no input or earlier result is lost."""

import os
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from vistax.errors import UserError
from vistax.workflow.plan.paths import DEMO
from vistax.workflow.run.earlier_models import is_model, second_name
from vistax.workflow.run.provenance import Task, record_path, recorded_files

SET_ASIDE = "outdated"  # a folder beside results/


def refuse_to_overwrite_inputs(tasks: Sequence[Task]) -> None:
    """This counts every job that the targets rest on, whether or not it is due to run."""
    for given in {given for task in tasks for given in task.user_files}:
        place = Path(given).resolve()
        for output in (path for task in tasks for path in task.output.values()):
            written = Path(output).resolve()
            if place.is_relative_to(written) or written.is_relative_to(place):
                raise UserError(
                    f"This run would write {output}, and so change its own input {given!r}: "
                    "copy that input elsewhere, or give another --directory."
                )


def refuse_demo_over_real_results(tasks: Sequence[Task]) -> None:
    """The demo is what runs when --config is forgotten."""
    for results, task in _result_folders(tasks).items():
        if task.collection != DEMO:
            continue
        others = [path for path, record in recorded_files(results) if record.collection != DEMO]
        if not (results / "demo").exists():
            others += [path for path in results.glob("[!.]*") if path.name != "README.md"]
        if others:
            raise UserError(
                f"{others[0]} was made from other images, and the demo would replace it. Give the "
                "same --config again, or keep your settings in config/config.yaml. For the demo, "
                "add --directory demo."
            )


def set_aside_other_collections(tasks: Sequence[Task]) -> list[Path]:
    """Move the results of other collections out of results/, and give their new folders."""
    folders: list[Path] = []
    outputs = {Path(path) for task in tasks for path in task.output.values()}
    for results, task in _result_folders(tasks).items():
        others = _of_other_collections(results, task)
        staying = [path for path in others if is_model(path) and path in outputs]
        if others != staying:
            folders.append(_unused_folder(results.with_name(SET_ASIDE)))
            for path in others:
                _set_aside(path, folders[-1] / path.relative_to(results), stays=path in staying)
    return folders


def results_of_other_collections(tasks: Sequence[Task]) -> set[Path]:
    """Those that will be set aside. A run that needs one must make it again, even if it does not
    depend on the collection, as a shard of confirmed images does not."""
    folders = _result_folders(tasks).items()
    return {path for results, task in folders for path in _of_other_collections(results, task)}


def _of_other_collections(results: Path, task: Task) -> list[Path]:
    inputs = [Path(given).resolve() for given in task.user_files]
    return [
        path
        for path, record in recorded_files(results)
        if record.collection != task.collection
        and os.path.realpath(record.collection) != os.path.realpath(task.collection)
        and not any(given.is_relative_to(path.resolve()) for given in inputs)
    ]


def set_aside_changed_results(paths: Sequence[Path]) -> Path | None:
    """Save what a user has made of these results, before their jobs write them again."""
    present = [path for path in paths if os.path.lexists(path)]
    if not present:
        return None
    folder = _unused_folder(Path(SET_ASIDE))
    for path in present:
        name = str(path).rpartition("results/")[2].lstrip("/")
        _set_aside(path, folder / name, stays=is_model(path) and path.is_file())
    return folder


def _set_aside(path: Path, moved: Path, stays: bool) -> None:
    """A model that this run replaces stays in place as well, until the new one is whole."""
    record_path(moved).parent.mkdir(parents=True, exist_ok=True)
    for old, new in ((path, moved), (record_path(path), record_path(moved))):
        if os.path.lexists(old):
            (second_name if stays else shutil.move)(old, new)


def redate_future_results(tasks: Sequence[Task]) -> None:
    """Results from a zip made in another time zone may be dated hours ahead, and Snakemake
    discards an output that is older than its input."""
    now = time.time()
    for output in (Path(path) for task in tasks for path in task.output.values()):
        for path in (output, output / ".snakemake_timestamp"):  # which holds a folder's date
            if path.exists() and path.stat().st_mtime > now:
                os.utime(path, (now, now))


def _unused_folder(parent: Path) -> Path:
    numbers = [int(old.name) for old in parent.glob("*") if old.name.isdecimal()]
    return parent / str(max(numbers, default=0) + 1)


def _result_folders(tasks: Sequence[Task]) -> dict[Path, Task]:
    """With a job for each. A workflow that uses this one as a module may have several."""
    split = ((path.rpartition("results/"), task) for task in tasks for path in task.output.values())
    return {Path(prefix + folder): task for (prefix, folder, _), task in split if folder}
