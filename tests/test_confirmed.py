"""New images that a person has confirmed go back into training, from where they lie."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from test_dinov2 import save_tiny_model
from test_labelling_session import clouds
from test_train import vistax
from workflows import result, snakemake

from vistax.cli.train import way_from
from vistax.collection.correcting.confirmations import Confirmations, as_decision
from vistax.collection.correcting.decisions import Decision, DecisionTable
from vistax.collection.dataset.labelled import Dataset
from vistax.collection.dataset.splits import Split
from vistax.collection.files import content_digest
from vistax.errors import UserError
from vistax.features.new_vectors import OUTPUTS, new_vectors
from vistax.features.own_vectors.confirmed_rows import read_rows, vector_digests
from vistax.features.transformer import ImageFeatures
from vistax.model.file import read_model
from vistax.settings.check import check_settings
from vistax.workflow.plan.source import find_source

MODEL = "results/model.vistax"


def label(path, category, source="week1", digest=""):
    return as_decision(str(path), category, True, "improve", source, digest)


def save_table(folder, *decisions):
    (folder / "corrections.tsv").write_text(DecisionTable(decisions).text())


def pictures(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(name.encode())


def source_in(folder, monkeypatch, **config):
    monkeypatch.chdir(folder)
    return find_source(check_settings(config), str(folder), True)


def test_an_image_has_its_last_label_under_the_final_name(tmp_path):
    rows = [
        label("week1/a.png", "cat", digest="1"),
        as_decision("./week1/a.png", "fox", False, "check", "week1", "1"),
        label(tmp_path / "week1/a.png", "dog", digest="1"),
        label("week1/a.png", "owl", digest="2"),
        label("row0", "cat", "one.npz"),
        Decision("rename", "", "dog", "hound", ""),
    ]
    save_table(tmp_path, *rows)
    found = Confirmations.among(
        DecisionTable.read(tmp_path / "corrections.tsv").decisions, str(tmp_path)
    )
    assert [each.to for each in found.of("week1/a.png", "week1", "1")] == ["fox", "hound"]
    assert [each.to for each in found.of("moved/b.png", "moved", "2")] == ["owl"]
    assert not found.of("week1/a.png", "week1", "3")
    assert found.of("row0", "one.npz") and not found.of("row0", "two.npz")
    assert [each.to for each in found.labels()] == ["hound", "owl", "cat"]


@pytest.mark.parametrize("row", ["label\t\t\tcat", "reject\ta.png\t\t", "label\ta.png\tcat\t"])
def test_a_row_that_lacks_its_path_or_its_category_is_refused(tmp_path, row):
    (tmp_path / "t.tsv").write_text(f"action\tpath\tcategory\tto\n{row}\n")
    with pytest.raises(UserError, match=r"line 2: .*fill"):
        DecisionTable.read(tmp_path / "t.tsv")


def test_the_plan_counts_what_is_there_and_names_what_is_not(tmp_path, monkeypatch):
    pictures(tmp_path, ["own/007/1.png", "own/b/1.png", *(f"week1/{k}.png" for k in range(6))])
    before = source_in(tmp_path, monkeypatch, images="own")
    save_table(
        tmp_path,
        label("week1/0.png", "7", digest=content_digest("week1/0.png")),  # a spreadsheet's 007
        label("week1/1.png", "new"),
        label("week1/2.png", "b", digest="0" * 32),
        label("week1/3.png", ""),
        as_decision("week1/4.png", "b", False, "check", "week1"),
        label("week1/5.png", "junk"),
        label("week0/s1/0.png", "lost", "week0"),
        Decision("rename", "", "new", "newer", ""),
    )
    source = source_in(tmp_path, monkeypatch, images="own", exclude=["junk"])
    assert (source.names, source.category_sizes) == (["007", "b", "newer"], [2, 1, 1])
    assert source.digests[:-1] == before.digests
    said = " ".join(source.reading)
    assert "New categories: 'newer'" in said
    assert "'week0' has gone" in said and "'week1' now has others" in said


def test_a_file_of_vectors_that_was_saved_over_gives_no_labels(tmp_path, monkeypatch):
    vectors, names = clouds(dict.fromkeys("ab", 5), 1)
    np.save(tmp_path / "new.npy", vectors)
    digests = vector_digests(vectors)
    save_table(tmp_path, *(label(f"row{k}", names[k], "new.npy", digests[k]) for k in range(10)))
    config = {"vectors": "corrections.tsv", "features": "precomputed"}
    assert source_in(tmp_path, monkeypatch, **config).category_sizes == [5, 5]
    np.save(tmp_path / "new.npy", vectors + 1)
    with pytest.raises(UserError, match=r"no category.*'new\.npy' now has others"):
        source_in(tmp_path, monkeypatch, **config)


def test_moved_pictures_are_found_by_their_place_and_their_digest(tmp_path, monkeypatch):
    names = ["now/s/0.png", "now/s/1.png", "now/s/2.png", "week0/0.png"]
    pictures(tmp_path, ["own/a/1.png", "own/b/1.png", *(f"data/{name}" for name in names)])
    digests = [content_digest(tmp_path / "data" / name) for name in names]
    save_table(
        tmp_path,
        label("/gone/week1/s/0.png", "c", "/gone/week1", digests[0]),
        label("/gone/week1/s/1.png", "overruled", "/gone/week1", digests[1]),
        label("/gone/week1/s/2.png", "other picture", "/gone/week1", digests[0]),
        label("/gone/week0/0.png", "d", "/gone/week0", digests[3]),
        label("data/now/s/1.png", "c", "data/now", digests[1]),
    )
    source = source_in(tmp_path, monkeypatch, images="own", new_images="data/now")
    assert (source.names, source.category_sizes) == (["a", "b", "c", "d"], [1, 1, 2, 1])
    assert source.reading[-1].startswith("Not learning from 1 of")


def test_a_moved_file_of_vectors_is_found(tmp_path, monkeypatch):
    vectors, names = clouds(dict.fromkeys("ab", 5), 1)
    np.save(tmp_path / "now.npy", vectors)
    rows = enumerate(zip(names, vector_digests(vectors), strict=True))
    save_table(tmp_path, *(label(f"row{k}", to, "/gone/new.npy", own) for k, (to, own) in rows))
    config = {"vectors": "corrections.tsv", "features": "precomputed", "new_images": "now.npy"}
    assert source_in(tmp_path, monkeypatch, **config).category_sizes == [5, 5]
    np.save(tmp_path / "now.npy", vectors + 1)
    with pytest.raises(UserError, match=r"'/gone/new\.npy' has gone"):
        source_in(tmp_path, monkeypatch, **config)


def test_new_images_keep_a_relative_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("deep/work").mkdir(parents=True)
    Path("link").symlink_to("deep/work")
    ways = [str(way_from(Path(folder), Path("week1"))) for folder in (".", "work", "link")]
    assert ways == ["week1", "../week1", "../../week1"]
    assert way_from(Path("work"), tmp_path / "week1") == tmp_path / "week1"


def test_the_new_images_or_a_collection_that_has_gone_stop_the_run_with_the_fix(tmp_path):
    pictures(tmp_path, ["week1/s1/0.png", "week1/s2/0.png"])
    (work := tmp_path / "work").mkdir()
    (work / "vistax-settings.yaml").write_text("images: /gone\nnew_images: ../week1\n")
    done = vistax("train", str(tmp_path / "week1"), "-d", str(work))
    assert done.returncode == 2 and "--forget new_images" in done.stderr
    done = vistax("train", "-d", str(work))
    assert done.returncode == 2 and "remembers" in done.stderr and "NEW_PLACE" in done.stderr
    assert not (work / "logs").exists()


@pytest.mark.slow
def test_confirmed_images_are_read_again_for_another_collection(tmp_path, small_images):
    for name in ("one", "two"):
        shutil.copytree(small_images, tmp_path / name)
    shutil.copy(next(small_images.glob("*/*")), tmp_path / "new.png")
    save_table(tmp_path, label("new.png", "new", "."))
    for name in ("one", "two"):
        snakemake(tmp_path, "results/images.tsv", images=name, features="spm", ntrain="all")
    assert (tmp_path / "outdated/1/screened/shard1.tsv").exists()
    assert [row["path"] for row in result(tmp_path, "screened/shard1.tsv")] == ["new.png"]


def test_rows_of_several_files_come_in_the_order_that_is_asked_for(tmp_path):
    files = [str(tmp_path / f"{k}.npy") for k in range(3)]
    for k, file in enumerate(files):
        np.save(file, 10 * k + np.arange(10)[:, None])
    wanted = np.random.default_rng(0).permutation(30)[:20]
    assert read_rows([(files[k // 10], k % 10) for k in wanted]).ravel().tolist() == list(wanted)


def test_confirmed_images_are_never_tested_on_and_leave_the_mix_alone():
    kinds = [("a", "")] * 10 + [("b", "")] * 5 + [("b", "confirmed"), ("c", "confirmed")] * 40
    rows = [{"path": f"{k}", "category": c, "role": role} for k, (c, role) in enumerate(kinds)]
    test = Split("all", 0, 0).test(rows, None)
    assert Counter((row["category"], row["role"]) for row in test) == {("a", ""): 2, ("b", ""): 1}
    assert Dataset.of(rows).with_role("fitted").fair_sizes.tolist() == [10, 5, 1]
    assert Dataset.of(rows[15:]).fair_sizes.tolist() == [40, 40]


@pytest.mark.slow
def test_a_model_of_vectors_learns_from_two_weeks_whose_rows_have_the_same_names(tmp_path):
    vectors, names = clouds({"a": 40, "b": 20}, 1)
    np.savez(tmp_path / "own.npz", vectors=vectors, labels=names)
    rows = [Decision("drop", "row0", "", "", "")]
    for week, sizes in {"one.npy": {"b": 60}, "two.npy": {"c": 15, "d": 15}}.items():
        new, truth = clouds(sizes, len(rows) + 1)
        np.save(tmp_path / week, new)
        rows += [label(f"row{k}", name, week) for k, name in enumerate(truth)]
    save_table(tmp_path, *rows, Decision("merge", "", "d", "c", ""))
    config = {"vectors": "own.npz", "features": "precomputed", "ntrain": "all"}
    snakemake(tmp_path, MODEL, "results/model_accuracy.tsv", **config)
    saved, own = read_model(tmp_path / MODEL), Counter(names[1:])
    assert (saved.taxonomy.names, saved.settings["images"]) == (("a", "b", "c"), 149)
    assert saved.category_sizes.tolist() == [own["a"], own["b"], 1]
    assert result(tmp_path, "model_accuracy.tsv")[0]["tested_images"] == "59"
    assert not result(tmp_path, "unmatched_corrections.tsv")


@pytest.mark.slow
def test_confirmed_pictures_alone_train_and_do_not_go_through_the_network_again(
    tmp_path, small_images
):
    paths = []
    for number, picture in enumerate(sorted(small_images.glob("*/*"))):
        paths.append(tmp_path / f"week{number % 2}" / picture.parent.name / picture.name)
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(picture, paths[-1])
    rows = [label(p, p.parent.name, p.parent.parent.name, content_digest(p)) for p in paths]
    save_table(tmp_path, *rows, label("week9/a.png", "lost", "week9"))
    tiny, seen = str(save_tiny_model(tmp_path / "tiny")), list(map(str, paths[1:]))
    fitted = ImageFeatures(tiny).fit(seen[:2])
    way = fitted.features_, fitted.settings_, fitted.vocabulary_
    list(new_vectors(*way, seen, tmp_path / OUTPUTS))
    # What is kept is marked, so that the training vectors show where they came from.
    (file,) = (tmp_path / OUTPUTS).rglob("*.npz")
    kept = dict(np.load(file))
    kept["outputs"][:, 0] = 0
    np.savez(file, **kept)

    done = vistax("train", "-d", str(tmp_path), "-j", "1", "--features", tiny)
    assert done.returncode == 0, done.stderr
    assert "'week9' has gone" in done.stderr and "no fair sample" in done.stdout
    assert "'week9' has gone" in done.stdout
    (vectors,) = (tmp_path / "results/runs").glob("*/splitnone/*/vectors/train.npy")
    trained = [row["path"] for row in result(tmp_path, "splits/splitnone/trainall.tsv")]
    assert sorted(trained) == sorted(map(str, paths))
    assert (np.load(vectors)[:, 0] == 0).tolist() == [path in seen for path in trained]


def test_a_label_follows_what_the_review_has_decided_about_its_picture():
    rows = [as_decision(f"new/{k}.png", "cat", True, "check", "new", f"a{k}") for k in range(3)]
    rows.append(Decision("relabel", "/work/new/0.png", "cat", "fox", "sha256:a0"))
    rows.append(Decision("drop", "/work/new/1.png", "cat", "", "sha256:a1"))
    rows.append(Decision("rename", "", "fox", "red fox", ""))
    assert [row.to for row in Confirmations.among(rows).labels()] == ["red fox", "", "cat"]
