"""Bring the contents of an older model file up to the present format, one format at a time."""

import json
from typing import Any

import numpy as np

FORMAT = 3
Contents = tuple[dict[str, Any], dict[str, np.ndarray]]  # the manifest, and the arrays


def migrated(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    for step in (_from_format_1, _from_format_2)[manifest["format"] - 1 :]:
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


def _from_format_2(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    """The searches that descended a tree are gone. Any other one that meets `keep` takes over, or
    else flat. A shortlist was a tree with one fork, whose last category had log odds of 0."""
    options = json.loads(str(arrays["search_options"]))
    kept = [k for k, o in enumerate(options) if o["strategy"] in ("flat", "sizes", "shortlist")]
    new = {key: array for key, array in arrays.items() if not key.startswith("calibration")}
    for number, old in enumerate(kept):
        options[old]["limit"] = options[old].pop("min_probability")
        own = (key for key in arrays if key.startswith(f"calibration{old}_"))
        new |= {key.replace(str(old), str(number), 1): arrays[key] for key in own}
        if options[old]["strategy"] == "shortlist":
            prefix = f"search_index{options[old]['index_number']}_"
            new[f"{prefix}weights"] = np.pad(arrays[f"{prefix}weights"], ((0, 0), (0, 1)))
            new[f"{prefix}bias"] = np.pad(arrays[f"{prefix}bias"], (0, 1))
    new["search_options"] = np.array(json.dumps([options[k] for k in kept]))
    return manifest | {"calibrations": manifest["calibrations"] and len(kept)}, new
