import numpy as np

from vistax.collection.decoding.decode import read_picture
from vistax.collection.layouts.listing import list_images
from vistax.collection.sources import demo
from vistax.collection.sources.demo_categories import CATEGORIES, planted_path


def test_the_hierarchy_is_balanced():
    branches = [len({planted_path(name)[:depth] for name in CATEGORIES}) for depth in (1, 2, 3, 4)]
    assert branches == [2, 4, 8, 32]


def test_the_seed_decides_the_pictures_and_their_edges_show_the_top_split(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "IMAGES_PER_CATEGORY", 2)
    drawn = []
    for folder, seed in (("first", 0), ("again", 0), ("other", 1)):
        demo.draw_demo(tmp_path / folder, seed)
        entries = list_images(str(tmp_path / folder))
        drawn.append(np.array([read_picture(entry.path, 96) for entry in entries], float))
    assert [entry.category for entry in entries] == sorted(2 * CATEGORIES)
    assert np.array_equal(drawn[0], drawn[1])
    assert not np.array_equal(drawn[0], drawn[2])

    down, across = np.gradient(drawn[0], axis=(1, 2))
    alignment = np.abs(((across + 1j * down) ** 4).sum((1, 2)))  # of edges at right angles
    alignment /= ((across**2 + down**2) ** 2).sum((1, 2))
    square = np.array([planted_path(entry.category)[0] == "square" for entry in entries])
    assert alignment[square].min() > alignment[~square].max()
