"""The names of features, which also name their folders.

An encoder `owner/model` is `owner--model`, as in the hub's own cache, and one in a folder is
`local--NAME-HASH`. A combination is `a+b`, or `a@0.25+b@0.75` where the shares differ.
"""

import os
import re
from collections.abc import Mapping

from vistax.seeds import stable_hash

ENCODER = r"[A-Za-z0-9_.-]+--[A-Za-z0-9_.-]+"
LOCAL = "local--"
SHORT_NAMES = {"dinov2": "facebook/dinov2-small"}
# After an encoder's name, it names the vectors in the views that the collection has chosen.
CHOSEN = "~chosen"


def is_encoder(name: str) -> bool:
    return re.fullmatch(ENCODER, name) is not None


def hub_name(name: str) -> str:
    return SHORT_NAMES.get(name) or name.replace("--", "/")


def name_of_hub_model(model: str) -> str:
    short = {long: name for name, long in SHORT_NAMES.items()}
    return short.get(model) or model.replace("/", "--")


def name_of_folder(folder: str) -> str:
    path = os.path.abspath(folder)
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", path.rpartition("/")[2]).strip("-")[:40]
    return f"{LOCAL}{stem}-{stable_hash(path) % 2**32:08x}"


def shares(name: str) -> dict[str, float]:
    """The members of a combination, with shares that sum to 1. A single feature is its own."""
    terms = [term.partition("@") for term in name.split("+")]
    weights = {member: float(weight or 1) for member, _, weight in terms}
    return {member: weight / sum(weights.values()) for member, weight in weights.items()}


def combined_name(weights: Mapping[str, float]) -> str:
    """The one name of a combination, in whatever order and scale its weights come."""
    if len(set(weights.values())) == 1:
        return "+".join(sorted(weights))
    total = sum(weights.values())
    return "+".join(f"{name}@{weights[name] / total:.4g}" for name in sorted(weights))
