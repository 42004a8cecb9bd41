"""The table of corrections: how it is read, what it matches, and what the plan makes of it."""

import argparse
import shlex
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from workflows import planned, result, snakemake

from vistax.cli import train
from vistax.collection.correcting.corrections import (
    NO_CATEGORY,
    NO_IMAGE,
    OTHER_CONTENT,
    Corrections,
)
from vistax.collection.correcting.decisions import COLUMNS, Decision, read_decisions
from vistax.errors import UserError
from vistax.tables import format_row
from vistax.taxonomy.given import read_given, read_groups
from vistax.workflow.plan.plan import Plan
from vistax.workflow.run.correcting import read_screened

PETS = {"cat/1.jpg": "a", "cat/2.jpg": "b", "dog/1.jpg": "c", "dog/2.jpg": "d", "fox/1.jpg": "e"}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(*rows, path="corrections.tsv"):
    """Each row is its cells with commas between them: action, path, category, to, digest."""
    lines = [COLUMNS, *(row.split(",") for row in rows)]
    Path(path).write_text("".join(map(format_row, lines)), encoding="utf-8")
    return str(Path(path).absolute())


def apply(*rows, files=PETS, root="pets", excluded=()):
    """The category of each file that is left, and the causes of the rows that match nothing."""
    listed = [{"path": f"{root}/{p}", "category": p.split("/")[0], "reason": ""} for p in files]
    corrected = Corrections.read(table(*rows)).apply(
        listed, list(files.values()), root, lambda name: name not in excluded
    )
    pairs = zip(files, corrected.rows, strict=True)
    left = {path: row["category"] for path, row in pairs if not row["reason"]}
    return left, [cause for _, cause in corrected.unmatched]


def test_each_action():
    left, unmatched = apply(
        *("keep,cat/1.jpg", "relabel,cat/2.jpg,cat,fox,b", "drop,dog/1.jpg"),
        *("relabel,dog/2.jpg,,wolf", "merge,,fox,dog", "rename,,dog,canid", "apart,,cat,dog"),
    )
    wanted = {"cat/1.jpg": "cat", "cat/2.jpg": "canid", "dog/2.jpg": "wolf", "fox/1.jpg": "canid"}
    assert (left, unmatched) == (wanted, [])


@given(st.permutations(list(PETS)), st.sampled_from(["/moved/away", "../pets/", "."]))
def test_a_decision_follows_the_picture_whatever_its_file_is_now_called(paths, root):
    files = dict(zip(paths, PETS.values(), strict=True))
    left, unmatched = apply(
        "drop,cat/1.jpg,cat,,a", "relabel,dog/1.jpg,dog,wolf,c", files=files, root=root.rstrip("/")
    )
    wanted = {path: path[:3] for path in paths[1:]} | {paths[2]: "wolf"}
    assert (left, unmatched) == (wanted, [])


def test_rows_that_match_nothing_change_nothing():
    left, unmatched = apply("drop,cat/9.jpg,cat,,z", "drop,cat/1.jpg,cat,,y", "merge,,cow,cat")
    assert left == apply()[0] and unmatched == [NO_IMAGE, OTHER_CONTENT, NO_CATEGORY]


def test_identical_files_share_a_decision_unless_they_have_their_own():
    files = PETS | {"dog/copy.jpg": "a", "fox/copy.jpg": "a"}
    assert apply("drop,cat/1.jpg,cat,,a", files=files)[0].keys() == PETS.keys() - {"cat/1.jpg"}
    left, _ = apply("drop,cat/1.jpg,cat,,a", "keep,dog/copy.jpg", files=files)
    assert left.keys() - PETS.keys() == {"dog/copy.jpg"}
    left, _ = apply("keep,dog/copy.jpg,dog,,a", files=files)
    assert left["cat/1.jpg"] == left["fox/copy.jpg"] == "dog"


