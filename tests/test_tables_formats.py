"""From a table's bytes to its cells: quotes, separators, workbooks, JSON and columns of blanks."""

import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pytest

from vistax.collection.entry import PARTS
from vistax.errors import UserError
from vistax.tables import write_table
from vistax.tables.blanks import split_at_blanks
from vistax.tables.cells import read_rows
from vistax.tables.mistakes import read_mistakes

TABLE = [["file", "label"], ["a.jpg", "cat"], ["b.jpg", "dog"]]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]


@pytest.fixture
def cells_of(tmp_path):
    def cells_of(name, content):
        path = tmp_path / name
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [cells for _, cells in read_rows(path)]

    return cells_of


def joined(table, separator):
    return "".join(separator.join(row) + "\n" for row in table)


def with_notes(notes):
    rows = ([f"{k}.jpg", "cat", notes.get(k, "fine")] for k in range(8))
    return [["file", "label", "note"], *rows]


@pytest.mark.parametrize("name", ["t.tsv", "t.txt", "t.csv"])
@pytest.mark.parametrize(
    "notes",
    [
        {1: '"blurry', 5: '12"'},
        {0: '"blurry', 1: '12"'},
        {2: '"Old mill, east bank'},
        {1: '"', 2: '"', 3: '"'},
        {7: '"blurry'},
        {3: '"Peace" rose'},
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_stray_quote_in_tab_separated_text_is_text(cells_of, name, notes, order):
    table = [row[::order] for row in with_notes(notes)]
    assert cells_of(name, joined(table, "\t")) == table


def test_two_stray_quotes_in_one_line_do_not_join_its_cells(cells_of):
    table = [["note", "file", "depth"], ['"blurry', "a.jpg", '12"']]
    assert cells_of("t.tsv", joined(table, "\t")) == table


@pytest.mark.parametrize("separator", ",;")
def test_stray_quotes_in_csv_stop_the_run_until_they_are_quoted(cells_of, separator):
    with pytest.raises(UserError, match="line 3: a quote is not closed"):
        cells_of("t.csv", joined(with_notes({1: '"blurry', 5: '12"'}), separator))
    fixed = joined(with_notes({1: '"""blurry"', 5: '12"'}), separator)
    assert cells_of("t.csv", fixed) == with_notes({1: '"blurry', 5: '12"'})


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "note", ["one\ntwo", "wet\nred, round, small", 'a "b"\r\n\r\nc', "1 " * 99_999 + "1"], ids=len
)
def test_a_quoted_note_may_have_several_lines_and_any_length(cells_of, separator, note):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(with_notes({0: note}))
    assert cells_of("t.csv", text.getvalue()) == with_notes({0: note})


@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
@pytest.mark.parametrize("separator", ";|\t")
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("title", ["", "Exported, 3 May\nPond, north\n"])
@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("Species, latin name", "tench, Tinca tinca"),
        ("Species, latin name, author", "tench, Tinca tinca, L."),
        ("Species,latin", "tench,Tinca"),
        ("size,mm", "1,5"),
    ],
)
def test_commas_in_the_header_and_in_every_row_do_not_separate(
    cells_of, name, separator, order, title, heading, label
):
    table = [row[::order] for row in [["file", heading], *([f"{k}.jpg", label] for k in range(9))]]
    assert cells_of(name, title + joined(table, separator))[-10:] == table


@pytest.mark.parametrize("separator", [",", ", "])
@pytest.mark.parametrize("label", ["Edema|Mass", "0;mammalia;;;cat"])
def test_other_marks_in_every_label_do_not_separate(cells_of, separator, label):
    table = [[f"{k}.jpg", label] for k in range(5)]
    assert cells_of("t.csv", joined(table, separator)) == table
    assert cells_of("t.csv", joined([TABLE[0], *table], separator))[1:] == table


def test_commas_in_every_file_name_do_not_separate(cells_of):
    table = [["label", "file"], ["cat", "pond,1.jpg"], ["dog", "pond,2.jpg"]]
    assert cells_of("t.csv", joined(table, ";")) == table


