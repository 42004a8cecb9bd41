import os
from pathlib import Path
from string import ascii_lowercase

import pytest

from vistax.collection.layouts.folders import doubts_about_level
from vistax.collection.layouts.listing import Entry, list_images
from vistax.collection.sharing import shard_of
from vistax.collection.survey import Selection, list_shard, survey
from vistax.errors import UserError

ALL = Selection((), None)
PETS = ["cat/1.jpg", "dog/1.jpg"]


def make(root, names, content=b"x"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return str(root)


def listed(source, root=None):
    return [
        (entry.path.removeprefix(f"{root or source}/"), entry.category, entry.role)
        for entry in list_images(str(source))
    ]


def refuse_to_list(monkeypatch, name):
    """Stands in for a folder without permissions, which would not stop the superuser."""
    scandir = os.scandir

    def guarded(path):
        if Path(path).name == name:
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)


def test_pictures_at_any_depth_are_found_and_junk_is_not(tmp_path):
    pictures = ["a,b;{c}'s\t/x.HEIC", "cat/2020/may/1.JPG", "cat/z.png"]
    junk = [".git/1.png", "__MACOSX/cat/1.jpg", "cat/@eaDir/z.png/t.jpg", "$RECYCLE.BIN/1.jpg"]
    junk += ["lost+found/1.jpg", "cat/._z.png", "cat/z.png~", "cat/z.png.bak", "cat/#z.png#"]
    junk += ["cat/Thumbs.db", "notes/read me.txt", "cat/z.png_original"]
    make(tmp_path, [*pictures, *junk, "cat/photo?id=7"], b"\x89PNG\r\n")
    make(tmp_path, ["cat/RENAME2"], b"#!/usr/bin/perl")
    assert [path for path, _, _ in listed(tmp_path)] == sorted([*pictures, "cat/photo?id=7"])


def test_paths_start_with_the_source_as_given(tmp_path, monkeypatch):
    make(tmp_path / "pets", PETS)
    monkeypatch.chdir(tmp_path)
    assert list_images("./pets/", "dog".__eq__) == [Entry("./pets/dog/1.jpg", "dog", "")]


def test_links_are_followed_but_loops_are_not(tmp_path):
    make(tmp_path, ["root/cat/1.jpg", "dogs/1.jpg", "more/2.jpg"])
    links = {"root/dog": "dogs", "root/cat/more": "more", "more/back": "root/cat"}
    links |= {"root/cat/up": "root", "root/cat/top": ".", "root/self": "root"}
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    paths = [path for path, _, _ in listed(tmp_path / "root")]
    assert paths == ["cat/1.jpg", "cat/more/2.jpg", "dog/1.jpg"]


def test_what_cannot_be_read_or_placed_is_still_listed(tmp_path, monkeypatch):
    make(tmp_path, [*PETS, "cat/closed/1.jpg", "stray.jpg"])
    (tmp_path / "cat/gone.jpg").symlink_to("nowhere")
    (tmp_path / "cat/loop").symlink_to("loop")
    refuse_to_list(monkeypatch, "closed")
    paths = [path for path, _, _ in listed(tmp_path)]
    assert paths == ["stray.jpg", "cat/1.jpg", "cat/closed", "cat/gone.jpg", "cat/loop", PETS[1]]
    assert survey(str(tmp_path), ALL, 2).selected.counts.keys() == {"cat", "dog"}


def test_a_whole_category_that_cannot_be_read_stops_the_run(tmp_path, monkeypatch):
    source = make(tmp_path, PETS)
    (tmp_path / "fox").symlink_to("unmounted")
    with pytest.raises(UserError, match="broken link to 'unmounted'"):
        list_images(source)
    assert len(survey(source, Selection(("fox",), None), 1).selected.counts) == 2
    refuse_to_list(monkeypatch, "cat")
    with pytest.raises(UserError, match="permissions"):
        list_images(source)


