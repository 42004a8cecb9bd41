"""Folders as data sets really come: splits by other names, masks, and categories below groups."""

import os
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from vistax.collection.entry import MASK
from vistax.collection.layouts.categories import category_names
from vistax.collection.layouts.folders import doubts_about_level, folder_lineages, read_folder
from vistax.errors import UserError

PETS = ["cat/1.jpg", "dog/1.jpg"]
ANIMALS = ["Canidae/fox/1.jpg", "Canidae/wolf/1.jpg", "Felidae/Panthera/lion/1.jpg", "owl/1.jpg"]


def make(root, photos=(), masks=()):
    rng = np.random.default_rng(0)
    disc = np.hypot(*np.mgrid[-48:48, -48:48]) < 20
    for name in (*photos, *masks):
        pixels = disc * np.uint8(255) if name in masks else rng.integers(0, 255, disc.shape, "u1")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(root / name)
    return str(root)


def listed(root, level="top", keep=lambda category: True):
    return {os.path.relpath(e.path, root): e for e in read_folder(str(root), keep, level).entries}


def labels(root, level="top"):
    return {path: (entry.category, entry.role) for path, entry in listed(root, level).items()}


def numbered(*patterns):
    return [pattern.format(number) for pattern in patterns for number in range(4)]


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("training_set/training_set", "test_set/test_set"),
        ("seg_train/seg_train", "seg_test"),
        ("TrainData", "TestImages"),
        ("traindata", "valset"),
        ("Final_Training/Images", "Final_Test/Images"),
        ("1. Training (80%)", "2. Validation (20%)"),
        ("train_aug", "test"),
        ("trainval", "test2017"),
        ("mytrain", "mytest"),
        ("train/images", "eval/images"),
    ],
)
@pytest.mark.parametrize("level", ["top", "deepest"])
def test_a_split_by_other_names(tmp_path, train, test, level):
    expected = {
        f"{folder}/{name}": (name[:3], role)
        for folder, role in ((train, "train"), (test, "test"))
        for name in PETS
    }
    make(tmp_path, [*expected, "single_prediction/1.jpg"])
    assert labels(tmp_path, level) == expected | {"single_prediction": ("", "")}
    assert not doubts_about_level(str(tmp_path), level)


@pytest.mark.parametrize("spare", ["TEST_SIMPLE", "extra", "evaluation", "all"])
def test_a_spare_part_is_listed_as_unused(tmp_path, spare):
    make(tmp_path, [f"{part}/{name}" for part in ("TRAIN", "TEST", spare) for name in PETS])
    found = labels(tmp_path)
    assert (found[spare], found["TEST/cat/1.jpg"]) == (("", ""), ("cat", "test"))


@pytest.mark.parametrize(
    "names",
    [
        numbered("train/{}.jpg", "test_tube/{}.jpg"),
        numbered("train/{}.jpg", "test/{}.jpg", "test_tube/{}.jpg"),
        numbered("train_station/{}.jpg", "test_station/{}.jpg", "valley/{}.jpg"),
        numbered("strain/day{}/1.jpg", "intestine/day{}/1.jpg"),
        numbered("train/{}/1.jpg", "test_tube/{}/1.jpg", "cat/{}/1.jpg"),
        numbered("masks/{}.jpg", "hats/{}.jpg"),
        numbered("masks/{}.jpg", "photos/{}.jpg", "statues/{}.jpg"),
        numbered("with_mask/{}.jpg", "without_mask/{}.jpg"),
        numbered("face/{}.jpg", "face_mask/{}.jpg"),
        numbered("mask/{}_mask.jpg", "bare/{}.jpg"),
        numbered("costumes/masks/{}.jpg", "costumes/hats/{}.jpg", "toys/{}.jpg"),
        [*numbered("anna/{}.jpg", "ben/{}.jpg"), "anna/1_mask.jpg"],
    ],
)
def test_categories_with_misleading_names_stay(tmp_path, names):
    make(tmp_path, names)
    assert labels(tmp_path) == {name: (name.split("/")[0], "") for name in names}


