"""Released DINOv2 models answer as they did: with smaller pictures, a clutter gate, or a blend.

The release of each format trained them in its workflow, on `tinted` pictures and on the tiny random
network of test_dinov2.py, in float32. None is ever made again. The pictures whose answers are
kept lie clear of every threshold, so that another CPU's rounding changes no answer.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from test_dinov2 import blotches, cached  # noqa: F401

from vistax.encoders.views import View
from vistax.errors import UserError
from vistax.model.file import read_model, write_model
from vistax.search.predictor import Predictor

RELEASED = Path(__file__).parent / "released"
TINTS = 8
TOLERANCES = {"scores": 0.01, "probabilities": 0.004, "familiarity": 0.02}


def tinted(number):
    """Blotches in the tint `number % TINTS`. A negative number gives clutter, which has none."""
    pattern = blotches(48, 64, abs(number)) - 128.0
    if number < 0:
        return (128 + pattern * (np.arange(64) % 8 < 4)[:, None]).astype(np.uint8)
    tint = 100 + 40 * (number % TINTS >> np.arange(3) & 1)
    tint = tint + np.random.default_rng(number).normal(0, 8, 3)
    return (tint + 0.3 * pattern).clip(0, 255).astype(np.uint8)


def check_answers(name, saved_again, folder):
    """Returns the recorded answers, once the model has given each of them again."""
    model = RELEASED / f"{name}.vistax"
    if saved_again:
        write_model(read_model(model), folder / "again.vistax")
        model = folder / "again.vistax"
    recorded = list(map(json.loads, (RELEASED / f"{name}.jsonl").read_text().splitlines()))
    for keep in {row["keep"] for row in recorded}:
        rows = [row for row in recorded if row["keep"] == keep]
        paths = [folder / f"{row['picture']}.png" for row in rows]
        for row, path in zip(rows, paths, strict=True):
            Image.fromarray(tinted(row["picture"])).save(path)
        answers = Predictor.load(model, keep).predict(paths, top=2)
        for row, answer in zip(rows, answers, strict=True):
            for field, value in row["answer"].items():
                if field in TOLERANCES and value is not None:
                    value = pytest.approx(value, abs=TOLERANCES[field])
                assert getattr(answer, field) == value, (field, row)
    return recorded


@pytest.mark.usefixtures("cached")
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_released_model_with_smaller_pictures_answers_as_it_did(saved_again, tmp_path):
    """Each size has its own scores, so an answer from another size would not match."""
    recorded = check_answers("format3_sizes", saved_again, tmp_path)
    sides = {(None, 84), (None, 154), (0.99, 84), (0.99, 224), (1, 224)}  # 0.99 skips 154
    assert {(row["keep"], row["side"]) for row in recorded} == sides


@pytest.mark.usefixtures("cached")
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_released_model_with_a_clutter_gate_answers_as_it_did(saved_again, tmp_path):
    recorded = check_answers("format3_gate", saved_again, tmp_path)
    assert {row["answer"]["is_clutter"] for row in recorded} == {False, True}


def test_a_model_with_a_framing_of_a_later_release_asks_for_an_upgrade(tmp_path):
    saved = read_model(RELEASED / "format3_gate.vistax")
    stage = saved.stages[-1]._replace(views=(View("squash", 224, 1),))
    write_model(saved._replace(stages=[stage]), tmp_path / "later.vistax")
    with pytest.raises(UserError, match=r"the framing 'squash'.*upgrade vistax"):
        read_model(tmp_path / "later.vistax")


@pytest.mark.usefixtures("cached")
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_released_model_with_a_blend_in_its_own_views_answers_as_it_did(saved_again, tmp_path):
    recorded = check_answers("format4_blend", saved_again, tmp_path)
    assert {("pad112",), ("pad224", "pad224@90")} <= {tuple(row["views"]) for row in recorded}
