"""Keep the last few models that were replaced, so that a user can compare them and go back."""

import filecmp
import os
import shutil
import time
from itertools import count
from pathlib import Path

from vistax.workflow.handover import MODEL
from vistax.workflow.run.provenance import record_path, write_whole
from vistax.workflow.run.settings_file import as_yaml, last_training

FOLDER = "earlier_models"  # beside results/
MODELS_KEPT = 5


def is_model(path: str | Path) -> bool:
    """Also under the prefix that a workflow gives to this one as a module."""
    return os.fspath(path).endswith(str(MODEL))


def keep_before_replacing(model: Path, new: Path) -> Path | None:
    """Give the model a second name, with its date. Nothing is kept if the new one is the same."""
    if not model.is_file() or filecmp.cmp(model, new, shallow=False):
        return None
    directory = model.parent.parent
    folder = directory / FOLDER
    date = time.strftime("%Y-%m-%d_%H%M%S", time.localtime(model.stat().st_mtime))
    names = (folder / f"{date}{f'_{n}' * (n > 1)}.vistax" for n in count(1))
    kept = next(name for name in names if not any(map(os.path.lexists, _with_settings(name))))
    second_name(model, kept)
    if training := last_training(directory):
        heading = f"# The settings that {kept.name} was trained with.\n"
        write_whole(kept.with_suffix(".yaml"), heading + as_yaml(training.settings))
    # The note marks the file as ours to delete, and says when it was replaced.
    write_whole(record_path(kept), str(time.time_ns()))
    _delete_the_oldest(folder)
    return kept


def second_name(path: Path, name: Path) -> None:
    name.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(path.resolve(), name)
    except OSError:  # exFAT and some network shares have no hard links
        try:
            shutil.copy2(path, name)
        except OSError:
            name.unlink(missing_ok=True)
            raise


def _with_settings(model: Path) -> tuple[Path, Path]:
    return model, model.with_suffix(".yaml")


def _delete_the_oldest(folder: Path) -> None:
    """A file that the user has renamed, or put here, has no note and stays."""
    ours = [model for model in folder.glob("*.vistax") if record_path(model).exists()]
    for model in sorted(ours, key=lambda model: record_path(model).read_text())[:-MODELS_KEPT]:
        for file in (*_with_settings(model), record_path(model)):
            file.unlink(missing_ok=True)
