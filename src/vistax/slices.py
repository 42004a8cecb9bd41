"""A slice is the settings that one stage reads, declared as a TypedDict so that mypy checks each
lookup. The same class gives a rule its params, so a stage is rerun by just what it can read."""

from collections.abc import Mapping
from typing import Any, NotRequired, get_origin


def keys_of(kind: type) -> tuple[str, ...]:
    """The settings that come from the config: all but those marked `NotRequired`."""
    # Not by `__optional_keys__`, which also has every key of a slice with `total=False`.
    hints = kind.__annotations__
    return tuple(key for key, hint in hints.items() if get_origin(hint) is not NotRequired)


def slice_of(settings: Mapping[str, Any], kind: type) -> dict[str, Any]:
    return {key: settings[key] for key in kind.__annotations__ if key in settings}
