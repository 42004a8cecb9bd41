"""pillow-heif can be left out. Each test needs a Python that has not imported it yet."""

import subprocess
import sys

import pillow_heif
import pytest
from PIL import Image

READ = """
import sys
from vistax.collection.decoding.decode import UnreadableImage, read_picture
for name in "a.jpg", "a.avif", "a.heic":
    try:
        print(read_picture(name, 99).shape, bool(sys.modules.get("pillow_heif")))
    except UnreadableImage as error:
        print(error.reason)
"""


@pytest.fixture
def printed_by(tmp_path):
    image = Image.new("RGB", (32, 16), "red")
    image.save(tmp_path / "a.jpg")
    image.save(tmp_path / "a.avif")
    pillow_heif.from_pillow(image).save(tmp_path / "a.heic")
    return lambda code: subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, text=True
    ).splitlines()


def test_it_is_imported_only_for_a_heic_file(printed_by):
    assert printed_by(READ) == ["(16, 32) False", "(16, 32) False", "(16, 32) True"]


def test_without_it_only_heic_files_are_refused(printed_by):
    *others, heic = printed_by("import sys; sys.modules['pillow_heif'] = None" + READ)
    assert others == ["(16, 32) False"] * 2
    assert "pip install pillow-heif" in heic
