"""Every format of model that was released still opens, and gives the answers that it gave.

Each file in released/ was written by the release that began its format, and is never made again.
For a new format, run this file to add a model and its answers.
"""

import json
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from vistax.arrays import read_archive, write_archive
from vistax.estimators import ImageFeatures, TaxonomyClassifier
from vistax.indexes.cost import Tally
from vistax.model.file import read_model, write_model
from vistax.model.migrations import FORMAT
from vistax.search.predictor import Answer, Predictor

RELEASED = Path(__file__).parent / "released"
GONE = ("beam", "wide", "embedded_tree")  # the searches that migration leaves out


def grating(category, phase):
    """One of 12 directions and 4 wavelengths."""
    y, x = np.indices((40, 40))
    angle, wavelength = np.pi * (category % 12) / 12, 5 * 1.5 ** (category // 12)
    along = (x * np.cos(angle) + y * np.sin(angle)) / wavelength
    return np.uint8(128 + 100 * np.sin(2 * np.pi * (along + phase)))


def behaviour(saved, folder):
    """The answers of each of the model's searches, and some paths down its taxonomy."""
    paths = [str(folder / f"{category}.png") for category in range(48)]
    for category, path in enumerate(paths):
        Image.fromarray(grating(category, 0.33)).save(path)
    searches = []
    for k, option in enumerate(saved.options):
        alone = {"options": [option], "calibrations": saved.calibrations[k:]}
        predictor = Predictor(saved._replace(**alone), 0.5)
        columns = zip(*predictor.predict(paths, top=2), strict=True)
        fields = dict(zip(Answer._fields, map(list, columns), strict=True))
        del fields["path"], fields["is_clutter"], fields["reason"]
        searches.append({"strategy": option.strategy} | fields)
    return {"searches": searches, "lineages": list(map(predictor.lineage, predictor.names[::8]))}


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_released_model_answers_as_it_did(number, saved_again, tmp_path):
    saved = read_model(RELEASED / f"format{number}.vistax")
    if saved_again:
        write_model(saved, tmp_path / "again.vistax")
        saved = read_model(tmp_path / "again.vistax")
    found = behaviour(saved, tmp_path)
    expected = json.loads((RELEASED / f"format{number}.json").read_text())
    assert found["lineages"] == expected["lineages"]
    remaining = [search for search in expected["searches"] if search["strategy"] not in GONE]
    assert len(remaining) > 1
    tolerances = {"scores": 2e-5, "probabilities": 1e-3, "familiarity": 0.02}
    for now, then in zip(found["searches"], remaining, strict=True):
        for field, values in now.items():
            if field not in then:
                assert values == [None] * 48
            elif field in tolerances:
                np.testing.assert_allclose(values, then[field], 1e-5, tolerances[field])
            else:
                assert values == then[field]


@pytest.mark.parametrize("number", [1, 2])
def test_a_model_whose_own_search_is_gone_answers_as_flat_did(number, tmp_path):
    arrays = read_archive(RELEASED / f"format{number}.vistax")
    options = json.loads(str(arrays["search_options"]))
    for option in options[1:]:
        option.update(share=1 if option["strategy"] in GONE else 0.6, error=0, speed=2)
    write_archive(tmp_path / "old", (arrays | {"search_options": json.dumps(options)}).items())
    model = Predictor.load(tmp_path / "old")
    assert model.option.strategy == "flat"
    assert Predictor.load(tmp_path / "old", keep=0.5).option.strategy == "shortlist"
    found = behaviour(model.saved, tmp_path)["searches"][0]
    expected = json.loads((RELEASED / f"format{number}.json").read_text())["searches"][0]
    assert found["categories"] == expected["categories"]


if __name__ == "__main__":
    cases = [(category, phase / 8) for category in range(48) for phase in range(8)]
    noise = np.random.default_rng(0).integers(-25, 25, (len(cases), 40, 40))
    images = [np.uint8(grating(*case) + own) for case, own in zip(cases, noise, strict=True)]
    features, model = ImageFeatures(words=64, levels=0).fit(images), RELEASED / f"format{FORMAT}"
    # These few categories would otherwise get no reduction, and no inverted file.
    with (
        patch("vistax.classify.linear.MAX_UNREDUCED", 16),
        patch("vistax.indexes.tuning.UNSEEN_LOSS", 0),
        patch.object(Tally, "speed", 2.0),
    ):
        labels = [f"{category:02}" for category, _ in cases]
        fitted = TaxonomyClassifier("lda").fit(features.transform(images), labels)
        fitted.save(f"{model}.vistax", features)
    answers = behaviour(read_model(f"{model}.vistax"), Path(mkdtemp()))
    Path(f"{model}.json").write_text(json.dumps(answers) + "\n")
