"""Exports from the field, tables among folders, and cells that are not one label."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from vistax.collection.layouts.folders import doubts_about_level, folder_lineages
from vistax.collection.layouts.label_column import USUAL_COLUMN, LabelColumn
from vistax.collection.layouts.listing import list_images, read_collection
from vistax.collection.survey import Selection
from vistax.errors import UserError
from vistax.studies.unsupervised.listing import labels_by_path

NAMES = ["cat", "dog", "fox"] * 2
FILES = [f"{n}.jpg" for n in range(6)]
TRUTH = dict(zip(FILES, NAMES, strict=True))
UNLABELLED, SKIPPED = "<without a label>", "<skipped>"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def table(path, header, *columns, encoding="utf-8", **dialect):
    touch(path)
    with Path(path).open("w", newline="", encoding=encoding) as file:
        rows = list(zip(*columns, strict=True))
        csv.writer(file, **dialect).writerows([header.split(","), *rows] if header else rows)
    return path


def read(source, field="category", level="top", **column):
    """By file name: its category, or another field."""
    found = {}
    for entry in sorted(list_images(source, column=LabelColumn(**column), level=level)):
        none = UNLABELLED if entry.is_unlabelled else SKIPPED
        found[Path(entry.path).name] = getattr(entry, field) or none * (field == "category")
    return found


def refusal(source, **column):
    with pytest.raises(UserError) as stop:
        read(source, **column)
    return str(stop.value)


def advised_column(message):
    return re.search(r"label_column=(\w+)", message)[1]


# No label, and several


@pytest.mark.parametrize(
    "cell", ["NA", "nan", "NaN", "#N/A", "N/A", "<NA>", "NULL", "#REF!", "[]", "no_label", "\\N"]
)
@pytest.mark.parametrize("saved", [{}, {"delimiter": ";", "encoding": "utf-8-sig"}])
def test_a_missing_value_is_no_category(cell, saved):
    touch(*FILES)
    parts = ["train"] * 3 + ["test"] * 2 + ["NA"]
    source = table("l.csv", "path,label,split", FILES, [*NAMES[:5], cell], parts, **saved)
    assert read(source) == TRUTH | {"5.jpg": UNLABELLED}


@pytest.mark.parametrize(
    "labels",
    [
        ["NA", "EU", "SA"],
        ["Na", "K", "Ca"],
        ["na", "ni", "nu"],
        ["none", "scratch", "dent"],
        ["no_label", "torn_label", "good"],
        ["[unsure]", "tench, Tinca tinca", "tench"],
        ["1,2", "1", "2"],
        ["[0, 5]", "(5, 10]", "(10, 15]"],
    ],
)
def test_names_that_only_resemble_a_missing_value_or_a_list_are_kept(labels):
    touch(*FILES)
    assert list(read(table("l.csv", "path,label", FILES, labels * 2)).values()) == labels * 2


@pytest.mark.parametrize("folder", ["no_label", "_unlabeled", "Unlabelled", "not labeled"])
@pytest.mark.parametrize("level", ["top", "deepest"])
def test_a_folder_of_unlabelled_images_is_no_category(folder, level):
    touch(*(f"c/{name}/{file}" for file, name in TRUTH.items()), f"c/{folder}/day1/x.jpg")
    assert read("c", level=level) == TRUTH | {"x.jpg": UNLABELLED}
    assert set(folder_lineages("c")) == set(NAMES)
    assert labels_by_path("c", Selection())[f"c/{folder}/day1/x.jpg"] == ""


def test_bottles_with_no_label_are_a_category():
    touch("c/no_label/0.jpg", "c/label/1.jpg")
    assert read("c") == {"0.jpg": "no_label", "1.jpg": "label"}


LISTS = ['["{}"]', "['{}']", "[{}]", 'c("{}")', "('{}',)", '{{"choices": ["{}"]}}', "{{{}}}"]


@pytest.mark.parametrize("form", LISTS)
def test_a_list_of_one_is_its_label(form):
    touch(*FILES)
    assert read(table("l.csv", "path,label", FILES, map(form.format, NAMES))) == TRUTH


@pytest.mark.parametrize(
    "cell",
    ['["cat", "dog"]', "['cat' 'dog']", 'c("cat", "dog")', "cat|dog", "cat; dog", "cat, dog"],
)
def test_a_list_of_two_stops_the_run(cell):
    touch(*FILES)
    source = table("l.csv", "path,label", FILES, [*NAMES[:5], cell])
    assert "line 7: there are several labels, 'cat', 'dog'" in refusal(source)


def test_two_rows_for_one_image_must_agree():
    touch(*FILES)
    source = table("l.csv", "path,label", [*FILES, "./0.jpg"], [*NAMES, "dog"])
    assert re.search("line 8: .*'dog' here, and 'cat' on line 2", refusal(source))
    for same in ("cat", "NA"):
        assert read(table("l.csv", "path,label", [*FILES, "0.jpg"], [*NAMES, same])) == TRUTH


def test_predictions_are_labels_only_when_the_user_says_so():
    touch(*FILES)
    header = "path,category,score,probability,familiarity,answer,kind"
    others = [[0.5] * 6] * 3 + [NAMES, ["category"] * 6]
    source = table("a.tsv", header, FILES, NAMES, *others, delimiter="\t")
    assert "output of vistax predict" in (message := refusal(source))
    assert read(source, heading=advised_column(message)) == TRUTH
    assert read(table("b.csv", f"{header},label", FILES, ["cat"] * 6, *others, NAMES)) == TRUTH


# Columns

ROLES = dict(zip(FILES, ["train"] * 4 + ["test"] * 2, strict=True))


@pytest.mark.parametrize(
    ("heading", "train", "test"),
    [
        ("is_valid", False, True),
        ("isTest", 0, 1),
        ("is_training_image", 1, 0),
        ("Holdout?", "", "x"),
        ("validation", "no", "Yes"),
        ("is_val", "FALSCH", "WAHR"),
    ],
)
def test_a_flag_gives_the_split(heading, train, test):
    touch(*FILES)
    source = table("l.csv", f"path,label,{heading}", FILES, NAMES, [train] * 4 + [test] * 2)
    assert (read(source), read(source, "role")) == (TRUTH, ROLES)


def test_a_flag_beside_one_hot_columns_and_a_category_named_train():
    touch(*FILES)
    hot = [[int(name == own) for name in NAMES] for own in NAMES[:3]]
    source = table("l.csv", "path,cat,dog,fox,is_valid", FILES, *hot, [0] * 4 + [1] * 2)
    assert (read(source), read(source, "role")) == (TRUTH, ROLES)
    source = table("l.csv", "path,car,bus,train", FILES, *hot)
    assert list(read(source).values()) == ["car", "bus", "train"] * 2
    assert not any(read(source, "role").values())


def test_a_flag_that_may_mean_usable_stops_the_run():
    touch(*FILES)
    flags = [1] * 5 + [0]
    assert "is_test" in refusal(table("l.csv", "path,label,is_valid", FILES, NAMES, flags))
    roles = read(table("l.csv", "path,label,is_test", FILES, NAMES, flags), "role")
    assert list(roles.values()) == ["test"] * 5 + ["train"]
    assert not any(
        read(table("l.csv", "path,label,is_valid", FILES, NAMES, [1] * 6), "role").values()
    )


@pytest.mark.parametrize(
    "header",
    ["kingdom,class,scientificName", "dwc:phylum,dwc:class,dwc:genus", "order,class,species"],
)
def test_in_darwin_core_class_is_a_rank(header):
    touch(*FILES)
    classes = ["Mammalia", "Mammalia", "Aves"] * 2
    source = table("l.csv", f"file,{header}", FILES, ["x"] * 6, classes, NAMES)
    assert read(source) == TRUTH
    assert list(read(source, heading="2").values()) == ["x"] * 6


def test_two_genera_may_share_an_epithet():
    touch(*FILES)
    genera = ["Sturnus", "Sciurus", "Vespula"] * 2
    source = table("l.csv", "file,genus,species", FILES, genera, ["vulgaris"] * 6)
    assert list(read(source).values()) == [f"{genus} vulgaris" for genus in genera]


@pytest.mark.parametrize("paths", [FILES, [name[0] for name in FILES]])
def test_columns_without_a_header_are_chosen_by_number(paths):
    touch(*FILES)
    source = table("l.txt", "", paths, NAMES, ["pet", "pet", "wild"] * 2)
    assert "column 2 ('cat', 'dog', 'fox') or in column 3" in (message := refusal(source))
    assert read(source, heading=advised_column(message)) == TRUTH
    assert set(read(source, heading="3").values()) == {"pet", "wild"}
    assert read(source, group="3") == TRUTH
    assert "from 1 to 3" in refusal(source, heading="4")


def test_a_missing_group_joins_no_images():
    touch(*FILES)
    source = table("l.csv", "path,label,patient", FILES, NAMES, ["p", "p", *["NA"] * 4])
    assert list(read(source, "group", group="patient").values()).count("") == 4


def test_ids_that_lost_their_zeros_find_their_files():
    touch("images/0092.jpg", "images/0000.jpg", "images/7.jpg", "images/007.jpg")
    source = table("l.csv", "id,label", [92, 0, 7], NAMES[:3])
    assert read(source) == {"0092.jpg": "cat", "0000.jpg": "dog", "7.jpg": "fox"}


def test_exiftools_listing():
    paths = [f"./{camera}/{n}.jpg" for camera in "ab" for n in range(3)]
    touch(*(f"c/{path}" for path in paths))
    tags = [*NAMES[:5], ""]
    source = table("c/t.csv", "SourceFile,FileName,Subject", paths, [p[4:] for p in paths], tags)
    column = LabelColumn(advised_column(refusal(source)))
    for given in (source, "c"):
        assert [e.category for e in sorted(list_images(given, column=column))] == tags
    assert "other labels" in refusal("c")


def test_a_category_may_lie_at_another_depth_in_each_part():
    train = ["wild/fox/0.jpg", "pets/small/cat/1.jpg", "pets/other/2.jpg"]
    test = ["wild/canids/fox/3.jpg", "pets/cat/4.jpg", "wild/other/5.jpg"]
    touch(*(f"c/train/{path}" for path in train), *(f"c/test/{path}" for path in test))
    found = read("c", level="deepest")
    assert [found[file] for file in FILES] == [
        "fox",
        "cat",
        "pets/other",
        "fox",
        "cat",
        "wild/other",
    ]


def test_namesakes_at_two_depths_of_one_part_are_pointed_out():
    touch(*(f"c/{p}/0.jpg" for p in ("wild/fox", "wild/canids/fox", "a/b", "a/c", "a/d")))
    assert "'wild/canids/fox' and 'wild/fox'" in doubts_about_level("c", "deepest")[0]


# A table among the folders

BY_CAMERA = [f"{camera}/{file}" for camera, file in zip("ababab", FILES, strict=True)]
BY_NAME = [f"{name}/{file}" for file, name in TRUTH.items()]


@pytest.mark.parametrize(
    ("name", "header", "paths"),
    [
        ("c/labels.csv", "file,species", BY_CAMERA),
        ("c/metadata.csv", "file_name,label", BY_CAMERA),
        ("c/ids.csv", "id,label", [file[0] for file in FILES]),
        ("c/list.txt", "", [path.replace("/", "\\") for path in BY_CAMERA]),
        ("c/annotations/all.csv", "path,class", [f"../{path}" for path in BY_CAMERA]),
    ],
)
def test_a_table_that_disagrees_with_the_folders_stops_the_run(name, header, paths):
    touch(*(f"c/{path}" for path in BY_CAMERA))
    assert name in (message := refusal(table(name, header, paths, NAMES)[0]))
    assert read(name) == TRUTH
    assert set(read("c", heading=advised_column(message)).values()) == {"a", "b"}


def test_one_changed_label_or_two_swapped_names_are_a_disagreement():
    touch(*(f"c/{path}" for path in BY_NAME))
    table("c/l.csv", "path,label", BY_NAME, [*NAMES[:5], "cat"])
    assert "line 7 calls 'fox/5.jpg' 'cat', and it lies in 'fox'" in refusal("c")
    table("c/l.csv", "path,label", BY_NAME, ["dog", "cat", "fox"] * 2)
    assert "4 rows differ" in refusal("c")


@pytest.mark.parametrize(
    ("header", "columns", "notes"),
    [
        ("path,label", [BY_NAME, [name.title() for name in NAMES]], 0),
        ("path,label", [BY_NAME, [0, 1, 2] * 2], 0),
        ("path,label", [BY_NAME, [*NAMES[:5], "NA"]], 0),
        ("path,label,category", [BY_NAME, NAMES, ["pet", "pet", "wild"] * 2], 0),
        ("", [range(6), BY_NAME], 0),
        ("id,label", [range(3), ["dog", "fox", "cat"]], 0),
        ("path,photographer", [BY_NAME, "ababab"], 1),
    ],
)
def test_other_tables_leave_the_folders_in_force(header, columns, notes):
    touch(*(f"c/{path}" for path in BY_NAME))
    table("c/l.csv", header, *columns)
    Path("c/cat/0.txt").write_text("0.jpg dog\n")
    assert read("c") == TRUTH
    assert len(read_collection("c", lambda _: True, USUAL_COLUMN, "top").origin.notes) == notes


# Exports


def ecotaxa(path, files, labels, statuses, objects):
    header = "object_id,object_annotation_status,object_annotation_category,img_file_name,sample_id"
    columns = [["[t]", *cells] for cells in (objects, statuses, labels, files, [path] * len(files))]
    touch(*(Path(path).parent / file for file in files))
    return table(path, header, *columns, delimiter="\t", quoting=csv.QUOTE_NONNUMERIC)


def test_an_ecotaxa_export_gives_its_validated_objects():
    ecotaxa("e/north/ecotaxa_n.tsv", FILES[:3], NAMES[:3], ["validated"] * 3, "abc")
    statuses = ["validated"] * 3 + ["predicted", "dubious", ""]
    others = ["p.jpg", "d.jpg", "u.jpg"]
    labels = ["cat", "dog", "dog", "cat", "cat", ""]
    south = ecotaxa("e/south/ecotaxa_s.tsv", FILES[3:] + others, labels, statuses, "abbxyz")
    expected = TRUTH | {"5.jpg": "dog"} | dict.fromkeys(others, UNLABELLED)
    assert read("e") == expected
    assert read(south) == {file: expected[file] for file in FILES[3:] + others}
    groups = read("e", "group")
    assert [file for file in groups if groups[file]] == ["4.jpg", "5.jpg"]
    assert len(set(read("e", "group", group="sample_id").values())) == 2


@pytest.mark.parametrize("name", ["e/s/edited.csv", "e/s/edited.xlsx"])
def test_an_ecotaxa_table_may_have_been_through_a_spreadsheet(name):
    touch(*(f"e/s/{file}" for file in FILES))
    statuses = ["validated"] * 5 + ["predicted"]
    rows = [
        ["Cruise 7"],
        ["Img File Name", "Object Annotation Status", "OBJECT_ANNOTATION_CATEGORY", "Remarks"],
        ["[t]", "[t]", "[t]", "checked"],
        *zip(FILES, statuses, NAMES, strict=True),
    ]
    if name.endswith("csv"):
        Path(name).write_text("".join(";".join(row) + "\r\n" for row in rows), "utf-8-sig")
    else:
        book = pytest.importorskip("openpyxl").Workbook()
        for row in rows:
            book.active.append(row)
        book.save(name)
    assert read("e") == read(name) == TRUTH | {"5.jpg": UNLABELLED}
    ecotaxa("e/s/ecotaxa_s.tsv", FILES, NAMES, statuses, "abcdef")
    assert len(list_images("e")) == len(FILES)
    ecotaxa("e/s/ecotaxa_s.tsv", FILES, NAMES[::-1], statuses, "abcdef")
    assert "disagree about 'e/s/0.jpg'" in refusal("e")


def camtrap(observations, paths=None):
    """Two cameras take a picture each minute, in a time zone two hours east."""
    files = [f"media/{path}" for path in BY_CAMERA]
    touch(*(f"p/{file}" for file in files))
    times = [f"2024-05-01T12:0{n}:00+02:00" for n in range(6)]
    header = "mediaID,deploymentID,timestamp,filePath"
    table("p/media.csv", header, [f"m{n}" for n in range(6)], "ababab", times, paths or files)
    header = "deploymentID,mediaID,eventID,eventStart,eventEnd,observationType,scientificName"
    rows = [row.split(",") for row in observations]
    table("p/observations.csv", f"{header},classificationMethod", *zip(*rows, strict=True))
    resources = [{"name": name, "path": f"{name}.csv"} for name in ("media", "observations")]
    Path("p/datapackage.json").write_text(json.dumps({"resources": resources}))


@pytest.mark.parametrize("source", ["p", "p/datapackage.json", "p/observations.csv"])
def test_a_camtrap_package_gives_what_people_saw(source):
    camtrap(
        [
            "a,m0,,,,animal,cat,human",
            "a,m0,,,,animal,dog,machine",
            "b,m1,,,,blank,,",
            "a,m2,,,,animal,fox,machine",
            "b,m3,,,,animal,cat,",
            "b,m3,,,,animal,dog,",
            "a,m4,,,,unclassified,NA,",
        ]
    )
    found = read(source)
    assert [found[f] for f in FILES] == [
        "cat",
        "blank",
        UNLABELLED,
        SKIPPED,
        UNLABELLED,
        UNLABELLED,
    ]


def test_a_camtrap_event_labels_its_images_and_keeps_them_together():
    start, middle, end = (f"2024-05-01T10:0{minute}:00Z" for minute in (0, 2, 5))
    camtrap(
        [
            f"a,,1,{start},{middle},animal,cat,",
            f"b,,1,{start},{end},animal,dog,",
            "b,m5,,,,blank,,",
        ]
    )
    found, groups = read("p"), read("p", "group")
    assert [found[file] for file in FILES] == ["cat", "dog", "cat", "dog", UNLABELLED, "blank"]
    assert groups["0.jpg"] == groups["2.jpg"] != groups["1.jpg"] == groups["5.jpg"]
    assert set(read("p", "group", group="deploymentID").values()) == {"a", "b"}
    assert read(re.search("Set images to '(.*?)'", refusal("p/media"))[1]) == found


def test_a_camtrap_package_of_web_addresses():
    seen = [f"a,m{n},,,,animal,{name}," for n, name in enumerate(NAMES)]
    camtrap(seen, [f"https://example.org/{file}" for file in FILES])
    assert read("p") == TRUTH
    camtrap(seen, [f"https://example.org/other{file}" for file in FILES])
    assert "web addresses" in refusal("p")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["data/train-00000-of-00001.parquet", "README.md"], "Parquet files.*train-00000"),
        (["train/0.parquet", "test/0.parquet", "banner.png"], "Parquet files"),
        (["train.tfrecord-00000-of-00004"], "TFRecord files"),
        (["train.zip"], "archive.*Unpack"),
    ],
)
def test_packed_images_are_named(files, message):
    touch(*(f"c/{file}" for file in files))
    assert re.search(message, refusal("c"))


def test_the_manuals_script_unpacks_parquet_files():
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    about = json.dumps({"info": {"features": {"label": {"names": NAMES[:3]}}}})
    rows = [{"image": {"bytes": b"\xff\xd8\xff", "path": None}, "label": n} for n in range(3)]
    Path("c/data").mkdir(parents=True)
    for part in ("train", "test"):
        records = arrow.Table.from_pylist(rows, metadata={"huggingface": about})
        parquet.write_table(records, f"c/data/{part}-00000-of-00001.parquet")
    manual = Path(__file__).parents[1] / re.search(r"docs/\S+\.md", refusal("c"))[0]
    script = re.search("```python\n(.*?)```", manual.read_text(), re.DOTALL)[1]
    subprocess.run([sys.executable, "-c", script, "c", "photos"], check=True)
    found = [(entry.category, entry.role) for entry in list_images("photos")]
    assert found == [(name, role) for name in NAMES[:3] for role in ("test", "train")]