def test_drawings_in_a_category_named_masks_stay(tmp_path):
    make(tmp_path, masks=numbered("masks/{}.png", "hats/{}.png"))
    assert Counter(labels(tmp_path).values()) == {("masks", ""): 4, ("hats", ""): 4}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([f"{p}/{n}" for p in ("train", "test_tube") for n in PETS], "rename them.*table"),
        ([f"{p}/{n}" for p in ("train", "test", "car") for n in PETS], "like 'car'.*table"),
        (numbered("train_images/{}.jpg", "test_images/{}.jpg", "x/{}.jpg"), "parts of a split"),
        (numbered("a/{}.jpg", "a/{}_mask.jpg", "b/{}.jpg"), "look like photographs.*table"),
        (numbered("a/images/{}.jpg", "a/masks/{}.jpg", "b/{}.jpg"), "look like photographs"),
    ],
)
def test_where_two_readings_make_sense_both_are_named(tmp_path, names, message):
    make(tmp_path, names)
    with pytest.raises(UserError, match=message):
        listed(tmp_path)


@pytest.mark.parametrize(
    ("names", "level"),
    [
        ([*(f"train_set/train_set/{n}" for n in PETS), "test_set/test_set/1.jpg"], "top"),
        ([f"zip/data/{p}_set/{n}" for p in ("train", "test") for n in PETS], "top"),
        ([f"zip/data/{p}_set/{n}" for p in ("train", "test") for n in PETS], "deepest"),
    ],
)
def test_the_path_in_a_message_works(tmp_path, names, level):
    make(tmp_path, names)
    with pytest.raises(UserError) as stop:
        listed(tmp_path, level)
    advised = re.search(r"[Ss]et images to [^']*'([^']+)'", str(stop.value))[1]
    assert {category for category, _ in labels(advised, level).values()} == {"cat", "dog"}


@pytest.mark.parametrize(
    ("photo", "mask"),
    [
        ("{c}/x ({n}).png", "{c}/x ({n})_mask.png"),
        ("{c}/x{n}.jpg", "{c}/x{n}_mask_1.png"),
        ("{c}/x{n}.jpg", "{c}/X{n}-Segmentation.jpg"),
        ("{c}/x{n}.jpg", "{c}/x{n}.jpg.mask.png"),
        ("{c}/image_00{n}.jpg", "{c}/mask_00{n}.png"),
        ("{c}/scan_00{n}.jpg", "{c}/scan_gt_00{n}.png"),
        ("{c}/patient{n}/1.tif", "{c}/patient{n}/1_mask.tif"),
        ("{c}/{n}.jpg", "{c}/masks/{n}.png"),
        ("{c}/images/{n}.jpg", "{c}/lung masks/other{n}.png"),
        ("{c}/JPEGImages/{n}.jpg", "{c}/SegmentationClass/{n}.png"),
        ("{c}/scans/{n}.jpg", "{c}/GT/{n}_gt.png"),
        ("{c}/{n}.jpg", "masks/{c}/{n}.png"),
        ("{c}/{c}{n}.jpg", "masks/{c}{n}.png"),
        ("{c}/{n}.jpg", "{c}_masks/{n}.png"),
    ],
)
def test_masks_are_skipped_and_listed(tmp_path, photo, mask):
    photos = {photo.format(c=c, n=n): c for c in ("ill", "well") for n in range(4)}
    masks = {mask.format(c=c, n=n): "" for c in ("ill", "well") for n in range(4)}
    make(tmp_path, photos, masks)
    found = listed(tmp_path)
    assert {path: entry.category for path, entry in found.items()} == photos | masks
    assert {path for path, entry in found.items() if entry.reason.startswith(MASK)} == set(masks)
    assert {p for p, entry in listed(tmp_path, "deepest").items() if entry.reason} == set(masks)
    for category in ("", "ill"):
        own = {path: entry for path, entry in found.items() if entry.category == category}
        assert listed(tmp_path, keep=category.__eq__) == own


def test_masks_in_a_split_and_masks_without_their_image(tmp_path):
    photos = [f"{part}/images/{name}" for part in ("train", "test") for name in PETS]
    masks = [name.replace("images", "masks") for name in photos]
    make(tmp_path, photos, [*masks, "test/images/cat/1_mask.png", "test/images/cat/7_mask.png"])
    used = {path: label for path, label in labels(tmp_path).items() if label[0]}
    assert used == {path: (path.split("/")[2], path.split("/")[0]) for path in photos}


