"""The settings of a working directory, for any command or program that works in it.

settings = settings_of("work")  # checked, with defaults; its paths start from `work`
remember("work", {"seed": 3})
remember("work", forget=["given_tree"])
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from vistax.errors import UserError
from vistax.settings.check import check_settings
from vistax.settings.model import Settings
from vistax.workflow.handover import CONFIG
from vistax.workflow.plan.earlier_release import logged_settings
from vistax.workflow.run.settings_file import (
    SETTINGS_FILE,
    Values,
    edit_settings_file,
    last_training,
    read_settings_file,
)


def settings_of(directory: str | Path, given: Mapping[str, Any] | None = None) -> Settings:
    """What `vistax run` would use there, if it were given no other setting."""
    own = read_settings_file(Path(directory, CONFIG)) | remembered(directory)
    return check_settings(own | dict(given or {}))


def remembered(directory: str | Path) -> Values:
    """The remembered settings alone. Nothing, where no model has been trained."""
    folder = Path(directory)
    if (folder / SETTINGS_FILE).exists() or last_training(folder):
        return in_standard_form(read_settings_file(folder / SETTINGS_FILE), folder / SETTINGS_FILE)
    configured = defaults() | in_standard_form(read_settings_file(folder / CONFIG), folder / CONFIG)
    logged = in_standard_form(logged_settings(folder), folder / "logs")
    return {k: value for k, value in logged.items() if value != configured[k] or k == "features"}


def remember(
    directory: str | Path, changed: Mapping[str, Any] | None = None, forget: Iterable[str] = ()
) -> None:
    """Change what the next run there will use. A relative path starts from the directory."""
    dropped = list(forget)
    kept = {key: value for key, value in remembered(directory).items() if key not in dropped}
    values = kept | in_standard_form(changed or {})
    edit_settings_file(Path(directory, SETTINGS_FILE), values, dropped)


def defaults() -> Values:
    return Settings().model_dump(mode="json")


def in_standard_form(values: Mapping[str, Any], file: Path | None = None) -> Values:
    """One spelling of each value, so that `10`, `"10"` and `[10]` compare as equal."""
    try:
        standard = Settings.model_validate(dict(values)).model_dump(mode="json")
    except ValueError:
        try:
            check_settings(values)  # which explains the fault
        except UserError as error:
            raise UserError(f"In {file}: {error}" if file else str(error)) from None
        raise
    return {key: standard[key] for key in values}