@pytest.mark.parametrize(("train", "test"), [("train", "test"), ("Training", "VALID")])
def test_a_given_split_is_honoured(tmp_path, train, test):
    make(tmp_path, [f"{part}/{name}" for part in (train, test) for name in PETS])
    assert set(listed(tmp_path)) == {
        (f"{part}/{category}/1.jpg", category, role)
        for part, role in ((train, "train"), (test, "test"))
        for category in ("cat", "dog")
    }


@pytest.mark.parametrize(
    ("tests", "used", "unused"), [(PETS, "test", "val"), (["1.jpg"], "val", "test")]
)
def test_of_three_parts_one_is_reported_as_unused(tmp_path, tests, used, unused):
    make(tmp_path, [f"{part}/{name}" for part in ("train", "val") for name in PETS])
    make(tmp_path / "test", tests)
    entries = listed(tmp_path)
    assert [path for path, _, role in entries if role == "test"] == [f"{used}/{p}" for p in PETS]
    assert entries[0] == (unused, "", "")


@pytest.mark.parametrize(
    "names",
    [
        ["train/1.jpg", "test/1.jpg", "car/1.jpg"],
        [f"{c}/{c}-patient{n}/1.jpg" for c in ("ill", "well") for n in range(30)],
        [f"{c}/{site}/1.jpg" for c in ("cat", "dog") for site in ascii_lowercase],
    ],
)
def test_unusual_categories_are_not_mistaken_for_another_layout(tmp_path, names):
    make(tmp_path, names)
    assert listed(tmp_path) == sorted((name, name.split("/")[0], "") for name in names)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([f"zip/pets/{name}" for name in PETS], "too high.*zip/pets'"),
        ([f"{c}/{c}{name}/1.jpg" for c in "xy" for name in ascii_lowercase], "too high"),
        ([f"{c}/{p}/{n}" for c in "xy" for p in ("train", "val") for n in PETS], "too high"),
        (["1.jpg", "2.jpg", "more/3.jpg", "labels.csv"], "too low.*labels.csv"),
        (["cat/1.jpg"], "only one category, 'cat'"),
        (["notes.txt"], "no images"),
        (["train/1.jpg", "test/1.jpg"], "parts of a split"),
        (["train/cat/1.jpg", "train/dog/1.jpg", "test/1.jpg"], "not sorted into category"),
    ],
)
def test_a_wrong_folder_gets_the_fix(tmp_path, names, message):
    with pytest.raises(UserError, match=message):
        list_images(make(tmp_path, names))


@pytest.mark.parametrize(
    ("pattern", "inner", "doubted"),
    [
        ("{}/{}/1.jpg", ["ant", "bee", "cat"], True),
        ("{}/images/{}/1.jpg", ["ant", "bee", "cat"], True),
        ("{}/{}/1.jpg", ["2021", "2022", "2023"], False),
        ("{}/{}/1.jpg", ["indoor", "outdoor"], False),
        ("{}/{}.jpg", ["ant", "bee", "cat"], False),
    ],
)
def test_a_folder_that_reads_well_at_two_levels_gets_a_note(tmp_path, pattern, inner, doubted):
    for path in (tmp_path / pattern.format(top, name) for top in "ab" for name in inner):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert {entry.category for entry in list_images(str(tmp_path))} == {"a", "b"}
    notes = doubts_about_level(str(tmp_path))
    assert [f"set images to '{tmp_path}/a" in note for note in notes] == [True] * doubted


def test_a_missing_folder_gets_a_suggestion(tmp_path):
    make(tmp_path / "photos", PETS)
    with pytest.raises(UserError, match=r"does not exist.*Did you mean 'photos'"):
        list_images(str(tmp_path / "fotos"))