@pytest.mark.parametrize("quoting", [csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
@pytest.mark.parametrize("separator", ",;")
def test_single_quotes_are_taken_off(cells_of, quoting, separator):
    table = [*TABLE, ["c.jpg", f"tench{separator} Tinca"], ["d.jpg", "Pallas's cat"]]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quotechar="'", quoting=quoting).writerows(table)
    assert cells_of("t.csv", text.getvalue()) == table


def test_apostrophes_that_quote_nothing_stay(cells_of, tmp_path):
    table = [*TABLE, ["c.jpg", "'i'iwi"], ["d.jpg", "Rosa 'Peace'"], ["e.jpg", "'akepa"]]
    assert cells_of("t.csv", joined(table, ",")) == table
    write_table(tmp_path / "own.tsv", [{"path": "a.jpg", "to": "'Peace'"}])
    assert read_rows(tmp_path / "own.tsv")[1][1] == ["a.jpg", "'Peace'"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_a_merged_cell_covers_all_its_rows(cells_of):
    rows = [[], [None, "Scans"], [None, "patient", "file"]]
    rows += [[None, 7, "a"], [None, None, "b"], [None, None, "c"], [None, None, "d"]]
    book = workbook(scans=rows)
    for cells in ("B2:C2", "B4:B6", "F1:F9"):
        book["scans"].merge_cells(cells)
    assert cells_of("t.xlsx", book) == [
        ["Scans", ""], ["patient", "file"], ["7", "a"], ["7", "b"], ["7", "c"], ["", "d"],
    ]  # fmt: skip


def test_a_merged_cell_covers_all_its_rows_in_an_ods_file(cells_of):
    def cell(text, more=""):
        kind = 'office:value-type="string"'
        return f"<table:table-cell {kind} {more}><text:p>{text}</text:p></table:table-cell>"

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = [
        cell("p1", 'table:number-rows-spanned="2"') + cell("a"),
        "<table:covered-table-cell/>" + cell("b"),
        cell("p2") + cell("c"),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        '<table:table table:name="scans">'
        f'<table:table-row table:number-rows-repeated="3">{margin}</table:table-row>'
        + "".join(f"<table:table-row>{margin}{row}</table:table-row>" for row in rows)
        + "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    assert cells_of("t.ods", data.getvalue()) == [["p1", "a"], ["p1", "b"], ["p2", "c"]]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_and_a_sheet_of_far_apart_notes_are_passed_over(cells_of, state):
    book = workbook(notes=[["Read me"]], old=TABLE * 9, new=TABLE)
    book["old"].sheet_state = state
    book["notes"]["Z300"] = "checked"
    assert cells_of("t.xlsx", book) == TABLE


def test_a_sheet_too_vast_to_load_stops_the_run_until_it_is_hidden(cells_of):
    book = workbook(labels=TABLE, notes=[["Read me"]])
    book["notes"]["XFD1048576"] = "checked"
    with pytest.raises(UserError, match="very far apart, so hide that sheet"):
        cells_of("t.xlsx", book)
    book["notes"].sheet_state = "hidden"
    assert cells_of("t.xlsx", book) == TABLE


def test_two_equally_full_sheets_stop_the_run_until_one_is_hidden(cells_of):
    book = workbook(new=TABLE, old=[*TABLE[:2], ["b.jpg", "fox"]])
    with pytest.raises(UserError, match=r"'new' or on 'old'\. Hide"):
        cells_of("t.xlsx", book)
    book["old"].sheet_state = "hidden"
    assert cells_of("t.xlsx", book) == TABLE


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        {"images": RECORDS},
        {"info": {"version": 2}, "classes": ["cat", "dog"], "result": {"items": RECORDS}},
        {"rows": TABLE},
        {"a.jpg": "cat", "b.jpg": "dog"},
        {"a.jpg": {"label": "cat"}, "b.jpg": {"label": "dog"}},
    ],
)
def test_json_records_may_be_wrapped_in_an_object(cells_of, document, indent):
    header, *body = cells_of("t.json", json.dumps(document, indent=indent))
    assert (header[1], body) == ("label", TABLE[1:])


@pytest.mark.parametrize(
    ("document", "shape"),
    [
        ({"train": RECORDS, "test": RECORDS}, "'train', 'test', in which there are several lists"),
        ({"classes": ["cat"], "labels": {"a": 0}}, "'classes', 'labels', in which there is no"),
        ({"names": ["a", "b"], "matrix": [[1, 0], [0, 1]]}, "there is no list of records"),
    ],
)
def test_other_json_is_refused_by_its_shape_with_an_example_that_works(cells_of, document, shape):
    with pytest.raises(UserError, match=shape) as refusal:
        cells_of("t.json", json.dumps(document, indent=2))
    example = str(refusal.value).partition("such as ")[2].partition(", or a CSV")[0]
    assert cells_of("t.json", example) == [["file_name", "label"], ["a.jpg", "cat"]]


LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        *(
            (f"t.{kind}", LFS_POINTER, "git lfs pull")
            for kind in ("csv", "xlsx", "json", "parquet")
        ),
        ("t.parquet", b"PAR1\x15\4", "is a Parquet file"),
        ("t.pq", b"PAR1\x15\4", "is a Parquet file"),
        ("t.csv.gz", gzip.compress(b"a,b\n", mtime=0), "unpack it"),
        ("t.txt", "======== ./a.jpg\r\nSubject          : cat\r\n", "exiftool again with -csv"),
        ("t.csv", "\n<!DOCTYPE html>\n<html>", "is a web page"),
    ],
)
def test_a_file_that_is_no_table_is_called_what_it_is(cells_of, name, content, cause):
    with pytest.raises(UserError, match=cause):
        cells_of(name, content)


