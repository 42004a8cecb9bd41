"""The user's own vectors."""

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC
from workflows import planned, result, snakemake

from vistax.arrays import read_archive
from vistax.collection.entry import Entry
from vistax.errors import UserError
from vistax.features.extract import extract_file
from vistax.features.own_vectors import precomputed
from vistax.features.own_vectors.vector_labels import entries, open_labelled
from vistax.workflow.plan.plan import Plan

LABELS = np.repeat(["ant", "bee, worker", "cat"], 12)
VECTORS = np.random.default_rng(0).normal(size=(36, 5)) + 2 * np.repeat(np.eye(3, 5), 12, axis=0)


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


@pytest.fixture
def plan_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def plan(config=(), **arrays):
        np.savez("v.npz", **arrays)
        return Plan({"features": "precomputed", "vectors": "v.npz", **dict(config)}, ".", True)

    return plan


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"vectors": changed(VECTORS, (17, 2), np.nan)}, r"row 17 \(counting from 0\) has a NaN"),
        ({"vectors": changed(VECTORS, (35, 0), np.inf)}, "row 35 .* infinite"),
        ({"labels": LABELS[1:]}, "36 vectors, but there are 35 labels"),
        ({"vectors": VECTORS.T}, "5 vectors, but there are 36 labels"),
        ({"labels": LABELS.astype(object)}, "dtype=str"),
        ({"labels": changed(LABELS, 4, "")}, "row 4 .* no label"),
        ({"labels": np.eye(36) / 2}, "one value for each row"),
        ({"labels": np.zeros(36)}, "only one category"),
        ({"names": np.arange(36) % 30}, "rows 0 and 30"),
        ({"vectors": VECTORS[:, 0]}, "a matrix of numbers"),
        ({"split": np.repeat(["train", "tset"], 18)}, "Did you mean 'test'"),
    ],
)
def test_a_faulty_file_is_refused_before_any_job(plan_of, arrays, message):
    with pytest.raises(UserError, match=message):
        plan_of(**{"vectors": VECTORS, "labels": LABELS} | arrays)


@pytest.mark.parametrize("content", [b"", b"1,2\n3,4\n", b"PK\x03\x04cut off", b"\x93NUMPY\x01"])
def test_a_file_of_another_kind_is_refused(tmp_path, content):
    (tmp_path / "v.npy").write_bytes(content)
    with pytest.raises(UserError, match="no NumPy file"):
        open_labelled(str(tmp_path / "v.npy"), None)


def test_histograms_are_told_from_embeddings(plan_of):
    shares = VECTORS**2 / (VECTORS**2).sum(axis=1, keepdims=True)
    for vectors, match in ((shares, "intersection"), (VECTORS**2, "linear")):
        source = plan_of(X=vectors, y=LABELS).source
        assert source.vector_file["parts"] == [[match, None]]
        assert (source.has_images, source.category_sizes) == (False, [12, 12, 12])
    with pytest.raises(UserError, match=r"row 0 .* negative"):
        plan_of({"match": "intersection"}, X=VECTORS, y=LABELS)


def test_labels_come_in_any_of_three_forms(tmp_path):
    np.save(tmp_path / "v.npy", VECTORS)
    np.save(tmp_path / "l.npy", LABELS)
    (tmp_path / "l.txt").write_text("\n".join(LABELS) + "\n")
    rows = "".join(f'row{k},"{label}"\n' for k, label in enumerate(LABELS))
    (tmp_path / "l.csv").write_text("File name,Label\n" + rows)
    for name in ("l.npy", "l.txt", "l.csv"):
        found = entries(open_labelled(str(tmp_path / "v.npy"), str(tmp_path / name)), 36)
        assert found == [Entry(f"row{k}", label, "") for k, label in enumerate(LABELS)]


