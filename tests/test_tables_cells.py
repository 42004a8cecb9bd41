import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vistax.errors import UserError
from vistax.tables import format_row, read_table, write_table
from vistax.tables.cells import read_rows


def rows_of(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_rows(path)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ('name,size\n"a,é",1\n', [1, 2]),
        ("name\tsize\na,é\t1", [1, 2]),
        ("\ufeffname;size\r\na,é;1\r\n", [1, 2]),
        ("name|size\ra,é|1\r", [1, 2]),
        ("sep=;\r\nname;size\r\na,é;1\r\n", [2, 3]),
        ("\n;;;\n;name;size;;\n \n;a,é;1;;\n", [3, 5]),
        ('name, size\n"a,é" , 1\n', [1, 2]),
    ],
)
def test_every_way_of_saving_gives_the_same_cells(tmp_path, text, lines):
    rows = rows_of(tmp_path, text)
    assert [cells for _, cells in rows] == [["name", "size"], ["a,é", "1"]]
    assert [line for line, _ in rows] == lines


def test_decimal_commas_do_not_pass_for_separators(tmp_path):
    assert rows_of(tmp_path, "0,5;0,5\n0,1;0,9\n") == [(1, ["0,5", "0,5"]), (2, ["0,1", "0,9"])]


@pytest.mark.parametrize("label", ["tench, Tinca tinca", "Edema|Mass|Hernia", "a;b;c", "1,5"])
@pytest.mark.parametrize("separator", ",;|\t")
def test_the_header_outweighs_separators_in_every_label(tmp_path, label, separator):
    table = [["My export"], ["path", "label"], *([f"{k}.jpg", label] for k in range(400))]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(table)
    assert [cells for _, cells in rows_of(tmp_path, text.getvalue())] == table


def test_a_tsv_file_needs_no_header_to_keep_its_commas(tmp_path):
    (tmp_path / "t.tsv").write_text("a.jpg\tshark, white, great\n" * 3)
    assert read_rows(tmp_path / "t.tsv")[0] == (1, ["a.jpg", "shark, white, great"])


def test_line_numbers_count_the_lines_within_a_cell(tmp_path):
    assert rows_of(tmp_path, 'a,"b\nc"\nd,e\n') == [(1, ["a", "b\nc"]), (3, ["d", "e"])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,é\n".encode("cp1252"), "CSV UTF-8"),
        ("a,b\n".encode("utf-16"), "CSV UTF-8"),
        (b"PK\3\4\x14\0\0\0", "CSV UTF-8"),
        ('a,b\nc,"d\ne,f\n', "line 2: a quote"),
        ('a,b\nc,"d\ne,"f"\n', "line 2: a quote"),
        (" \n,,\n", "is empty"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        rows_of(tmp_path, content)


# A cell with both a line break and a separator can look like two rows with a stray quote each.
NAMES = (st.text('ab,;|\t" é', max_size=6) | st.text('ab"\n é', max_size=6)).map("x{}".format)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(NAMES, min_size=2, max_size=2), max_size=4), st.sampled_from(",;|\t"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, body, separator):
    # The separator is told from the first three lines, so no cell there spans lines.
    body[:2] = [[cell.replace("\n", "") for cell in row] for row in body[:2]]
    table, text = [["path", "label"], *body], io.StringIO()
    csv.writer(text, delimiter=separator).writerows(table)
    rows = rows_of(tmp_path_factory.getbasetemp(), text.getvalue())
    assert [cells for _, cells in rows] == [[cell.strip() for cell in row] for row in table]


def test_a_workbook_gives_its_largest_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("labels")
    for row in ([], [None, "id", "label"], [None, "007", 3], [None, 12, 0.5]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert read_rows(tmp_path / "t.xlsx") == [
        (2, ["id", "label"]),
        (3, ["007", "3"]),
        (4, ["12", "0.5"]),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.jsonl", '{"a": "x", "b": 1}\r\n\r\n{"b": [2]}'),
        ("t.json", '[{"a": "x", "b": 1},\n{"b": 2}]'),
    ],
)
def test_the_keys_of_json_records_are_the_header(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert [cells for _, cells in read_rows(tmp_path / name)] == [["a", "b"], ["x", "1"], ["", "2"]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("t.jsonl", "line 2: this is not a whole JSON"),
        ("t.xlsx", "no readable workbook"),
        ("t.parquet", "save it as CSV"),
    ],
)
def test_other_formats_name_their_own_fault(tmp_path, name, message):
    (tmp_path / name).write_text('{"a": 1}\n{"a": \n')
    with pytest.raises(UserError, match=message):
        read_rows(tmp_path / name)


@pytest.mark.parametrize(
    "name", ["=1+1", "@SUM(A1)", "+A1", "-1+2", "-cat", " =A1", "＝A1", "'=A1"]
)
def test_a_formula_is_written_as_text(name):
    assert format_row([name]) == f"'{name}\n"


@pytest.mark.parametrize(
    "cell", ["+", "-", "=", "--", "-1", "+2.5", "-1e-05", "'tis", "a=b", -1e999]
)
def test_signs_and_numbers_are_written_as_they_are(cell):
    assert format_row([cell]) == f"{cell}\n"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text("'=+-@1a \t\r\n\"", max_size=4), max_size=5))
def test_any_name_is_read_back_from_our_own_tables(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "own.tsv"
    rows = [{"path": "a.jpg", "=label": name} for name in names]
    write_table(path, rows, ["path", "=label"])
    assert read_table(path) == rows
    if not any("\t" in name and {"\r", "\n"} & set(name) for name in names):
        assert [cells[1] for _, cells in read_rows(path)[1:]] == [name.strip() for name in names]