def test_a_shard_does_not_walk_the_categories_of_others(tmp_path, monkeypatch):
    make(tmp_path, numbered("cat/{}/1.jpg", "dog/{}/1.jpg"))
    scandir, opened = os.scandir, set()
    monkeypatch.setattr(os, "scandir", lambda path: opened.add(path) or scandir(path))
    assert len(listed(tmp_path, keep="cat".__eq__)) == 4
    assert f"{tmp_path}/cat/3" in opened
    assert f"{tmp_path}/dog/3" not in opened


def test_the_deepest_folders_as_categories(tmp_path):
    more = ["Canidae/other/1.jpg", "Felidae/other/images/1.jpg", "Felidae/cover.jpg"]
    source = make(tmp_path, ANIMALS + more)
    (tmp_path / "Canidae/fox/empty").mkdir()
    categories = ["fox", "wolf", "lion", "owl", "Canidae/other", "Felidae/other", ""]
    assert labels(source, "deepest") == {
        path: (category, "") for path, category in zip(ANIMALS + more, categories, strict=True)
    }
    assert folder_lineages(source) == {
        **dict.fromkeys(["fox", "wolf", "Canidae/other"], ("Canidae",)),
        "Felidae/other": ("Felidae",),
        "lion": ("Felidae", "Panthera"),
        "owl": (),
    }
    assert list(listed(source, "deepest", "lion".__eq__)) == ["Felidae/Panthera/lion/1.jpg"]
    assert ["cover.jpg" in note for note in doubts_about_level(source, "deepest")] == [True]


def test_the_deepest_folders_of_a_split_whose_test_part_has_no_groups(tmp_path):
    make(tmp_path, [*(f"train/{n}" for n in ANIMALS), "test/fox/1.jpg", "test/lion/1.jpg"])
    assert labels(tmp_path, "deepest")["test/lion/1.jpg"] == ("lion", "test")
    assert folder_lineages(str(tmp_path))["lion"] == ("Felidae", "Panthera")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sets(st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(tuple)))
def test_different_folders_never_share_a_name(places):
    names = category_names(places)
    assert len(set(names.values())) == len(places)
    assert all("/".join(place).endswith(name) for place, name in names.items())


@pytest.mark.parametrize(
    "names",
    [
        ANIMALS,
        ["Canidae/fox/1.jpg", "Felidae/lion/1.jpg"],
        [f"{letter}/{letter}{end}/1.jpg" for letter in "ghijklmnopqrs" for end in ("ut", "ow")],
        [f"{part}/{name}" for part in ("train", "test") for name in ANIMALS],
        numbered("Greek/character0{}/1.jpg", "Latin/character0{}/1.jpg"),
    ],
)
def test_groups_of_categories_get_a_note(tmp_path, names):
    notes = doubts_about_level(make(tmp_path, names), "top")
    assert ["set category_level=deepest" in note for note in notes] == [True]
    folders = {
        name.rpartition("/")[0].removeprefix("test/").removeprefix("train/") for name in names
    }
    assert len({category for category, _ in labels(tmp_path, "deepest").values()}) == len(folders)


def test_batches_get_a_note_only_when_they_are_taken_for_categories(tmp_path):
    source = make(tmp_path, numbered("ill/patient{}/1.jpg", "well/patient1{}/1.jpg"))
    assert not doubts_about_level(source, "top")
    assert "set category_level=top" in doubts_about_level(source, "deepest")[0]


def test_a_split_inside_the_categories_gets_a_note(tmp_path):
    source = make(tmp_path, [f"{c}/{part}/1.jpg" for c in "ab" for part in ("train", "test")])
    assert "parts above the categories" in doubts_about_level(source, "top")[0]


def test_a_table_of_labels_raises_no_doubt_about_the_level(tmp_path):
    (tmp_path / "a.jpg").touch()
    (tmp_path / "_classes.csv").write_text("filename,cat,dog\na.jpg,1,0\n")
    assert doubts_about_level(str(tmp_path)) == []
    assert doubts_about_level(str(tmp_path / "_classes.csv")) == []
