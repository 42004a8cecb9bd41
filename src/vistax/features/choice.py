"""From what a user types for `features` to the name of a feature."""

import os
import re
from collections.abc import Callable

from vistax.encoders import names
from vistax.errors import UserError, did_you_mean
from vistax.features.methods import NAMED

HUB_MODEL = re.compile(r"\w[\w.-]*(/|--)\w[\w.-]*", re.ASCII)
WEIGHT_RANGE = 1e-6, 1e6
MAX_NAME_LENGTH = 200  # file systems allow 255 bytes


def read_choice(text: str) -> list[tuple[str, float]]:
    """The features in `a`, `a+b` or `a@1+b@3` as typed, each with its weight."""
    terms = []
    for term in text.split("+"):
        member, at, weight = (part.strip() for part in term.partition("@"))
        if not (member in NAMED or _is_path(member) or HUB_MODEL.fullmatch(member)):
            raise UserError(
                f"it must be one of {', '.join(NAMED)}, an encoder such as owner/model or "
                f"./folder, or a sum such as spm+dinov2.{did_you_mean(member, NAMED)}"
            )
        terms.append((member, _weight(weight) if at else 1.0))
    members = [member for member, _ in terms]
    if "precomputed" in members and len(members) > 1:
        raise UserError("precomputed cannot be part of a sum: join the vectors in your own file.")
    return terms


def resolve_choice(text: str, locate: Callable[[str], str]) -> tuple[str, dict[str, str]]:
    """The feature's name, and the folder of each local encoder in it, by the encoder's name.

    `locate` finds the file or folder that a typed path means.
    """
    weights: dict[str, float] = {}
    folders = {}
    for name, weight in read_choice(text):
        if "/" in name and (_is_path(name) or os.path.isdir(locate(name))):  # noqa: PTH112
            folder = os.path.abspath(locate(name))
            folders[name := names.name_of_folder(folder)] = folder
        elif name not in NAMED:
            name = names.name_of_hub_model(names.hub_name(name))
        weights[name] = weights.get(name, 0) + weight
    if len(name := names.combined_name(weights)) > MAX_NAME_LENGTH:
        raise UserError(f"features: {text!r} is too long to name a folder. Combine fewer.")
    return name, folders


def _is_path(member: str) -> bool:
    return "/" in member and not HUB_MODEL.fullmatch(member)


def _weight(text: str) -> float:
    try:
        if WEIGHT_RANGE[0] <= float(text) <= WEIGHT_RANGE[1]:
            return float(text)
    except ValueError:
        pass
    raise UserError("a weight is a positive number up to a million, as in spm@1+dinov2@3.")
