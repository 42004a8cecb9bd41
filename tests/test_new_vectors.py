"""New images go through the network once, on a tiny one with random weights."""

import shutil

import numpy as np
import pytest
from PIL import Image
from test_dinov2 import save_tiny_model

from vistax.encoders.hub import files_digest
from vistax.encoders.views import View
from vistax.features import network
from vistax.features.extract import extract
from vistax.features.new_vectors import new_vectors
from vistax.features.viewing import Viewing


@pytest.fixture
def seen(monkeypatch):
    """The number of pictures in each call of the network."""
    counts, outputs = [], network.Batch.outputs

    def counting(self, views, images):
        counts.append(len(views) * len(images))
        return outputs(self, views, images)

    monkeypatch.setattr(network.Batch, "outputs", counting)
    return counts


def test_outputs_are_kept_by_content_and_by_view(tmp_path, seen):
    encoder, paths = save_tiny_model(tmp_path / "tiny"), []
    for k in range(4):
        pixels = np.random.default_rng(k).integers(0, 256, (40, 50, 3), np.uint8)
        Image.fromarray(pixels).save(path := tmp_path / f"{k}.png")
        paths.append(str(path))
    (tmp_path / "1.png").write_text("damaged")
    revision = files_digest(encoder)

    def found(paths, *views, layers=True):
        viewing = Viewing.chosen(views, layers)
        model = "dinov2", {"precision": "float32"}, {"encoder": encoder, "revision": revision}
        model[2]["viewing"] = viewing
        expected = [each for each in extract(*model, paths) if isinstance(each, np.ndarray)]
        seen.clear()
        (chunk,) = new_vectors(*model, paths, tmp_path / "kept")
        assert np.array_equal(chunk.vectors, expected)
        return chunk, sum(seen)

    small, large = View(side=28), View(side=56)
    chunk, passes = found([*paths, "missing.png"], small)
    assert (chunk.paths, len(chunk.errors), passes) == ([paths[0], *paths[2:]], 2, 3)
    assert found([shutil.copy(paths[0], tmp_path / "moved.png"), *paths], small)[1] == 0
    assert found(paths, small, large)[1] == 3
    assert found(paths, small, layers=False)[1] == 3
    for file in (tmp_path / "kept").rglob("*.npz"):
        file.write_bytes(file.read_bytes()[:-40])
    assert found(paths, small)[1] == 3
    assert found(paths, small)[1] == 0
