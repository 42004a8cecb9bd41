"""A slice is the settings that one stage reads, declared as a TypedDict so that mypy checks each
lookup. The same class gives a rule its params, so a stage is rerun by just what it can read."""

from collections.abc import Mapping
from typing import Any


def keys_of(kind: type) -> tuple[str, ...]:
    return tuple(kind.__annotations__)


def slice_of(settings: Mapping[str, Any], kind: type) -> dict[str, Any]:
    return {key: settings[key] for key in keys_of(kind) if key in settings}
