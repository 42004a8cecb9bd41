"""Planted copies are found, and nothing else is."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw
from sklearn.datasets import load_iris, make_blobs

from vistax.collection.decoding.decode import UnreadableImage
from vistax.collection.duplicates import neighbours, twins
from vistax.collection.duplicates.fingerprints import SHAPE, fingerprint
from vistax.collection.duplicates.twins import among_pictures, among_vectors, group_numbers
from vistax.collection.sources.demo import draw_demo


def scene(seed, size=(240, 180)):
    """Random structure at several scales, as a photograph has."""
    rng = np.random.default_rng(seed)
    layers = (rng.normal(0, 60 / side**0.5, (side, side)) for side in (4, 8, 16, 40))
    pixels = sum(cv2.resize(layer, size, interpolation=cv2.INTER_CUBIC) for layer in layers)
    return Image.fromarray(np.clip(128 + pixels, 0, 255).astype(np.uint8))


def fingerprints(folder, pictures, quality=30):
    for number, picture in enumerate(pictures):
        picture.save(folder / f"{number}.jpg", quality=quality)
    return np.array([fingerprint(folder / f"{k}.jpg") for k in range(len(pictures))])


def noisy_copies(originals, sources, seed=0):
    noise = np.random.default_rng(seed).integers(-2, 3, (len(sources), *SHAPE))
    return np.clip(originals[sources] + noise, 0, 255).astype(np.uint8)


def groups(found):
    return group_numbers(len(found.blank), found.pairs)


def same_groups(first, second):
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


def test_copies_are_found_and_blanks_are_not(tmp_path):
    scenes = [scene(seed) for seed in range(30)]
    marked = scenes[5].copy()
    ImageDraw.Draw(marked).text((190, 160), "(c) 2020", 255)
    copies = [
        scenes[0].resize((96, 72)),
        scenes[1].resize((700, 400)),
        scenes[2].crop((24, 18, 216, 162)),
        scenes[3].crop((0, 15, 220, 180)).resize((110, 82)),
        scenes[4].point(lambda grey: 0.7 * grey + 60),
        marked,
    ]
    plain = [Image.new("L", (side, side), grey) for side, grey in ((1, 9), (90, 255), (300, 255))]
    blanks = [*plain, Image.new("L", (500, 2))]
    pictures = fingerprints(tmp_path, scenes + copies + blanks)
    with np.errstate(all="raise", under="ignore"):
        found = among_pictures(pictures)
    assert found.pairs.tolist() == [[k, 30 + k] for k in range(6)]
    assert np.flatnonzero(found.blank).tolist() == [36, 37, 38, 39]

    threshold = np.median(found.matches)
    strict = among_pictures(pictures, threshold)
    assert 3 <= len(strict.pairs) < 6 and strict.matches.min() >= threshold


@pytest.mark.parametrize("count", [0, 1, 3000])
def test_nothing_to_compare_gives_no_pairs(count):
    for found in (
        among_pictures(np.full((count, *SHAPE), 255, np.uint8)),
        among_vectors(np.zeros((count, 5))),
    ):
        assert found.pairs.shape == (0, 2) and found.matches.shape == (0,)
        assert found.blank.dtype == bool and found.blank.sum() == count
        assert groups(found).tolist() == list(range(count))


def test_a_fingerprint_finds_a_file_that_is_cut_off(tmp_path):
    scene(0, (1600, 1200)).save(path := tmp_path / "a.jpg")
    assert fingerprint(path).shape == SHAPE
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(UnreadableImage, match="cut off"):
        fingerprint(path)


def test_a_shared_outline_does_not_make_two_things_copies(tmp_path):
    disc = Image.fromarray(cv2.circle(np.zeros((180, 240), np.uint8), (120, 90), 80, (255,), -1))
    things = [Image.composite(scene(k), Image.new("L", disc.size, 255), disc) for k in range(8)]
    assert not len(among_pictures(fingerprints(tmp_path, things)).pairs)


def test_two_drawings_of_one_stroke_are_not_copies(tmp_path):
    pages = [np.full((105, 105), 255, np.uint8) for _ in range(12)]
    for k, page in enumerate(pages):
        cv2.line(page, (40 + 2 * k, 20 + k % 3), (40 + 2 * k, 80 + k % 4), (0,), 2)
    assert not len(among_pictures(fingerprints(tmp_path, [*map(Image.fromarray, pages)])).pairs)


@pytest.mark.slow
def test_the_demo_has_no_twins_but_those_that_are_planted(tmp_path):
    draw_demo(tmp_path / "demo", seed=0)
    paths = sorted(tmp_path.glob("demo/*/*.png"))
    copies = fingerprints(tmp_path, [Image.open(p).resize((64, 64)) for p in paths[::40]], 75)
    found = among_pictures(np.concatenate([[fingerprint(path) for path in paths], copies]))
    assert found.pairs.tolist() == [[40 * k, len(paths) + k] for k in range(len(copies))]


def test_groups_are_whole_whatever_the_order_threads_or_storage(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbours, "LEAF_SIZE", 64)
    rng = np.random.default_rng(0)
    originals = np.array([scene(seed, SHAPE) for seed in range(200)])
    sources = np.concatenate([np.arange(200), np.zeros(300, int), rng.integers(0, 200, 100)])
    pictures = noisy_copies(originals, sources)
    found = among_pictures(pictures)
    assert same_groups(groups(found), sources)
    assert len(found.pairs) < 3 * len(pictures)

    order = rng.permutation(len(pictures))
    np.save(tmp_path / "shuffled.npy", pictures[order])
    again = among_pictures(np.load(tmp_path / "shuffled.npy", mmap_mode="r"), threads=3)

    def listed(pairs, matches):
        return sorted(zip(np.sort(pairs).tolist(), matches, strict=True))

    assert listed(order[again.pairs], again.matches) == listed(found.pairs, found.matches)


def test_copies_of_copies_form_one_group():
    """Each copy's nearest are its own copies, and only later rounds meet the rest."""
    cousins = noisy_copies(np.array([scene(0, SHAPE)]), np.zeros(20, int))
    pictures = np.repeat(cousins, 30, axis=0)
    pictures[np.arange(600), np.arange(600) % 30, 0] ^= 1
    pictures = np.concatenate([pictures, pictures[:50]])
    assert not groups(among_pictures(pictures)).any()


