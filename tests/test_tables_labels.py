"""Label files as data sets and labelling tools leave them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from vistax.collection.layouts.label_column import LabelColumn
from vistax.collection.layouts.listing import list_images
from vistax.errors import UserError

ROWS = [("1", "cat"), ("2", "great dane"), ("3", "cat"), ("4", "set")]
EXPECTED = [(f"train/{stem}.jpg", label, "") for stem, label in ROWS]
ONE_HOT = """filename, cat, great dane, set
1.jpg, 1, 0, 0
2.jpg, 0, 1, 0
3.jpg, 1, 0, 0
4.jpg, 0, 0, 1
"""


def lines(form, header=""):
    return header + "".join(form.format(*row) + "\n" for row in ROWS)


def records(*folders):
    rows = (
        {"file_name": f"{f}{stem}.jpg", "label": label} for f in folders for stem, label in ROWS
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def listed(tmp_path, monkeypatch):
    """Write the files beside train/ and test/, which use the same ids, and list the source."""
    monkeypatch.chdir(tmp_path)

    def listed(source, files=(), **column):
        pictures = {f"{part}/{stem}.jpg": "" for part in ("train", "test") for stem, _ in ROWS}
        for name, text in (pictures | dict(files)).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        entries = sorted(list_images(source, column=LabelColumn(**column)))
        return [(e.path.removeprefix("./"), *e[1 : 4 if "group" in column else 3]) for e in entries]

    return listed


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("train/_classes.csv", ONE_HOT),
        (
            "truth.csv",
            ONE_HOT.replace(".jpg", "").replace(", 1", ",1.0").replace("filename", "image"),
        ),
        ("train.csv", lines("{}.jpg,{}", "image_id,label\n")),
        ("labels.csv", lines("{},{}", "id,breed\n")),
        ("labels.csv", lines("9,{}.jpg,{}", "id,scan,label\n")),
        ("labels.csv", lines("train/{},{}")),
        ("list.txt", lines("train/{}.jpg {}")),
        ("list.txt", lines("train/{}.jpg   {}", "path label\n")),
        ("list.txt", lines("{} {}")),
        ("metadata.jsonl", records("train/")),
    ],
)
def test_every_label_file_gives_the_same_collection(listed, name, text):
    assert listed(name, {name: text}) == EXPECTED


def test_a_workbook_may_hold_ids_as_numbers(listed):
    pd.DataFrame([(int(n), label) for n, label in ROWS], columns=["Id", "Class"]).to_excel("l.xlsx")
    assert listed("l.xlsx") == EXPECTED


def test_a_list_may_have_blanks_in_names_and_commas_in_labels(listed):
    files = {"a b.jpg": "", "l.txt": "a b.jpg tench, Tinca\nc d.jpg ray, skate\n"}
    assert listed("l.txt", files) == [
        ("a b.jpg", "tench, Tinca", ""),
        ("c d.jpg", "ray, skate", ""),
    ]


def test_ids_are_looked_for_in_their_own_part_and_not_among_masks(listed):
    text = lines("{},{}", "id,label\n") + "5,cat\n"
    files = {"train.csv": text, "test/5.jpg": "", "train_masks/1.png": ""}
    assert listed("train.csv", files) == [("5", "cat", ""), *EXPECTED]
    text = "id,label,split\n1,a,train\n1,b,test\n"
    assert listed("l.csv", {"l.csv": text}) == [
        ("test/1.jpg", "b", "test"),
        ("train/1.jpg", "a", "train"),
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"train/_classes.csv": ONE_HOT, "test/_classes.csv": ONE_HOT},
        {"train/metadata.jsonl": records(""), "test/metadata.jsonl": records("")},
        {"metadata.jsonl": records("train/", "test/")},
    ],
)
def test_a_folder_is_read_through_its_label_files(listed, files):
    both = [(f"{part}/{n}.jpg", label, part) for part in ("test", "train") for n, label in ROWS]
    assert listed(".", files) == both


def test_a_part_without_labels_is_reported(listed):
    assert listed(".", {"train/_classes.csv": ONE_HOT}) == [("test", "", ""), *EXPECTED]
    assert listed("train") == EXPECTED
    unlabelled = {"train/_classes.csv": ONE_HOT.replace("set", "Unlabeled")}
    assert listed("train", unlabelled) == [*EXPECTED[:3], ("train/4.jpg", "", "")]


def test_category_folders_win_unless_a_column_is_named(listed):
    table = "file_name,label,patient\ncat/1.jpg,a,p1\ndog/1.jpg,b,\n"
    files = {"pets/cat/1.jpg": "", "pets/dog/1.jpg": "", "pets/metadata.csv": table}
    assert [row[1] for row in listed("pets", files)] == ["cat", "dog"]
    assert [row[1:] for row in listed("pets", group="Patient")] == [("a", "", "p1"), ("b", "", "")]


def test_a_missing_group_column_is_named(listed):
    with pytest.raises(UserError, match=r"group_column='patient' is none of.*mean 'patients'"):
        listed("l.csv", {"l.csv": lines("{},{},x", "id,label,patients\n")}, group="patient")
    with pytest.raises(UserError, match=r"group_column is for a table.*is a folder"):
        listed(".", group="patient")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("l.csv", ONE_HOT + "5.jpg, 1, 1, 0\n", "line 6: there are several labels, 'cat', 'great"),
        ("l.csv", ONE_HOT + "5.jpg, 0, 0, 0\n", "line 6: the label is empty"),
        ("l.csv", "id,label\n1,cat\n2,\n", "line 3: the label is empty"),
        ("l.jsonl", '{"image": "1.jpg", "labels": ["a", "b"]}', "line 1: there are several"),
        ("l.jsonl", '{"file_name": "1.jpg", "text": "a cat"}', "'text'.*set label_column"),
        ("l.csv", "id,label\n7,cat\n", "None of the files .* in any folder below"),
        ("l.txt", "train/1.jpg\ntrain/2.jpg\n", "no header names a column of paths and one of"),
    ],
)
def test_a_refusal_names_the_true_cause(listed, name, text, message):
    with pytest.raises(UserError, match=message):
        listed(name, {name: text})