def test_exclude_knows_old_and_new_names():
    rows = "rename,,dog,hound", "relabel,cat/1.jpg,cat,fox,a", "relabel,fox/1.jpg,fox,cat,e"
    for name in ("dog", "hound"):
        assert apply(*rows, excluded=[name, "fox"])[0] == {"cat/2.jpg": "cat", "fox/1.jpg": "cat"}
    assert apply("keep,cow/1.jpg", "rename,,cow,ox", excluded=["cow"])[1] == []


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["merge,,cat,dog", "merge,,dog,fox", "rename,,fox,cat"], "lines 2, 3, 4: .* circle"),
        (["merge,,cat,dog", "rename,,cat,lynx"], "lines 2 and 3 disagree about the category 'cat'"),
        (["keep,cat/1.jpg,cat,,a", "drop,cat/1.jpg"], "lines 2 and 3 disagree about the image"),
        (["relabel,cat/1.jpg,,dog", "relabel,old.jpg,,fox,b", "drop,older.jpg,,,b"], "3 and 4"),
        (["relable,cat/1.jpg,,dog"], "line 2: .* Did you mean 'relabel'"),
        (["relabel,cat/1.jpg"], "line 2: relabel needs a category"),
        (["drop,,cat"], "set exclude"),
        (["keep,cat/1.jpg,cat,dog"], "write relabel"),
        (["rename,cat/1.jpg,cat,dog"], "for whole categories"),
    ],
)
def test_a_contradiction_or_a_slip_names_its_lines(rows, message):
    with pytest.raises(UserError, match=message):
        apply(*rows)


def test_a_spreadsheet_and_an_editor_change_nothing():
    files = {"007/a.jpg": "1e5", "=A1/b.jpg": "f", "cafe\u0301/c.jpg": "g", "cafe\u0301/d.jpg": "h"}
    book = openpyxl.Workbook()
    book.active.append(["Digest", "why", "To", "Action", "Category", "Path"])
    book.active.append(["sha256:f", "a note", 7, " Relabel", "'=A1", "'=A1\\b.jpg"])
    book.active.append([])
    book.active.append([None, None, "'=A1", "MERGE", "caf\xe9", None])
    book.active.append([None, None, None, "drop", None, "pets/cafe\u0301/d.jpg"])
    book.save("edited.xlsx")
    rows = [{"path": f"pets/{p}", "category": p.split("/")[0], "reason": ""} for p in files]
    corrected = Corrections.read("edited.xlsx").apply(rows, list(files.values()), "pets")
    assert [row["category"] for row in corrected.rows if not row["reason"]] == ["007", "007", "=A1"]
    assert corrected.unmatched == corrected.new_categories == []
    first = Decision("relabel", "=A1\\b.jpg", "=A1", "7", "sha256:f", 2, {"why": "a note"})
    assert read_decisions("edited.xlsx")[0] == first


def test_a_renaming_may_change_only_the_spelling():
    left, _ = apply("rename,,sea_horse,sea horse", files={"sea_horse/1.jpg": "a", "b/1.jpg": "b"})
    assert left["sea_horse/1.jpg"] == "sea horse"


def plan_for(*rows, files=PETS, **config):
    for path in files:
        Path("pets", path).parent.mkdir(parents=True, exist_ok=True)
        Path("pets", path).touch()
    return Plan({"images": "pets", "corrections": table(*rows)} | config, ".", True)


def test_the_plan_counts_the_corrected_collection():
    rows = "merge,,fox,dog", "rename,,dog,canid", "relabel,cat/1.jpg,cat,lynx,a", "drop,dog/1.jpg"
    source = plan_for(*rows).source
    assert (source.names, source.category_sizes) == (["canid", "cat", "lynx"], [2, 1, 1])
    assert source.files["corrections"] in source.user_files()
    source = plan_for(*rows, exclude=["cat"]).source
    assert (source.names, source.unread) == (["canid", "lynx"], [])
    assert plan_for(*rows, exclude=["canid"]).source.names == ["cat", "lynx"]
    with pytest.raises(UserError, match="fewer than two categories"):
        plan_for("merge,,fox,dog", "merge,,dog,cat")


def test_a_merge_makes_a_category_large_enough():
    files = [*PETS, "cat/3.jpg"]
    with pytest.raises(UserError, match="too few"):
        plan_for(files=files, ntrain=2)
    stale = "relabel,gone.jpg,cat,lynx,z"
    assert plan_for("merge,,fox,dog", stale, files=files, ntrain=2).source.names == ["cat", "dog"]


@pytest.mark.parametrize("name", ["tree.nwk", "groups.csv"])
def test_a_given_taxonomy_follows_a_renaming(name):
    Path("tree.nwk").write_text("(cat,(dog,fox)canids);")
    Path("groups.csv").write_text("category,group\ncat,felids\ndog,canids\nfox,canids\n")
    plan = plan_for("rename,,dog,hound", given_tree=name, reference_groups="groups.csv")
    tree = read_given(plan.settings.given_tree, ["cat", "fox", "hound"])
    assert sorted(tree.children[tree.labels.index("canids")]) == [1, 2]
    assert read_groups(plan.settings.reference_groups, tree.names)["hound"] == "canids"
    assert name in plan.user_files