def table_of(tmp_path, text):
    make(tmp_path, PETS)
    (tmp_path / "labels.csv").write_bytes(text.encode())
    return listed(tmp_path / "labels.csv", tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "path,label,split\ncat/1.jpg,007,train\ndog/1.jpg,NA,test\n",
        "\ufeffSet;File name;CLASS\r\n\r\nval;dog\\1.jpg ; NA\r\nTrain;.\\cat\\1.jpg;007\r\nEnd",
        "Images, labels\nid,image,category,phase\n1,cat/1.jpg,007,train\n2,dog/1.jpg,NA,test\n",
        "file,label,class_name,split\ncat/1.jpg,0,007,train\ndog/1.jpg,1,NA,test\n",
        "cat/1.jpg\t007\ttrain\ndog/1.jpg\tNA\ttest\n",
    ],
)
def test_label_tables_as_people_save_them(tmp_path, text):
    assert table_of(tmp_path, text) == [("cat/1.jpg", "007", "train"), ("dog/1.jpg", "NA", "test")]


def test_labels_that_look_alike_are_one_and_missing_files_stay(tmp_path):
    entries = table_of(tmp_path, "path,label\ncat/1.jpg,é a\nb.jpg,e\u0301\xa0a\nc.jpg,é a\n")
    assert entries == [(path, "é a", "") for path in ("b.jpg", "c.jpg", "cat/1.jpg")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path,label,split\n\ncat/1.jpg,a,trian\n", "line 3.*'trian'.*Did you mean 'train'"),
        ("path,label,split\ncat/1.jpg,a,train\ndog/1.jpg,b,\n", "line 3: the split is empty"),
        ("path,label,split\ncat/1.jpg,a,train\n", "both train and test"),
        ("path,label\ncat/1.jpg,a\ndog/1.jpg,\n", "line 3: the label is empty"),
        ("path,label\ncat/1.jpg,cat, wild\n", "line 2.*more cells"),
        ("path,animal\ncat/1.jpg,a\n", "line 1.*'animal'"),
        ("path,label,class\ncat/1.jpg,a,x\ndog/1.jpg,b,x\n", "'label' or in 'class'"),
        ("path,label\n1.jpg,a\n", "None of the files"),
    ],
)
def test_a_faulty_table_names_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        table_of(tmp_path, text)


def test_shards_share_out_the_kept_categories(tmp_path):
    names = [f"{category}/{n}.jpg" for category in "abcdef" for n in range(2)]
    source = make(tmp_path, [*names, "257.clutter/1.jpg", "g/1.jpg"], b"abc")
    selection = Selection(("g",), None)
    found = survey(source, selection, 3)
    shards = [list_shard(source, selection, shard, 3) for shard in range(3)]
    assert sorted(e.path for shard in shards for e in shard) == [f"{source}/{n}" for n in names]
    assert found.shard_sizes == [len(shard) for shard in shards]
    assert found.shard_bytes == [3 * len(shard) for shard in shards]
    assert found.selected.counts == {category: {"": 2} for category in "abcdef"}


@pytest.mark.parametrize("change", [Path.unlink, lambda path: os.utime(path, (0, 0))])
def test_a_changed_file_changes_the_digest_of_its_shard_alone(tmp_path, change):
    source = make(tmp_path, [f"{category}/{n}.jpg" for category in "abcdef" for n in range(2)])
    before = survey(source, ALL, 4).digests
    change(tmp_path / "c/1.jpg")
    after = survey(source, ALL, 4).digests
    assert [n for n in range(4) if before[n] != after[n]] == [shard_of("c", 4)]


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        (Selection(("dogs",), None), "exclude: 'dogs'.*Did you mean 'dog'"),
        (Selection((), "Cat"), "clutter: 'Cat'.*Did you mean 'cat'"),
        (Selection(("dog",), None), "only one category"),
    ],
)
def test_a_wrong_selection_is_refused(tmp_path, selection, message):
    with pytest.raises(UserError, match=message):
        survey(make(tmp_path, PETS), selection, 2)