def at_blanks(tmp_path, text):
    (path := tmp_path / "list.txt").write_text(text)
    rows = split_at_blanks(str(path), read_rows(path), lambda name: name.endswith(".jpg"), PARTS)
    return [cells for _, cells in rows]


@pytest.mark.parametrize("name", ["{}.jpg", "{}"])
@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize(
    ("form", "rests"),
    [
        ("{}  {:19} {}", [("0.0", "matt"), ("0.3333333333333333", "gloss")]),
        ("{} {:10} {}", [("great dane", "old mill"), ("cat", "farm")]),
        ("{:>9}  {:>12}  {:>9}", [("great dane", "old mill"), ("cat", "farm")]),
        ("{} {} {}", [("great dane", "train"), ("cat", "test")]),
        ("{} {} {}", [("3", "1"), ("4", "1")]),
        ("{} {} {}", [("0", "great dane"), ("1", "cat")]),
        ("{} {} {} {}", [("cat", "0.9", "val"), ("great dane", "1", "train")]),
        ('"{}" "{}" "{}"', [("great dane", "old mill"), ("cat", "farm")]),
        ("{} {}", [("Vulpes vulpes",), ("Meles meles",)]),
        ("{}    {}", [("grade 1",), ("grade 2",)]),
    ],
)
def test_blanks_between_columns_are_told_from_blanks_in_a_label(
    tmp_path, name, header, form, rests
):
    table = [[name.format(7 * k), *rests[k % 2]] for k in range(6)]
    table = [["file", "label", "site", "kind"][: len(table[0])]] * header + table
    assert at_blanks(tmp_path, "".join(form.format(*row) + "\n" for row in table)) == table


def test_a_header_tells_how_many_columns_single_blanks_divide(tmp_path):
    table = [["file", "label", "site"], ["a.jpg", "cat", "farm"], ["b.jpg", "dog", "mill"]]
    assert at_blanks(tmp_path, joined(table, " ")) == table


def test_a_doubled_blank_in_one_label_makes_no_column(tmp_path):
    text = "a.jpg great  dane\nb.jpg cat\nc.jpg great dane\nd.jpg cat\n"
    assert [row[1:] for row in at_blanks(tmp_path, text)] == [["great dane"], ["cat"]] * 2


def test_columns_that_do_not_line_up_stop_the_run_until_they_have_commas(tmp_path):
    text = "a.jpg  cat  farm\nb.jpg  terrier   mill\nc.jpg  great dane mill\nd.jpg  cat  farm\n"
    with pytest.raises(UserError, match=r"line 1: blanks line up.*Put a comma"):
        at_blanks(tmp_path, text)
    assert at_blanks(tmp_path, "c.jpg,  great dane, mill\n") == [["c.jpg", "great dane", "mill"]]


@pytest.mark.parametrize(
    "text",
    [
        "cat,dog,true\n9,1,cat\n2,8,dog\n",
        ",cat,dog,remark\ncat,9,1,checked\ndog,2,8,\n",
        "site,true,cat,dog\nfarm,cat,9,1\nmill,dog,2,8\n",
    ],
)
def test_a_matrix_may_have_remarks_and_its_names_in_any_column(tmp_path, text):
    (tmp_path / "m.csv").write_text(text)
    names, counts = read_mistakes(tmp_path / "m.csv")
    assert (names, counts.toarray().tolist()) == (["cat", "dog"], [[9, 1], [2, 8]])
