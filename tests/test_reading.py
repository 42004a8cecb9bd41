"""A run says how it read the collection before it starts, and the report repeats it."""

import pytest
from made_up_run import MadeUpRun
from workflows import snakemake

from vistax.errors import UserError
from vistax.settings.check import check_settings
from vistax.workflow.plan.source import find_source


@pytest.fixture
def reading(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def reading(files, images="c", **config):
        for name, text in files.items():
            (path := tmp_path / "work" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return find_source(check_settings({"images": images, **config}), ".", True).reading

    return reading


def test_a_table_is_described_by_its_columns(reading):
    rows = [
        "a,cat,0,p",
        "b,cat,0,q",
        "c,dog,0,r",
        "d,cat,1,s",
        "e,dog,1,t",
        "f,NA,0,u",
        "g,old,0,v",
    ]
    text = "\n".join(["id,species,is_valid,patient", *rows])
    files = {f"c/{row[0]}.jpg": "" for row in rows} | {"c/l.csv": text}
    assert reading(files, "c/l.csv", group_column="patient", exclude=["old", "NA"]) == [
        "Labels: the column 'species' of 'c/l.csv'.",
        "Categories: 2, with 5 images: 'cat' (3), 'dog' (2).",
        "Split: 3 training and 2 test images, given by the column 'is_valid'. Kept on one side: "
        "images with the same value in the column 'patient'.",
        "Skipped before any file is opened: 1 without a label (such as 'c/f.jpg': its row says "
        "'NA'); the category 'old'.",
    ]


def test_many_folders_are_shown_by_the_largest_and_the_smallest(reading):
    names = ["a", "b", "c", "d", "e", "f", "unknown"]
    files = {f"c/{name}/{n}.jpg": "" for size, name in enumerate(names, 1) for n in range(size)}
    labels, categories, split, skipped, doubt = reading(files)
    assert labels == "Labels: the names of the folders in 'c'."
    assert categories.endswith("'unknown' (7), 'f' (6), 'e' (5), 'd' (4), ..., 'b' (2), 'a' (1).")
    assert "at random" in split and skipped.endswith("nothing.")
    assert "'unknown'" in doubt and "exclude" in doubt


def test_a_collection_with_no_labels_at_all_is_refused_for_that(reading):
    files = {"c/a.jpg": "", "c/b.jpg": "", "c/l.csv": "path,label\na.jpg,nan\nb.jpg,nan\n"}
    with pytest.raises(UserError, match=r"label more of the images.*says 'nan'"):
        reading(files, "c/l.csv")


def test_the_report_repeats_the_reading_as_text(tmp_path):
    made = MadeUpRun(tmp_path)
    made.add("cat", 5)
    page = made.page(reading=["Labels: the column <b> of l.csv."]).read_text()
    assert "<li>Labels: the column &lt;b&gt; of l.csv.</li>" in page


@pytest.mark.slow
def test_the_reading_comes_before_any_job(reading, tmp_path):
    lines = reading({f"c/{name}/{n}.jpg": "" for name in "ab" for n in range(9)})
    said = snakemake(tmp_path / "work", "results/images.tsv", "-n", images="c").stderr
    assert all(f"vistax: {line}" in said for line in lines) and len(lines) == 4