def test_folders_give_a_taxonomy_with_the_corrected_categories():
    files = ["canids/dog/1.jpg", "canids/fox/1.jpg", "felids/cat/1.jpg", "felids/cat/2.jpg"]
    rows = "rename,,dog,hound", "relabel,felids/cat/2.jpg,,cow"
    plan = plan_for(*rows, files=files, category_level="deepest")
    tree = read_given(plan.settings.given_tree, ["cat", "cow", "fox", "hound"])
    assert sorted(tree.children[tree.labels.index("canids")]) == [2, 3]
    assert 1 in tree.children[tree.root]


def test_every_run_applies_the_table_beside_its_results_but_the_demo(small_images):
    names = sorted(folder.name for folder in small_images.iterdir())
    Path("corrections.tsv").write_text(f"action\tcategory\tto\nmerge\t{names[0]}\t{names[1]}\n")
    assert Plan({"images": str(small_images)}, ".", True).categories == len(names) - 1
    assert Plan({}, ".", True).settings.corrections is None


def test_train_warns_of_a_table_in_the_wrong_place(caplog):
    def arguments(line):
        parser = argparse.ArgumentParser()
        train.add_arguments(parser)
        return parser.parse_args(shlex.split(line))

    table()
    train.settings_for(Path("pets"), Path(), arguments("pets"))
    assert not caplog.text
    train.settings_for(Path("pets"), Path("work"), arguments("pets -d work"))
    assert "is not applied" in caplog.text


@pytest.mark.slow
def test_a_run_on_a_moved_collection_and_an_edit_that_computes_no_feature(small_images):
    shutil.copytree(small_images, "pets")
    settings = {"images": Path("pets").absolute(), "features": "colour_histogram", "ntrain": "all"}
    targets = "results/images.tsv", "results/descriptors/colour_histogram/shard0.npz"
    work = Path("work").absolute()
    snakemake(work, "results/screened/shard0.tsv", **settings)
    first, second, *_, last = result(work, "screened/shard0.tsv")
    Path(first["path"]).rename(Path(first["path"]).with_stem("renamed"))
    settings["images"] = Path("pets").rename("moved").absolute()
    rows = [
        f"{action},{'/'.join(Path(row['path']).parts[-2:])},{row['category']},{to},{row['digest']}"
        for action, row, to in [("relabel", first, "new"), ("drop", second, "")]
    ]
    settings["corrections"] = table(*rows, f"rename,,{last['category']},last", "drop,gone.png")
    before = Path("corrections.tsv").read_bytes()
    assert "were not applied: 1 of 4" in snakemake(work, *targets, **settings).stderr
    used = {"/".join(Path(r["path"]).parts[-2:]): r["category"] for r in result(work, "images.tsv")}
    assert used[f"{first['category']}/renamed{Path(first['path']).suffix}"] == "new"
    assert len(used) == 95 and list(used.values()).count("last") == 12
    assert [row["line"] for row in result(work, "unmatched_corrections.tsv")] == ["5"]
    assert Path("corrections.tsv").read_bytes() == before
    table(*rows)
    assert planned(work, *targets, **settings) == {"images": 1}


@pytest.mark.slow
def test_vectors_without_names_are_followed_through_a_reordering():
    vectors, labels = np.random.default_rng(0).normal(size=(12, 5)), np.repeat(["a", "b"], 6)
    np.savez("own.npz", vectors=vectors, labels=labels)
    work, own = Path("work").absolute(), Path("own.npz").absolute()
    settings = {"vectors": own, "features": "precomputed", "ntrain": "all"}
    snakemake(work, "results/screened/shard0.tsv", **settings)
    source = {"file": None, "root": None, "vectors": {"path": own}, "exclude": [], "clutter": None}
    digests = read_screened([work / "results/screened/shard0.tsv"], source).digests
    np.savez("own.npz", vectors=vectors[::-1], labels=labels[::-1])
    corrections = table(f"relabel,row0,a,b,{digests[0]}", f"drop,row1,a,,{digests[1]}")
    snakemake(work, "results/images.tsv", corrections=corrections, **settings)
    used = {row["path"]: row["category"] for row in result(work, "images.tsv")}
    assert used == {f"row{k}": "a" if 6 <= k < 10 else "b" for k in range(12) if k != 10}
