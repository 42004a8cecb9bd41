"""Bring the contents of an older model file up to the present format, one format at a time."""

import json
from typing import Any

import numpy as np

FORMAT = 2
Contents = tuple[dict[str, Any], dict[str, np.ndarray]]  # the manifest, and the arrays


def migrated(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    for step in (_from_format_1,)[manifest["format"] - 1 :]:
        manifest, arrays = step(manifest, arrays)
    return manifest, arrays


def _from_format_1(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    """It has no calibration, and `--taxonomy` showed its groups by two members each."""
    options = json.loads(str(arrays["search_options"]))
    for option in options:
        option["min_probability"] = option.pop("least")
    arrays = arrays | {"search_options": np.array(json.dumps(options))}
    arrays["tree_branching"] = arrays.pop("tree_fans")

    members = [[name] for name in manifest["categories"]]
    for below in np.split(arrays["tree_children"], np.cumsum(arrays["tree_branching"])[:-1]):
        members.append([name for child in below for name in members[child]])
    groups = []
    for names in members[len(manifest["categories"]) :]:
        shown = [names[len(names) * quarter // 4] for quarter in (1, 3)]
        groups.append(f"[{', '.join(shown + [f'+{len(names) - 2}'] * (len(names) > 2))}]")
    return manifest | {"groups": groups, "calibrations": 0}, arrays
