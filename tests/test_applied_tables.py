"""Which of several saved tables a run applies, and what it says and keeps when one is replaced."""

from pathlib import Path

import openpyxl
import pytest

from vistax.collection.correcting.corrections import NO_IMAGE, Corrections
from vistax.collection.correcting.decisions import Decision, DecisionTable
from vistax.collection.correcting.table_record import TableRecord
from vistax.errors import UserError
from vistax.workflow.run.applied_tables import KEPT, changes_applied, latest_save
from vistax.workflow.run.correcting import note_applied

USUAL, SECOND = "corrections.tsv", "corrections (1).tsv"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, dropped, parent="00000000", **changes):
    """A table as a page saves it, which drops one image for each letter."""
    table = DecisionTable([Decision("drop", f"{letter}.jpg", "", "", "") for letter in dropped])
    table = table._replace(record=TableRecord(table.checksum(), parent, changes))
    Path(name).write_text(table.text())
    return table


def add_by_hand(name):
    Path(name).write_text(Path(name).read_text() + "keep\tz.jpg\n")


def run():
    table = latest_save(USUAL)
    note_applied(table)
    return table


@pytest.mark.parametrize("name", [SECOND, "corrections(3).tsv", "corrections-2.tsv"])
def test_a_later_save_is_applied_under_the_name_that_the_browser_gave_it(name):
    save(name, "ab", one=2)
    assert latest_save(USUAL) == name
    save(USUAL, "a", one=1)
    assert run() == run() == name
    save(USUAL, "abc", one=3)
    assert run() == USUAL
    Path(USUAL).unlink()
    assert run() is None


def test_a_copy_that_no_page_saved_is_not_applied():
    Path(SECOND).write_text("action\tpath\ndrop\ta.jpg\n")
    assert run() is None


def test_two_tables_with_decisions_of_their_own_stop_the_run():
    save(USUAL, "a", one=1)
    save(SECOND, "b", other=1)
    with pytest.raises(UserError, match="remove the other"):
        run()
    save(SECOND, "ab", one=2)
    assert run() == SECOND
    add_by_hand(USUAL)
    with pytest.raises(UserError, match=r"corrections\.tsv has decisions or edits"):
        run()


def test_a_run_says_once_what_has_vanished_and_keeps_the_table(caplog):
    first = save(USUAL, "ab", one=2)
    run()
    save(USUAL, "abc", first.checksum(), one=3)
    run()
    assert not caplog.text
    Path(USUAL).unlink()
    run()
    run()
    (message,) = caplog.messages
    kept = sorted(KEPT.iterdir())[1]
    assert "no longer in force: 3 ('drop a.jpg'" in message and str(kept) in message
    assert [each.path for each in DecisionTable.read(kept).decisions] == ["a.jpg", "b.jpg", "c.jpg"]
    assert changes_applied(DecisionTable()) == {"one": 3}


def test_a_run_tells_a_withdrawal_from_a_page_that_was_out_of_date(caplog):
    save(USUAL, "ab", one=2)
    run()
    save(USUAL, "a", one=3)
    run()
    assert "They are not in" in caplog.messages[-1]
    add_by_hand(USUAL)
    run()
    save(USUAL, "ac", one=4)
    run()
    assert "'keep z.jpg'" in caplog.messages[-1] and "did not know" in caplog.messages[-1]


def test_the_record_survives_a_spreadsheet_that_reorders_the_table():
    table = save(USUAL, "ab", one=2, other=7)
    header, *rows = (line.split("\t")[::-1] for line in table.text().splitlines())
    book = openpyxl.Workbook()
    for row in [header, *rows[::-1]]:
        book.active.append(row)
    book.save("edited.xlsx")
    edited = DecisionTable.read("edited.xlsx")
    assert edited.record == table.record and edited.checksum() == table.record.saved


def test_dropping_a_copy_spares_identical_files_in_other_categories():
    def apply(*paths):
        rows = [{"path": f"pets/{path}", "category": path[:3], "reason": ""} for path in paths]
        decision = Decision("drop_copy", "dog/copy.jpg", "dog", "", "sha256:a")
        corrected = Corrections([decision]).apply(rows, ["a"] * len(rows), "pets")
        return [bool(row["reason"]) for row in corrected.rows], corrected.unmatched

    assert apply("cat/1.jpg", "dog/copy.jpg", "dog/again.jpg") == ([False, True, True], [])
    assert apply("cat/1.jpg", "dog/renamed.jpg") == ([False, True], [])
    dropped, [(_, why)] = apply("cat/1.jpg")
    assert (dropped, why) == ([False], NO_IMAGE)