def test_a_slow_fade_does_not_chain_into_one_group():
    scenes = np.array([scene(seed, SHAPE) for seed in range(9)], float)
    shares = np.linspace(0, 1, 40, endpoint=False)[:, None, None]
    frames = np.concatenate([(1 - shares) * scenes[k] + shares * scenes[k + 1] for k in range(8)])
    frames = frames.astype(np.uint8)
    assert len(among_pictures(frames[100:102]).pairs) == 1
    assert 2 < np.bincount(groups(among_pictures(frames))).max() <= 80


def test_the_work_grows_with_the_images_and_not_with_their_pairs(monkeypatch):
    compared, search_leaf = [], neighbours._search_leaf

    def counting(views, members, queries):
        compared.append(len(members) * len(queries))
        return search_leaf(views, members, queries)

    monkeypatch.setattr(neighbours, "_search_leaf", counting)
    monkeypatch.setattr(neighbours, "LEAF_SIZE", 100)
    vectors = np.random.default_rng(0).standard_normal((10_000, 32))
    vectors[:2000] = vectors[0] + 1e-6 * vectors[:2000]
    found = among_vectors(vectors)
    assert same_groups(groups(found), np.maximum(np.arange(10_000), 1999))
    assert sum(compared) < len(vectors) ** 2 / 10


@pytest.mark.parametrize("length", [8, 300])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-12, 0), (1e9, 0), (1, 1e6)])
def test_vectors_that_are_as_good_as_equal_are_twins_at_any_scale(length, scale, offset):
    rng = np.random.default_rng(0)
    vectors = rng.standard_normal((1500, length))
    vectors[1000:1100] = vectors[:100] + rng.normal(0, 1e-5, (100, length))
    vectors[1100:1200] = vectors[100:200] + rng.normal(0, 0.05, (100, length))
    found = among_vectors(vectors * scale + offset)
    assert found.pairs.tolist() == [[k, 1000 + k] for k in range(100)]
    assert found.matches == pytest.approx(1)


def test_crowded_vectors_are_not_twins():
    assert among_vectors(load_iris().data).pairs.tolist() == [[101, 142]]  # its one repeated row
    for length in (1, 2, 3, 50):
        blobs = make_blobs(3000, length, cluster_std=0.3, random_state=0)[0]
        assert not len(among_vectors(blobs).pairs)
    line = np.random.default_rng(0).random((3000, 1)) * np.arange(1, 101)
    assert not len(among_vectors(line).pairs)


def test_a_given_match_of_vectors_is_their_cosine_about_the_mean(monkeypatch):
    monkeypatch.setattr(twins, "BYTES_AT_ONCE", 5000)
    rng = np.random.default_rng(0)
    vectors = rng.normal(3, 1, (300, 100)).astype(np.float32)
    vectors[200:] = vectors[:100] + rng.normal(0, 0.33, (100, 100))
    cosines = np.corrcoef(np.hstack([centred := vectors - vectors.mean(axis=0), -centred]))
    expected = np.argwhere(np.triu(cosines, 1) >= 0.95)
    found = among_vectors(np.vstack([vectors, np.zeros((2, 100))]), 0.95, threads=2)
    assert 20 < len(expected) < 80 and found.pairs.tolist() == expected.tolist()
    assert found.matches == pytest.approx(cosines[tuple(expected.T)], abs=1e-5)
    assert np.flatnonzero(found.blank).tolist() == [300, 301]


def test_groups_are_numbered_by_their_first_images():
    assert group_numbers(7, np.array([[5, 6], [1, 4], [4, 5]])).tolist() == [0, 1, 2, 3, 1, 1, 1]
