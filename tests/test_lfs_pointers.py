"""A clone without Git LFS has pointers in place of its pictures."""

import pytest
from PIL import Image

from vistax.collection.inventory import skipped_summary
from vistax.collection.layouts.listing import list_images
from vistax.collection.lfs import refuse_pointers
from vistax.collection.screening import screen
from vistax.errors import UserError

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0a' * 32}\nsize 31415\n"


def clone(root, pointers):
    """Five tiny pictures in each of two categories, with pointers for the first few of the dogs."""
    for name in ("cat", "dog"):
        (root / name).mkdir(exist_ok=True)
        for number in range(5):
            Image.new("L", (12, 12), number).save(path := root / name / f"{number}.pgm")
            if name == "dog" and number < pointers:
                path.write_text(POINTER)
    entries = list_images(str(root))
    return entries, [(root / entry.path).stat().st_size for entry in entries]


@pytest.mark.parametrize("pointers", [3, 5])
def test_a_category_of_pointers_stops_the_run(tmp_path, pointers):
    with pytest.raises(UserError, match=rf"{pointers} of the 5 files of 'dog'.*`git lfs pull`"):
        refuse_pointers(*clone(tmp_path, pointers))


def test_a_few_pointers_are_skipped_and_named(tmp_path):
    entries, sizes = clone(tmp_path, 2)
    refuse_pointers(entries, sizes)
    skipped = [row for row in screen(entries, 1)[0] if row["reason"]]
    assert "(2 Git LFS pointers, for which `git lfs pull`" in skipped_summary(skipped)[0]


@pytest.mark.parametrize("name", ["images.zip", "train.parquet"])
def test_a_pointer_to_packed_images_is_named(tmp_path, name):
    (tmp_path / name).write_text(POINTER)
    with pytest.raises(UserError, match=rf"{name}' is a Git LFS pointer.*`git lfs pull`"):
        list_images(str(tmp_path))
