"""Every format of model that was released still opens, and gives the answers that it gave.

The files in released/ are never made again. For a new format, run this file to add one.
"""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

from vistax.classify.methods import make_engine
from vistax.estimators import ImageFeatures, TaxonomyClassifier
from vistax.features.extract import extract
from vistax.indexes.guided import Flat, Search
from vistax.model.file import FORMAT, read_model, write_model
from vistax.search.predictor import Predictor

RELEASED = Path(__file__).parent / "released"


def grating(category, phase):
    """One of 12 directions and 4 wavelengths."""
    y, x = np.indices((40, 40))
    angle, wavelength = np.pi * (category % 12) / 12, 5 * 1.5 ** (category // 12)
    along = (x * np.cos(angle) + y * np.sin(angle)) / wavelength
    return np.uint8(128 + 100 * np.sin(2 * np.pi * (along + phase)))


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_released_model_classifies_as_it_did(number, tmp_path):
    saved = read_model(RELEASED / f"format{number}.vistax")
    paths = [str(tmp_path / f"{category}.png") for category in range(48)]
    for category, path in enumerate(paths):
        Image.fromarray(grating(category, 0.33)).save(path)
    truth = [f"{category:02}" for category in range(48)]
    answers = [answer.categories[0] for answer in Predictor(saved).predict(paths)]
    assert np.mean(np.equal(answers, truth)) > 0.9
    assert saved.taxonomy.names == tuple(truth)

    vectors = np.array(list(extract("spm", saved.settings, saved.vocabulary, paths)))
    flat = Flat(make_engine(saved.scoring, saved.settings), saved.flat)
    assert {index.embedded for index in saved.tuned.indexes.values()} == {False, True}
    for index in saved.tuned.indexes.values():
        assert np.mean(Search(flat, index).classify(vectors, 0.02).categories == range(48)) > 0.9


def one_of_each_strategy(options):
    return list({option.strategy: option for option in options[::-1]}.values())[::-1]


if __name__ == "__main__":
    cases = [(category, phase / 8) for category in range(48) for phase in range(8)]
    images, labels = [grating(*case) for case in cases], [f"{case[0]:02}" for case in cases]
    features = ImageFeatures(words=128, levels=0).fit(images)
    with patch("vistax.estimators.classifier.front", one_of_each_strategy):
        fitted = TaxonomyClassifier().fit(features.transform(images), labels)
    model = fitted.predictor_.saved._replace(vocabulary=features.vocabulary_)
    model.settings.update(features.settings_)
    write_model(model, RELEASED / f"format{FORMAT}.vistax")
