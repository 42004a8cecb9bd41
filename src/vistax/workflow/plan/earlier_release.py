"""The settings of a model that was trained before directories remembered theirs.

Each job begins its log with the settings that it was given, and the report's job was given all.
"""

import ast
from pathlib import Path
from typing import Any

from vistax.encoders.names import LOCAL, shares
from vistax.settings.model import Settings
from vistax.workflow.handover import CORRECTIONS, MODEL
from vistax.workflow.run.provenance import read_record

# The defaults that have changed since. A log holds them like any value, but no user chose them.
FORMER_DEFAULTS = {"normalise": True}


def logged_settings(directory: Path) -> dict[str, Any]:
    record = read_record(directory / MODEL)
    if record is None:
        return {}
    logged = _given_to(directory, "report.html").get("config", {})
    # The model may be newer than the report.
    if features := _given_to(directory, "model.vistax").get("features"):
        logged["features"] = _as_typed(features, directory)
    key = "images" if logged.get("images") else "vectors" if logged.get("vectors") else None
    if key:
        logged[key] = record.collection  # as it was found, and not as it was typed
    # These were filled in by the workflow.
    is_whole = logged.get("ntrain") == ["all"]
    filled = {
        "shards": True,
        "ntrain": is_whole if key else logged.get("ntrain") == [10],
        "ntest": logged.get("ntest") == (None if is_whole else 25),
        "corrections": logged.get("corrections") == CORRECTIONS,
        "given_tree": logged.get("category_level") == "deepest"
        and ".snakemake" in str(logged.get("given_tree")),
    }
    filled |= {key: logged.get(key) == value for key, value in FORMER_DEFAULTS.items()}
    return {k: v for k, v in logged.items() if k in Settings.model_fields and not filled.get(k)}


def _as_typed(features: str, directory: Path) -> str:
    """An encoder in a folder is logged under a name that cannot be typed."""
    for name in shares(features):
        if name.startswith(LOCAL):
            folder = _given_to(directory, f"encoders/{name}").get("encoder", name)
            features = features.replace(name, folder)
    return features


def _given_to(directory: Path, job: str) -> dict[str, Any]:
    try:
        with (directory / "logs" / f"{job}.log").open(encoding="utf-8") as log:
            return dict(ast.literal_eval(log.readline().partition(" threads, with ")[2]))
    except (OSError, ValueError, SyntaxError, TypeError):
        return {}
