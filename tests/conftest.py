import shutil

import pytest
from hypothesis import settings
from workflows import FINISHED, FINISHED_TARGETS, snakemake

from vistax.collection.sources.demo import draw_demo
from vistax.collection.sources.demo_categories import CATEGORIES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_images(tmp_path_factory):
    """The whole demo. Read-only."""
    folder = tmp_path_factory.mktemp("demo") / "all"
    draw_demo(folder, seed=0)
    return folder


@pytest.fixture(scope="session")
def small_images(demo_images, tmp_path_factory):
    """Twelve demo images of each of eight categories, four from each planted half. Read-only."""
    folder = tmp_path_factory.mktemp("images")
    for name in CATEGORIES[::4]:
        (folder / name).mkdir()
        for image in sorted((demo_images / name).iterdir())[:12]:
            shutil.copy(image, folder / name)
    return folder


@pytest.fixture(scope="session")
def finished(tmp_path_factory, small_images):
    """The folder of a finished run on `../images`. A test that changes either puts it back."""
    home = tmp_path_factory.mktemp("finished")
    shutil.copytree(small_images, home / "images")
    snakemake(home / "work", *FINISHED_TARGETS, images=home / "images", **FINISHED)
    return home / "work"


@pytest.fixture(scope="session")
def blob_model(tmp_path_factory):
    """The path of a model of `blobs`. Read-only."""
    import blobs

    return blobs.train(tmp_path_factory.mktemp("blobs") / "model.vistax")
