"""No row of the table of corrections is lost, whoever else writes to it, and whenever it stops."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vistax.cli.train import _restore_labels
from vistax.collection.correcting.confirmations import as_decision
from vistax.collection.correcting.decisions import Decision, DecisionTable, read_decisions
from vistax.errors import UserError
from vistax.server import table as table_module
from vistax.server.journal import Change, journal_of
from vistax.server.table import SharedTable

HEADER = "action\tpath\tcategory\tto\tdigest\tnote\n"


@pytest.fixture(autouse=True, scope="module")
def no_waiting():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table_module, "SETTLING_SECONDS", 0)
        yield


@pytest.fixture
def path(tmp_path):
    return tmp_path / "corrections.tsv"


def label(name, category="cat"):
    return as_decision(name, category, True, "check", "week1")


def add(table, *names):
    table.change(lambda rows: Change(add=list(map(label, names))))


def paths_in(path):
    return [each.path for each in read_decisions(path)]


def test_rows_and_notes_typed_by_hand_stay(path):
    path.write_text(HEADER + "drop\tcat/1.png\t\t\t\tblurred\n")
    path.chmod(0o664)
    add(table := SharedTable(path), "a")
    with path.open("a") as file:
        file.write("keep\tcat/2.png")  # with no end of line
    add(table, "b")
    assert paths_in(path) == ["cat/1.png", "a", "cat/2.png", "b"]
    assert read_decisions(path)[0].notes == {"note": "blurred"}
    assert path.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("is_running", [True, False])
def test_a_save_from_an_older_copy_keeps_its_edits_and_the_later_labels(path, is_running):
    add(table := SharedTable(path), "a", "b", "c")
    in_editor = path.read_text()
    add(table, "d")
    table.change(lambda rows: Change(remove=[label("c")]))
    path.write_text("".join(line for line in in_editor.splitlines(True) if "\tb\t" not in line))
    table.refresh() if is_running else SharedTable(path)
    assert paths_in(path) == ["a", "d"]


@pytest.mark.parametrize("is_running", [True, False])
def test_a_copy_from_before_the_first_label_loses_none(path, is_running):
    path.write_text(HEADER + "drop\tx\n")
    add(table := SharedTable(path), "a")
    path.write_text(HEADER + "drop\ty\n")
    table.refresh() if is_running else _restore_labels(path)
    assert paths_in(path) == ["y", "a"]


def test_without_its_journal_a_table_can_be_put_back(path):
    add(table := SharedTable(path), "a")
    earlier = path.read_text()
    add(table, "b")
    journal_of(path).unlink()
    path.write_text(earlier)
    add(SharedTable(path), "c")
    assert paths_in(path) == ["a", "c"]


def test_the_latest_rows_can_be_deleted_by_hand(path):
    add(table := SharedTable(path), "a")
    add(table, "b")
    path.write_text("".join(path.read_text().splitlines(True)[:-1]))
    add(table, "c")
    assert paths_in(path) == ["a", "c"]


def test_a_save_during_a_write_is_not_overwritten(path, monkeypatch):
    add(table := SharedTable(path), "a")
    saves = [path.read_text() + "drop\tx\n"]
    monkeypatch.setattr(os, "fsync", lambda file: saves and path.write_text(saves.pop()))
    add(table, "b")
    assert paths_in(path) == ["a", "x", "b"]


def test_a_table_with_a_slip_in_it_is_left_alone_until_it_is_mended(path):
    add(table := SharedTable(path), "a")
    path.write_text(broken := path.read_text() + "dorp\tx\n")
    with pytest.raises(UserError, match="line 3"):
        add(table, "b")
    assert path.read_text() == broken
    path.write_text(broken.replace("dorp", "drop") + "\n")
    add(table, "b")
    assert paths_in(path) == ["a", "x", "b"]


def test_a_name_that_would_be_read_as_two_rows_is_refused(path):
    with pytest.raises(UserError, match="line break"):
        add(SharedTable(path), "a\n\tb")


def test_renamings_in_a_circle_are_refused(path):
    table = SharedTable(path)
    table.change(lambda rows: Change([Decision("rename", "", "a", "b", "")]))
    with pytest.raises(UserError, match="circle"):
        table.change(lambda rows: Change([Decision("rename", "", "b", "a", "")]))
    assert len(read_decisions(path)) == 1


def test_a_run_takes_a_later_table_for_one_that_knew_the_earlier(path):
    add(table := SharedTable(path), "a")
    path.write_text(path.read_text() + "drop\tx\n")
    applied = DecisionTable.read(path)
    add(table, "b")
    add(table, "c")
    assert DecisionTable.read(path).descends_from(applied)


def test_two_servers_take_turns(path):
    def work(prefix):
        table = SharedTable(path)
        for k in range(10):
            add(table, f"{prefix}{k}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "ab"))
    assert sorted(paths_in(path)) == [f"{prefix}{k}" for prefix in "ab" for k in range(10)]


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.text("a=+'\"\n,é<", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_any_name_comes_back_as_it_was_given(tmp_path_factory, names):
    table = SharedTable(tmp_path_factory.mktemp("names") / "corrections.tsv")
    for name in names:
        table.change(lambda rows, name=name: Change([label(name, name)]))
    assert [(each.path, each.to) for each in read_decisions(table.path)] == [(n, n) for n in names]


WRITER = """
import itertools, sys
from vistax.collection.correcting.confirmations import as_decision
from vistax.server.journal import Change
from vistax.server.table import SharedTable
table = SharedTable(sys.argv[1])
for k in itertools.count():
    rows = [as_decision(f"{k}/{n}", "cat", True, "check", "week1") for n in range(100)]
    table.change(lambda _: Change(rows))
    print(k, flush=True)
"""


def test_a_reader_or_a_kill_at_any_moment_finds_whole_screens(path):
    with subprocess.Popen([sys.executable, "-c", WRITER, path], stdout=subprocess.PIPE) as writer:
        try:
            for _ in range(5):
                saved = int(writer.stdout.readline()) + 1
                rows = path.read_bytes().count(b"\n") - 1
                assert rows % 100 == 0 and rows >= 100 * saved
            time.sleep(0.01)
        finally:
            writer.kill()
        saved += len(writer.stdout.readlines())
    assert len(SharedTable(path).decisions) in (100 * saved, 100 * (saved + 1))
