"""Listing unlabelled images, the nodes' table, the saved model and `vistax place`."""

import json
import os
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vistax.arrays import read_archive, write_archive
from vistax.cli.main import main
from vistax.collection.survey import Selection
from vistax.errors import UserError
from vistax.settings.model import Settings
from vistax.studies.unsupervised import listing
from vistax.studies.unsupervised.agreement import agreement_by_level
from vistax.studies.unsupervised.fitted import Fitted, word_counts
from vistax.studies.unsupervised.listing import choose_parts, labels_by_path
from vistax.studies.unsupervised.model import Model, read_model, write_model
from vistax.studies.unsupervised.nodes import leaf_tree, node_table
from vistax.studies.unsupervised.words import detect, learn_centres
from vistax.workflow.plan.jobs.unlabelled import look_at

SETTINGS = {"max_side": 64, "step": 4, "patch": [16], "tax_detections": 100, "seed": 0, "words": 16}
LAYOUT = {"a.jpg": "", "b.png": "", "cat/c.jpg": "cat", "cat/x/y/d.jpg": "cat"}
LAYOUT |= {"train/e.jpg": "train", "train/dog/f.jpg": "dog", "train/dog/z/g.jpg": "dog"}


@pytest.fixture
def folder(tmp_path):
    for name in [*LAYOUT, ".hidden/h.jpg", "__MACOSX/i.jpg", "notes.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


@pytest.mark.parametrize("ending", ["", "/", "//"])
def test_pictures_are_found_at_any_depth(folder, ending):
    found = labels_by_path(f"{folder}{ending}", Selection())
    assert {os.path.relpath(path, folder): label for path, label in found.items()} == LAYOUT


def test_a_table_of_paths_needs_no_labels(folder):
    (table := folder / "list.csv").write_text("\n".join(["path", *LAYOUT]))
    assert labels_by_path(str(table), Selection()) == {str(folder / name): "" for name in LAYOUT}


def test_exclusions_and_limits(folder, monkeypatch):
    assert len(labels_by_path(str(folder), Selection(("cat",)))) == 5
    with pytest.raises(UserError, match="Did you mean 'cat'"):
        labels_by_path(str(folder), Selection(("cats",)))
    with pytest.raises(UserError, match=r"gives 3 images.*at least 5"):
        labels_by_path(str(folder), Selection(("cat", "dog")))
    monkeypatch.setattr(listing, "MAX_IMAGES", 6)
    with pytest.raises(UserError, match="the limit is 6"):
        labels_by_path(str(folder), Selection())


def test_a_replaced_file_changes_the_digest_though_it_is_older(folder):
    before = look_at(str(folder), Settings())
    assert look_at(str(folder), Settings()) == before
    (folder / "a.jpg").write_bytes(b"other")
    os.utime(folder / "a.jpg", (1e9, 1e9))
    assert look_at(str(folder), Settings()).digest != before.digest


@given(st.sets(st.text("0123456789abcdef", min_size=4), min_size=5), st.integers(4, 20))
def test_parts_depend_on_neither_order_nor_copies(digests, most):
    parts = choose_parts(sorted(digests), most, 0)
    assert parts == choose_parts(sorted(digests, reverse=True) * 2, most, 0)
    tests, train = (list(parts.values()).count(part) for part in ("test", "train"))
    assert tests == np.ceil(len(digests) / 10)
    assert train == min(most, len(digests) - tests)


def test_nodes_show_their_most_typical_images():
    placed = [("a", "1/2", 0.5), ("b", "1/2", 0.9), ("c", "1/10", 1), ("d", "2/1", 0.1)]
    rows = node_table({"path": p, "node": f"root/{n}", "similarity": s} for p, n, s in placed)
    shown = {}
    for row in rows:
        key = row["node"], row["images"]
        shown[key] = shown.get(key, "") + row["example"]
    assert list(shown.items()) == [
        (("root", 4), "bcda"),
        (("root/1", 3), "bca"),
        (("root/1/2", 2), "ba"),
        (("root/1/10", 1), "c"),
        (("root/2", 1), "d"),
        (("root/2/1", 1), "d"),
    ]
    tree = leaf_tree(rows)
    assert tree.names == ("root/1/2", "root/1/10", "root/2/1")
    assert tree.children[3:] == ((0, 1), (3, 2))


def test_agreement_is_measured_at_each_level():
    leaves = ["root/1/1", "root/1/1", "root/1/2", "root/1/2", "root/2/1", "root/2/1"]
    upper, lower = agreement_by_level(list("aabbcc"), leaves)
    assert (upper["level"], upper["groups"], upper["purity"]) == (2, 2, pytest.approx(4 / 6))
    assert (lower["groups"], lower["adjusted_rand"], lower["purity"]) == (3, 1, 1)


@pytest.fixture(scope="module")
def saved(small_images, tmp_path_factory):
    """A model with a leaf for each of two categories, and the categories' files."""
    folders = sorted(small_images.iterdir())
    files = [sorted(map(str, folder.iterdir())) for folder in (folders[0], folders[-1])]
    centres = learn_centres(files[0][:6] + files[1][:6], SETTINGS, np.random.default_rng(0))
    bags = [np.concatenate([detect(path, centres, SETTINGS) for path in f[:6]]) for f in files]
    counts = word_counts(bags, len(centres)) + 1
    log_words = np.log(counts / counts.sum(axis=1, keepdims=True))
    path = tmp_path_factory.mktemp("model") / "model.npz"
    fitted = Fitted(np.array([[1], [2]]), np.log([0.5, 0.5]), log_words)
    write_model(path, Model(fitted, centres, SETTINGS))
    return path, files


def test_place_folds_in_new_images_and_skips_bad_files(saved, tmp_path, capsys):
    model, files = saved
    shutil.copy(files[1][-1], tmp_path / "new.png")
    (tmp_path / "bad.jpg").write_text("no picture")
    assert main(["place", str(model), files[0][-1], str(tmp_path), "-j", "2"]) == 0
    out, errors = capsys.readouterr()
    assert [line.split("\t")[:2] for line in out.splitlines()] == [
        ["path", "node"],
        [files[0][-1], "root/1"],
        [str(tmp_path / "new.png"), "root/2"],
    ]
    assert "bad.jpg" in errors
    for wrong in ("bad.jpg", "missing"):
        assert main(["place", str(model), str(tmp_path / wrong)]) == 2
        assert not capsys.readouterr().out


def test_other_files_and_versions_are_refused(saved, tmp_path):
    model, files = saved
    arrays = read_archive(model)
    about = json.dumps(json.loads(arrays["about"].tobytes()) | {"version": 2})
    later = arrays | {"about": np.frombuffer(about.encode(), np.uint8)}
    write_archive(tmp_path / "later", later.items())
    write_archive(tmp_path / "other", [("centres", arrays["centres"])])
    (tmp_path / "cut").write_bytes(model.read_bytes()[:-100])
    faults = {"later": "version 2", "other": "damaged", "cut": "damaged", "missing": "Cannot read"}
    for name, message in (faults | {files[0][0]: "is not a taxonomy"}).items():
        with pytest.raises(UserError, match=message):
            read_model(tmp_path / name)
