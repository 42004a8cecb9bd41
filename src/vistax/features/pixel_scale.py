"""How a collection's scale for deep pictures travels from the training images to new ones.

It is the setting `pixel_scale` of a feature's `describe` step, and is stored in the vocabulary.
Where there is none, as in models of formats 1 to 3, each picture is scaled by its own values.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from vistax.features.methods import Vocabulary

KEY = "pixel_scale"


def read_scale(files: Iterable[str]) -> Any:
    """As a setting, from the workflow's file. A collection of 8-bit pictures has no such file."""
    scale = next((json.loads(Path(file).read_text()) for file in files), None)
    return {KEY: scale} if scale else {}


def with_scale(vocabulary: Vocabulary, settings: Mapping[str, Any]) -> Vocabulary:
    """The vocabulary with the scale that is among these settings, if any is."""
    return vocabulary | {KEY: np.array(settings[KEY], float)} if settings.get(KEY) else vocabulary


def scale_in(vocabulary: Vocabulary) -> list[float] | None:
    return vocabulary[KEY].tolist() if KEY in vocabulary else None
