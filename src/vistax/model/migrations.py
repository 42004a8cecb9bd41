"""Bring the contents of an older model file up to the present format, one format at a time."""

import json
import re
from typing import Any

import numpy as np

FORMAT = 4
Contents = tuple[dict[str, Any], dict[str, np.ndarray]]  # the manifest, and the arrays


def migrated(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    for step in (_from_format_1, _from_format_2, _from_format_3)[manifest["format"] - 1 :]:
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


def _from_format_3(manifest: dict[str, Any], arrays: dict[str, np.ndarray]) -> Contents:
    """Its classifiers for smaller pictures become the early stages. Its promise has one kind of
    fold, one mix, and no limits of familiarity but 1 - confidence."""
    sides = sorted(
        int(found[1]) for key in arrays if (found := re.fullmatch(r"size(\d+)_scoring", key))
    )
    last = f"stage{len(sides)}_"
    starts = {f"size{side}_": f"stage{k}_" for k, side in enumerate(sides)}
    starts |= {"search_options": "options", "search_": last}
    starts |= {start: last + start for start in ("scoring", "flat_", "extent_")}
    new = {}
    for key, array in arrays.items():
        start = next((start for start in starts if key.startswith(start)), "")
        key = starts.get(start, "") + key.removeprefix(start)
        new[re.sub(r"^(stage\d+_)extent_", r"\1region_", key)] = array
    for k, side in enumerate(sides):
        new[f"stage{k}_views"] = np.array([f"crop{side}"])
    new[f"{last}views"] = np.array(["crop224"] * ("vocabulary_encoder" in arrays), str)
    for promise in (f"calibration{k}_promise_" for k in range(manifest["calibrations"])):
        new[f"{promise}wrong_up_to"] = new.pop(f"{promise}overreach")[None]
        new[f"{promise}weights"] = new[f"{promise}weights"][None, None]
        added = {"sure_up_to": [], "unfamiliar": np.nan, "unusual": 0.0}
        new |= {promise + key: np.array(value) for key, value in added.items()}
    return manifest, new
