"""The files in which a working directory remembers its settings.

`vistax-settings.yaml` is the user's to read and edit. A hidden note says what the present model was
trained with, which is how a later run knows what it changes.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

from vistax.errors import UserError
from vistax.workflow.run.provenance import FOLDER, write_whole

Values = dict[str, Any]  # settings by name, as JSON holds them

SETTINGS_FILE = "vistax-settings.yaml"
LAST_TRAINING = Path("results", FOLDER, "last-training")
WAITING = Path(".snakemake/vistax/waiting-for-model")
HEADING = """\
# The settings that this directory was trained with. `vistax train` and `vistax run` use them.
# You may edit this file. To drop a setting, delete its line, or add --forget NAME to the command.
# A relative path starts from this folder.
"""


class Training(NamedTuple):
    settings: Values  # all that differ from the defaults, wherever they came from
    config_files: dict[str, Values]  # the same of each config/config.yaml, to tell a later edit
    by_vistax: bool  # by `vistax train` or `vistax run`, and not by plain Snakemake


class Update(NamedTuple):
    """What a run adds to the directory's memory."""

    changed: Values
    dropped: list[str]
    training: Training

    def apply(self) -> None:
        edit_settings_file(Path(SETTINGS_FILE), self.changed, self.dropped)
        write_whole(LAST_TRAINING, json.dumps(self.training))

    def wait_for_model(self) -> None:
        """Leave it to the job that puts the model in place, so that the two always agree."""
        write_whole(WAITING, json.dumps(self))


def apply_waiting_update() -> None:
    if WAITING.exists():
        changed, dropped, training = json.loads(WAITING.read_text())
        Update(changed, dropped, Training(*training)).apply()
        WAITING.unlink()


def last_training(directory: Path) -> Training | None:
    try:
        return Training(*json.loads((directory / LAST_TRAINING).read_text()))
    except (OSError, ValueError, TypeError):
        return None


def read_settings_file(path: Path) -> Values:
    """Nothing, if there is no such file."""
    import yaml

    try:
        values = yaml.safe_load(path.read_bytes()) if path.exists() else None
    except yaml.YAMLError as error:
        raise UserError(f"Mend the YAML in {path}: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict | None):
        raise UserError(f"Mend {path}: each line must have the form `name: value`.")
    return values or {}


def edit_settings_file(path: Path, changed: Values, dropped: list[str]) -> None:
    """Rewrite only the lines of these settings, so that the user's comments stay."""
    import yaml

    before = read_settings_file(path)
    after = {key: value for key, value in before.items() if key not in dropped} | changed
    if after == before:
        return
    text = path.read_text("utf-8-sig", errors="replace") if path.exists() else HEADING
    lines = [f"{line}\n" for line in text.splitlines()]
    missing = dict(after)
    try:
        for key, value in reversed(yaml.compose(text).value if before else []):
            first, end = key.start_mark.line, value.end_mark
            stop = max(first + 1, end.line + (end.column > 0))
            while lines[stop - 1].strip()[:1] in ("", "#"):  # a list ends only at the next name
                stop -= 1
            place = slice(first, stop)
            if key.value not in after:
                del lines[place]
            elif key.value in missing and missing.pop(key.value) != before[key.value]:
                lines[place] = [as_yaml({key.value: after[key.value]})]
        text = "".join(lines) + as_yaml(missing)
        is_right = (yaml.safe_load(text) or {}) == after
    except yaml.YAMLError:
        is_right = False
    # A file that does not give each setting its own lines is written anew.
    write_whole(path, text if is_right else HEADING + as_yaml(after))


def as_yaml(values: Values) -> str:
    import yaml

    return yaml.safe_dump(values, allow_unicode=True, sort_keys=False, width=1000) if values else ""
