"""A table and a browser's draft, as vistax 0.1.0 left them, open whole."""

import json
import zlib

import pytest
from browser import chromium, visit  # noqa: F401
from reviewing import decisions, make, states  # noqa: F401

from vistax.collection.correcting.decisions import COLUMNS, read_decisions

pytestmark = pytest.mark.slow
TABLE = (
    "\ufeffaction\tpath\tcategory\tto\tdigest\twhy\n"
    "keep\tcat/0.png\tcat\t\tsha256:0e5\t'=sure\n"
    "drop\tcat/1.png\tcat\t\tsha256:1e5\t\n"
    "merge\t\tpuppy\tdog\t\t\n"
)


def row(*cells):
    return dict(zip(COLUMNS, cells, strict=False))


def step(key, changed, save=None):
    key = json.dumps(key, separators=(",", ":"))
    return {"changes": [[key, changed]], "place": {"tab": "labels", "at": 0}, "save": save}


def leave_draft(review, steps, rows=(), title="pets"):
    """`rows` are those of the table that the old page was built from."""
    version = zlib.crc32(ascii(list(rows)).encode())
    draft = {"steps": steps, "saves": 1, "savedTable": None, "version": version, "written": 1}
    script = (
        "localStorage.setItem(`vistax review: ${arguments[0]}: ${location.pathname}`, arguments[1])"
    )
    review.open().run(script, title, json.dumps(draft))


def test_a_table_is_saved_again_with_every_cell(make):  # noqa: F811
    review = make()
    review.table.write_text(TABLE, encoding="utf-8")
    before = read_decisions(review.table)
    assert set(states(review.open()).values()) == {"Applied"}
    review.save()
    assert read_decisions(review.table) == before and before[0].notes == {"why": "=sure"}


@pytest.mark.parametrize("pictures", [True, False])
def test_unsaved_decisions_are_taken_over_once(make, pictures):  # noqa: F811
    review = make(pictures=pictures)
    review.table.write_text(
        TABLE if pictures else TABLE.replace("sha256:0e5", "").replace("sha256:1e5", "")
    )
    rows = [each.cells() for each in read_decisions(review.table)]
    dog, cat = ("sha256:4e5", "sha256:1e5") if pictures else ("", "")
    steps = [
        step(["image", dog or "dog/0.png"], row("relabel", "dog/0.png", "dog", "wolf", dog), 1),
        step(["image", cat or "cat/1.png"], None),
        step(["category", "cat"], row("rename", "", "cat", "lynx")),
        step(["pair", "cat", "dog"], row("apart", "", "cat", "dog")),
    ]
    leave_draft(review, steps, rows, title="as it was called then")
    review.open()
    assert review.save() == [
        ("keep", "cat/0.png", "cat", ""),
        ("merge", "", "puppy", "dog"),
        ("relabel", "dog/0.png", "dog", "wolf"),
        ("rename", "", "cat", "lynx"),
        ("apart", "", "cat", "dog"),
    ]
    own = review.page.run("return storedKeys().filter((key) => key.endsWith(location.pathname))")
    assert own == []


def test_of_two_saves_only_the_one_that_was_applied_is_forgotten(make):  # noqa: F811
    review = make()
    steps = [
        step(["image", "sha256:0e5"], row("keep", "cat/0.png", "cat", "", "sha256:0e5"), 1),
        step(["image", "sha256:8e5"], row("keep", "puppy/0.png", "puppy", "", "sha256:8e5"), 1),
        step(["image", "sha256:4e5"], row("drop", "dog/0.png", "dog", "", "sha256:4e5"), 2),
        step(["image", "sha256:5e5"], None, 2),
    ]
    leave_draft(review, steps)
    review.table.write_text(TABLE)  # the first save, edited by hand
    made = ["Drop cat/1.png", "Drop dog/0.png", "Keep cat/0.png", "Merge “puppy” into “dog”"]
    assert decisions(review.open()) == made


def test_another_collections_draft_is_left_alone(make):  # noqa: F811
    review = make()
    steps = [
        step(["image", "sha256:ff"], row("drop", "cat/0.png", "cat", "", "sha256:ff")),
        step(["category", "cat"], row("merge", "", "cat", "dog")),
    ]
    leave_draft(review, steps)
    assert decisions(review.open()) == []


def test_a_decision_that_was_made_again_does_not_hide_those_between(make):  # noqa: F811
    review = make()
    keep, drop = (row(action, "cat/0.png", "cat", "", "sha256:0e5") for action in ("keep", "drop"))
    steps = [
        step(["image", "sha256:0e5"], keep, 1),
        step(["image", "sha256:0e5"], drop, 2),
        step(["image", "sha256:4e5"], row("drop", "dog/0.png", "dog", "", "sha256:4e5"), 2),
        step(["image", "sha256:0e5"], keep, 2),
    ]
    leave_draft(review, steps)
    review.table.write_text("action\tpath\tcategory\tdigest\nkeep\tcat/0.png\tcat\tsha256:0e5\n")
    assert decisions(review.open()) == ["Drop dog/0.png", "Keep cat/0.png"]


def test_the_withdrawal_of_a_second_row_about_identical_files_is_taken_over(make):  # noqa: F811
    review = make()
    review.digests[4] = review.digests[0]
    review.table.write_text(
        "action\tpath\tdigest\nkeep\tcat/0.png\tsha256:0e5\ndrop\tdog/0.png\tsha256:0e5\n"
    )
    rows = [each.cells() for each in read_decisions(review.table)]
    leave_draft(review, [{"changes": [['["image","sha256:0e5"] 1', None]]}], rows)
    assert decisions(review.open()) == ["Keep cat/0.png"]