@pytest.mark.parametrize("labels", [LABELS, np.arange(36) // 12, 2 - np.arange(36) // 12])
@pytest.mark.parametrize("name", [None, "animal", "label"])
@pytest.mark.parametrize("form", [{}, {"index": False}, {"index": False, "header": False}])
def test_a_series_is_read_however_pandas_wrote_it(tmp_path, labels, name, form):
    np.save(tmp_path / "v.npy", VECTORS)
    pd.Series(labels, name=name).to_csv(tmp_path / "l.csv", **form)
    file = open_labelled(str(tmp_path / "v.npy"), str(tmp_path / "l.csv"))
    assert file.columns == {"labels": list(map(str, labels))}


@pytest.mark.parametrize("shape", [(36, 1, 1, 5), (36, 5, 1, 1), (36, 1, 5)])
def test_pooled_embeddings_and_one_hot_labels_are_read(tmp_path, shape):
    np.savez(tmp_path / "v.npz", x=VECTORS.reshape(shape), y=np.eye(3)[np.arange(36) // 12])
    file = open_labelled(str(tmp_path / "v.npz"), None)
    np.testing.assert_array_equal(file.vectors(), VECTORS)
    assert file.columns["labels"] == list("0" * 12 + "1" * 12 + "2" * 12)
    pd.get_dummies(LABELS).to_csv(tmp_path / "l.csv")
    file = open_labelled(str(tmp_path / "v.npz"), str(tmp_path / "l.csv"))
    assert file.columns["labels"] == list(LABELS)


NAMES = [f"pics/{k % 3}/{k}.jpg" for k in range(36)]
SHUFFLED = np.random.default_rng(1).permutation(36)


def labels_read(folder, names, file="l.csv"):
    np.savez(folder / "v.npz", vectors=VECTORS, names=names)
    found = entries(open_labelled(str(folder / "v.npz"), str(folder / file)), 36)
    assert [row.path for row in found] == list(map(str, names))
    return found


@pytest.mark.parametrize("heading", ["name", "path", "specimen", None])
@pytest.mark.parametrize(
    "spelt",
    [
        str,
        lambda n: f"/data/{n}",
        lambda n: n.replace("/", "\\"),
        lambda n: n[7:],
        lambda n: n[7:-4],
    ],
)
def test_labels_are_joined_to_named_vectors_by_name(tmp_path, heading, spelt):
    parts = np.tile(["train", "test"], 18)
    index = pd.Index(list(map(spelt, NAMES)), name=heading)
    table = pd.DataFrame({"label": LABELS, "split": parts}, index).iloc[SHUFFLED]
    table.loc["no vector"] = "dog", "train"
    table.to_csv(tmp_path / "l.csv")
    found = labels_read(tmp_path, NAMES)
    assert [row.category for row in found] == list(LABELS)
    assert [row.role == "test" for row in found] == list(parts == "test")


def test_a_series_and_an_archive_of_labels_are_joined_by_name_too(tmp_path):
    pd.Series(LABELS, NAMES).iloc[SHUFFLED].to_csv(tmp_path / "l.csv")
    np.savez(tmp_path / "l.npz", labels=LABELS[SHUFFLED], names=np.array(NAMES)[SHUFFLED])
    pd.Series(LABELS).to_csv(tmp_path / "unnamed.csv")
    for file in ("l.csv", "l.npz", "unnamed.csv"):
        assert [row.category for row in labels_read(tmp_path, NAMES, file)] == list(LABELS)


@pytest.mark.parametrize(
    ("listed", "names", "message"),
    [
        (["other", *NAMES[1:]], NAMES, r"no row for 1 of the 36 .* 'pics/0/0\.jpg'"),
        ([f"test/{k}.jpg" for k in range(36)], [f"train/{k}.jpg" for k in range(36)], "no row"),
        ([f"{k}.jpg" for k in range(36)], [f"{k % 2}/{k // 2}.jpg" for k in range(36)], "no row"),
        ([*NAMES, NAMES[0]], NAMES, "several rows for the vector"),
        (None, SHUFFLED, "row numbers or the vectors' names"),
    ],
)
def test_names_that_do_not_pair_off_are_refused(tmp_path, listed, names, message):
    labels = [*LABELS, "cat"][: len(listed or LABELS)]
    index = listed and pd.Index(listed, name="name")
    pd.Series(labels, index, name="label").to_csv(tmp_path / "l.csv")
    with pytest.raises(UserError, match=message):
        labels_read(tmp_path, names)


def test_a_missing_value_does_not_become_a_category(tmp_path):
    labels = pd.Series([None, *LABELS[1:]], pd.Index(NAMES, name="name"), name="label")
    labels.to_csv(tmp_path / "l.csv", na_rep="NA")
    first, *others = labels_read(tmp_path, NAMES)
    assert not first.category and "'NA'" in first.reason
    assert [row.category for row in others] == list(LABELS[1:])


def test_the_advice_on_python_objects_works(plan_of):
    frame = pd.DataFrame({"labels": LABELS, "vectors": list(VECTORS)})
    with pytest.raises(
        UserError, match=r"list\(labels\), dtype=str.*list\(vectors\), dtype='float32"
    ):
        plan_of(**frame)
    labels, vectors = (
        np.array(list(frame.labels), dtype=str),
        np.array(list(frame.vectors), dtype="float32"),
    )
    assert plan_of(labels=labels, vectors=vectors).source.category_sizes == [12, 12, 12]


def test_a_pytorch_file_is_called_one(tmp_path):
    with pytest.raises(UserError, match="is a PyTorch file"):
        open_labelled(str(tmp_path / "v.pt"), None)


def test_groups_come_from_an_array_or_a_column(tmp_path):
    groups, path = [f"p{k // 3}" for k in range(36)], str(tmp_path / "v.npz")
    np.savez(path, vectors=VECTORS, labels=LABELS, patient=groups)
    pd.DataFrame({"label": LABELS, "burst": groups}).to_csv(tmp_path / "l.csv")
    for table, column in ((None, "patient"), (str(tmp_path / "l.csv"), "burst")):
        assert [row.group for row in entries(open_labelled(path, table, column), 36)] == groups
    with pytest.raises(UserError, match="group_column='burst' is no array"):
        open_labelled(path, None, "burst")


def test_rows_are_found_by_their_images_paths():
    names, paths = ["b/1.jpg", "/pics/a/1.jpg"], ["/pics/a/1.jpg", "/pics/b/1.jpg"]
    assert precomputed.find_rows("v.npz", names, paths, "/pics") == [1, 0]
    with pytest.raises(UserError, match=r"no row named after the image '/pics/a/1\.jpg'"):
        precomputed.find_rows("v.npz", ["1.jpg"], paths, "/pics")


@pytest.mark.parametrize("normalise", [True, False])
def test_new_vectors_are_scaled_as_the_training_rows_were(tmp_path, normalise):
    settings = {
        "vector_file": {"parts": [("linear", None)], "centre": True},
        "normalise": "rows" if normalise else "whole",
    }
    vocabulary = precomputed.learn(lambda row: [VECTORS[row]], np.zeros(20), settings, None)
    np.save(tmp_path / "new.npy", VECTORS[20:])
    names, found = extract_file(vocabulary, tmp_path / "new.npy")
    moved = VECTORS if normalise else VECTORS - VECTORS[:20].mean(axis=0)
    squares = (moved**2).sum(axis=1, keepdims=True)
    expected = moved[20:] / np.sqrt(squares[20:] if normalise else squares[:20].mean())
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    assert names[:2] == ["row0", "row1"]
    np.save(tmp_path / "new.npy", VECTORS[:, :4])
    with pytest.raises(UserError, match=r"4 numbers each, .* trained on 5"):
        extract_file(vocabulary, tmp_path / "new.npy")


@pytest.mark.slow
def test_a_run_needs_no_images_and_answers_as_scikit_learn_does(tmp_path):
    np.savez(tmp_path / "v.npz", vectors=VECTORS, labels=LABELS)
    config = {"features": "precomputed", "vectors": "v.npz", "classifier": "svm", "normalise": True}
    snakemake(tmp_path, "results/feature_comparison.png", **config)
    assert not planned(tmp_path, "results/feature_comparison.png", **config)
    run = "runs/precomputed/split0/ntrain6"
    answers = result(tmp_path, f"{run}/svm/flat_predictions.tsv")
    train = [int(row["path"][3:]) for row in result(tmp_path, "splits/split0/train6.tsv")]
    test = [int(row["path"][3:]) for row in answers]
    unit, names = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True), np.unique(LABELS)
    svms = [SVC(C=10, kernel="linear").fit(unit[train], LABELS[train] == name) for name in names]
    expected = names[np.argmax([svm.decision_function(unit[test]) for svm in svms], axis=0)]
    assert [row["predicted"] for row in answers] == list(expected)
    vocabulary = read_archive(tmp_path / "results" / run / "vocabulary.npz")
    scored = np.load(tmp_path / "results" / run / "vectors/test.npy")
    np.testing.assert_array_equal(extract_file(vocabulary, tmp_path / "v.npz")[1][test], scored)
