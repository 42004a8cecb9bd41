"""Mirrored and turned copies are twins. Different items of one design, and b and d, are not."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from test_twins import fingerprints, groups, same_groups, scene

from vistax.collection.duplicates import neighbours
from vistax.collection.duplicates.alignment import signatures
from vistax.collection.duplicates.designs import Designs
from vistax.collection.duplicates.fingerprints import SHAPE
from vistax.collection.duplicates.orientations import (
    INVERSE,
    in_every_orientation,
    turned,
    without_orientation,
)
from vistax.collection.duplicates.twins import among_pictures

TURNS = list(Image.Transpose)


def stained(seed):
    """One design under uneven light, as a solar cell is."""
    stains = np.asarray(scene(1000 + seed), float) - 128
    return Image.fromarray(np.clip(np.asarray(scene(0)) + 0.1 * stains, 0, 255).astype(np.uint8))


def scratched(seed):
    """One design of bars, of which each item has its own small scratch."""
    pixels = np.full((180, 240), 170, np.uint8)
    for line in range(20, 180, 45):
        pixels[line : line + 4], pixels[:, line + 10 : line + 13] = 60, 80
    x, y = 12 + 45 * (seed % 5), 28 + 45 * (seed // 5 % 3)
    end = (x, y + 20) if seed < 15 else (x + 12, y + 4)
    return Image.fromarray(cv2.line(pixels, (x, y), end, (120,), 2))


def test_signatures_turn_as_their_pictures_do():
    picture = np.array(scene(0, SHAPE))
    eight = turned(np.array([picture] * 8), np.arange(8))
    by_pillow = [picture, *(np.array(Image.fromarray(picture).transpose(way)) for way in TURNS)]
    assert {each.tobytes() for each in eight} == {each.tobytes() for each in by_pillow}
    assert (turned(eight, INVERSE) == picture).all()
    direct = signatures(eight)[:, 0]
    assert np.abs(in_every_orientation(direct[0]) - direct).max() <= 1
    assert np.ptp(without_orientation(direct), axis=0).max() <= 1


def test_copies_are_found_in_every_orientation(tmp_path):
    scenes = [scene(seed) for seed in range(30)]
    copies = [scenes[k].transpose(way) for k, way in enumerate(TURNS)]
    copies += [scenes[7 + k].resize((120, 90)).transpose(way) for k, way in enumerate(TURNS)]
    copies += [scenes[14 + k].crop((6, 10, 228, 172)).transpose(way) for k, way in enumerate(TURNS)]
    found = among_pictures(fingerprints(tmp_path, scenes + copies))
    assert found.pairs.tolist() == [[k, 30 + k] for k in range(21)]


def test_an_augmented_export_has_one_group_for_each_photograph(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbours, "LEAF_SIZE", 64)
    scenes = [scene(seed) for seed in range(12)]
    darker = [each.point(lambda grey: 255 * (grey / 255) ** 1.3) for each in scenes]
    upright = scenes + darker + [each.crop((8, 6, 232, 174)) for each in scenes]
    copies = [each.transpose(way) for way in TURNS for each in upright]
    pictures = fingerprints(tmp_path, upright + copies, 75)
    assert same_groups(groups(among_pictures(pictures)), np.arange(len(pictures)) % 12)


@pytest.mark.parametrize("item", [stained, scratched])
def test_items_of_one_design_stay_apart_and_their_copies_are_found(tmp_path, item):
    items = [item(seed) for seed in range(30)]
    copies = [items[0].resize((160, 120)), items[1].point(lambda grey: 0.8 * grey + 20)]
    copies += [items[2 + k].transpose(way) for k, way in enumerate(TURNS)]
    pictures = fingerprints(tmp_path, items + copies, 80)
    assert len(among_pictures(pictures[10:12]).pairs) == 1  # alone, two pass for marked copies
    found = among_pictures(pictures)
    assert found.pairs.tolist() == [[k, 30 + k] for k in range(len(copies))]

    order = np.random.default_rng(0).permutation(len(pictures))
    assert same_groups(groups(among_pictures(pictures[order], threads=3)), groups(found)[order])


def test_many_plain_copies_do_not_hide_one_with_a_watermark(tmp_path):
    marked = scene(0)
    ImageDraw.Draw(marked).text((190, 160), "(c) 2020", 255)
    copies = [scene(0).resize((width, 150)) for width in range(150, 250, 10)]
    assert not groups(among_pictures(fingerprints(tmp_path, [marked, *copies], 75))).any()


@pytest.mark.parametrize(("size", "boldness"), [(40, 0), (76, 4)])
def test_a_turned_symbol_is_a_copy_only_within_its_category(tmp_path, size, boldness):
    b = Image.new("L", SHAPE, 255)
    font = ImageFont.load_default(size)
    ImageDraw.Draw(b).text((32, 32), "b", 0, font, "mm", stroke_width=boldness)
    flips = Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.FLIP_TOP_BOTTOM
    letters = [b, *(b.transpose(way) for way in (*flips, Image.Transpose.ROTATE_180))]
    pictures = fingerprints(tmp_path, letters, 90)
    assert not len(among_pictures(pictures, categories=list("bdpq")).pairs)
    assert not groups(among_pictures(pictures, categories=list("bbbb"))).any()


def test_a_mirrored_photograph_is_a_copy_under_any_label(tmp_path):
    pictures = fingerprints(tmp_path, [scene(0), scene(0).transpose(TURNS[0])])
    assert among_pictures(pictures, categories=["cat", "dog"]).pairs.tolist() == [[0, 1]]


@pytest.mark.parametrize("width", [2, 3])
def test_lone_strokes_are_no_design_but_scratched_items_are(width):
    """Strokes of many lengths along one line match each other, as the items of a design do."""
    pages = [np.full(SHAPE, 255, np.uint8) for _ in range(8)]
    strokes = [cv2.line(pages[k], (30, 8), (30, 30 + 3 * k), (0,), width) for k in range(8)]
    items = [scratched(seed).resize(SHAPE) for seed in range(8)]
    pictures = np.array([*strokes, *items])
    designs = Designs(pictures, signatures(pictures)[:, 0])
    assert [designs.is_shared(k) for k in range(16)] == [False] * 8 + [True] * 8
