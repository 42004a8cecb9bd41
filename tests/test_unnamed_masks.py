"""Masks that differ from their picture's name only in the extension, and what merely looks so."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from vistax.cli.pictures import pictures_in
from vistax.collection.entry import MASK
from vistax.collection.layouts import mask_content
from vistax.collection.layouts.listing import list_images
from vistax.collection.survey import Selection
from vistax.studies.unsupervised.listing import labels_by_path

SIZE = (96, 80)


def spot(number):
    image = Image.new("L", SIZE)
    ImageDraw.Draw(image).ellipse((8 + number % 30, 20, 44 + number % 30, 56), fill=255)
    return image


def photo(number):
    return Image.fromarray(np.random.default_rng(number).integers(40, 200, SIZE[::-1], "u1"))


def specimen(number):
    return Image.composite(photo(number), Image.new("L", SIZE, 255), spot(number))


def drawing(number):
    image = Image.new("L", SIZE, 255)
    points = np.random.default_rng(number).integers(0, 80, 12).tolist()
    ImageDraw.Draw(image).line(points, fill=0, width=2)
    return image


def collection(root, count=4, **makers):
    """Two categories, in which each stem has a file for each extension in `makers`."""
    for category in ("a", "b"):
        (root / category).mkdir(exist_ok=True)
        for number in range(count):
            for suffix, make in makers.items():
                make(number).save(root / category / f"{number}.{suffix}")


def skipped(root):
    """The files that training takes for masks. `vistax predict` must skip just these."""
    entries = list_images(str(root))
    masks = {entry.path for entry in entries if entry.reason.startswith(MASK)}
    assert pictures_in([str(root)]) == sorted({entry.path for entry in entries} - masks)
    return masks


def files(root, pattern):
    return set(map(str, root.glob(pattern)))


@pytest.mark.parametrize("picture", [photo, specimen])
@pytest.mark.parametrize(
    "mask",
    [
        spot,
        lambda n: spot(n).convert("1"),
        lambda n: spot(n).filter(ImageFilter.GaussianBlur(1)),
        lambda n: spot(n).point(lambda value: value // 255),
        lambda n: spot(n).point(lambda value: 255 - value),
        lambda n: Image.merge("RGB", [spot(n), *[Image.new("L", SIZE)] * 2]).quantize(),
        lambda n: Image.fromarray(np.array(spot(n), "u2") // 85),
        lambda n: Image.new("L", SIZE),
    ],
    ids=["plain", "1 bit", "soft", "0 and 1", "inverted", "palette", "16 bits", "blank"],
)
def test_masks_are_told_by_their_content(tmp_path, picture, mask):
    collection(tmp_path, jpg=picture, png=mask)
    assert skipped(tmp_path) == files(tmp_path, "*/*.png")


@pytest.mark.parametrize("suffix", ["jpg", "gif", "TIF", "bmp"])
def test_any_extension_may_be_the_masks(tmp_path, suffix):
    collection(tmp_path, png=photo, **{suffix: spot})
    assert skipped(tmp_path) == files(tmp_path, f"*/*.{suffix}")


@pytest.mark.parametrize(
    "makers",
    [
        {"png": drawing},
        {"png": drawing, "jpg": drawing, "bmp": drawing},
        {"png": spot, "jpg": spot},
        {"png": drawing, "jpg": lambda n: drawing(n + 9)},
        {"png": photo, "jpg": photo},
        {"png": specimen, "jpg": specimen},
        {"gif": lambda n: photo(n).quantize(16), "png": photo},
        {"png": lambda n: drawing(n).resize((64, 64)), "jpg": photo},
    ],
    ids=range(8),
)
def test_drawings_and_copies_in_another_format_are_no_masks(tmp_path, makers):
    collection(tmp_path, **makers)
    assert not skipped(tmp_path)


def test_each_file_is_judged_where_the_pairs_disagree(tmp_path):
    collection(tmp_path, count=8, jpg=photo, png=spot)
    photo(3).save(tmp_path / "a/3.png")
    drawing(0).save(tmp_path / "a/alone.png")
    others = files(tmp_path, "a/3.png") | files(tmp_path, "a/alone.png")
    assert skipped(tmp_path) == files(tmp_path, "*/*.png") - others


def test_an_object_on_white_that_shares_a_photographs_number_stays(tmp_path):
    collection(tmp_path, jpg=photo, png=lambda n: photo(n + 9))
    specimen(0).save(tmp_path / "a/0.png")
    assert not skipped(tmp_path)


def test_an_id_in_a_table_finds_the_picture_and_not_its_mask(tmp_path):
    collection(tmp_path, jpg=photo, png=spot)
    rows = [f"{category}/{number},{category}\n" for category in "ab" for number in range(4)]
    (table := tmp_path / "labels.csv").write_text("id,label\n" + "".join(rows))
    assert {entry.path for entry in list_images(str(table))} == files(tmp_path, "*/*.jpg")


def test_a_folder_without_labels_loses_its_masks_too(tmp_path):
    collection(tmp_path, count=6, jpg=photo, png=spot)
    assert set(labels_by_path(str(tmp_path / "a"), Selection())) == files(tmp_path, "a/*.jpg")


def test_few_of_many_pairs_are_decoded(tmp_path, monkeypatch):
    collection(tmp_path, count=100, jpg=photo, png=spot)
    read, opened = mask_content.read_picture, []
    monkeypatch.setattr(mask_content, "read_picture", lambda *a: opened.append(a) or read(*a))
    assert sum(bool(entry.reason) for entry in list_images(str(tmp_path))) == 200
    assert len(opened) == 2 * 2 * 32


def test_predict_skips_named_masks_too_but_not_a_file_given_without_its_picture(tmp_path, caplog):
    collection(tmp_path, jpg=photo, png=spot, **{"mask.png": spot})
    (tmp_path / "a/masks").mkdir()
    spot(0).save(tmp_path / "a/masks/0.png")
    assert skipped(tmp_path) == files(tmp_path, "**/*.png")
    assert "skipped 17 segmentation masks" in caplog.text
    assert set(pictures_in(sorted(files(tmp_path, "b/*")))) == files(tmp_path, "b/*.jpg")
    assert pictures_in([alone := str(tmp_path / "b/0.png")]) == [alone]
