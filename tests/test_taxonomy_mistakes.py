import argparse
import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vistax.cli import taxonomy as command
from vistax.errors import UserError
from vistax.tables import mistakes, read_table
from vistax.taxonomy.newick import read_newick

NAMES = ["bus", "car", "cat, big", "dog"]
NUMBERS = ["0", "1", "2", "3"]
COUNTS = np.array([[14, 6, 0, 0], [5, 15, 0, 0], [0, 1, 12, 7], [0, 0, 8, 12]])
FRAME = pd.DataFrame(COUNTS, NAMES, NAMES)
TRUE, GUESS = (np.repeat(axis.ravel(), COUNTS.ravel()) for axis in np.indices(COUNTS.shape))
LABELS = pd.DataFrame({"y_true": np.take(NAMES, TRUE), "y_pred": np.take(NAMES, GUESS)})
WITH_TOTALS = pd.crosstab(LABELS.y_true, LABELS.y_pred, margins=True)

ERRORS = COUNTS - np.diag(COUNTS.diagonal())
RECALL = (COUNTS.diagonal() / COUNTS.sum(axis=1)).round(3)
WEKA = "=== Confusion Matrix ===\n\n  a  b  c  d   <-- classified as\n" + "".join(
    f" {' '.join(map(str, row))} |  {letter} = {name}\n"
    for row, letter, name in zip(COUNTS, "abcd", NAMES, strict=True)
)


def with_margin(frame, name, cells):
    """The frame with one more row and column, which hold the sums of `cells`."""
    frame = frame.copy()
    frame.loc[name] = [*cells.sum(axis=0), *[np.nan] * (frame.shape[1] - len(cells))]
    frame[name] = [*cells.sum(axis=1), *[np.nan] * (len(frame) - len(cells) - 1), cells.sum()]
    return frame


def read_mistakes(*arguments, **options):
    names, confusion = mistakes.read_mistakes(*arguments, **options)
    return names, confusion.toarray()


def savetxt(array, **options):
    text = io.StringIO()
    np.savetxt(text, array, **options)
    return text.getvalue()


@pytest.fixture
def file(tmp_path):
    def file(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return file


NAMED = {
    "pandas": FRAME.to_csv(),
    "no index": FRAME.to_csv(index=False),
    "no header": FRAME.to_csv(header=False),
    "no corner": FRAME.to_csv(sep="\t", index_label=False),
    "numbered rows": FRAME.reset_index(drop=True).to_csv(),
    "other order": FRAME[NAMES[::-1]].to_csv(),
    "prefixes": FRAME.add_prefix("pred_").add_prefix("true ", axis=0).to_csv(),
    "capitals": FRAME.rename(columns=str.upper).to_csv(),
    "totals": WITH_TOTALS.to_csv(),
    "foreign totals": WITH_TOTALS.to_csv().replace("All", "Gesamt"),
    "totals first": WITH_TOTALS.iloc[[4, 0, 1, 2, 3], [4, 0, 1, 2, 3]].to_csv(),
    "errors": with_margin(FRAME, "-err.-", ERRORS).to_csv(),
    "foreign errors": with_margin(FRAME, "Fehler", ERRORS).to_csv(),
    "errors beside": FRAME.assign(missed=ERRORS.sum(axis=1)).to_csv(),
    "errors and totals": with_margin(with_margin(FRAME, "-err.-", ERRORS), "-n-", COUNTS).to_csv(
        na_rep="NA"
    ),
    "foreign recall": FRAME.assign(Summe=20, Trefferquote=100 * RECALL + 0.01).to_csv(),
    "scores as text": FRAME.assign(Error=1 - RECALL, Rate="6 / 20").to_csv(),
    "rows say predicted": FRAME.T.add_prefix("true_").add_prefix("pred_", axis=0).to_csv(),
    "rows alone say predicted": FRAME.T.add_suffix(" (predicted)", axis=0).to_csv(),
    "columns alone say true": FRAME.T.add_prefix("Actual: ").to_csv(),
    "prefixes and totals": with_margin(
        FRAME.T.add_prefix("true ").add_prefix("pred. ", axis=0), "Total", COUNTS.T
    ).to_csv(),
    "corner says predicted": FRAME.T.to_csv(index_label="Predicted"),
    "corner says both": FRAME.to_csv(index_label="Actual \\ Predicted"),
    "corner says both, turned": FRAME.T.to_csv(index_label="pred/true"),
    "corner over a title": FRAME.to_csv(index_label="Predicted").replace("\n", "\nActual\n", 1),
    "title over the columns": ",Reference\n" + FRAME.T.to_csv(),
    "titles in merged cells": ",,Actual\n,"
    + FRAME.T.to_csv().replace("\n", "\n,").replace(",bus,14", "Predicted,bus,14"),
    "dots for blanks": FRAME.rename(columns={"cat, big": "cat..big"}).to_csv(),
    "weka": WEKA,
    "row numbers": LABELS.to_csv(index_label="n"),
    "shuffled row numbers": LABELS.sample(frac=1, random_state=0).to_csv(index_label="n"),
    "counts named n": LABELS.value_counts().rename("n").to_csv(),
    "recall": FRAME.assign(Recall=0.7).to_csv(),
    "pivot table": "Count,Column labels\n" + FRAME.replace(0, np.nan).to_csv(index_label="Rows"),
    "title and note": "Run 7\n\n" + FRAME.to_csv() + "\nMade in May\n",
    "decimal commas": FRAME.astype(float).to_csv(sep=";", decimal=","),
    "numpy with names": savetxt(COUNTS, delimiter=";", header=";".join(NAMES)),
    "labels": LABELS.to_csv(),
    "labels swapped": LABELS.assign(score=0.5)[["score", "y_pred", "y_true"]].to_csv(index=False),
    "labels from R": LABELS.to_csv(index_label=False),
    "labels alone": LABELS.to_csv(index=False, header=False),
    "foreign labels": LABELS.to_csv(index=False, header=["wahr", "erkannt"]),
    "labels with counts": LABELS.value_counts().to_csv(),
    "two files joined": LABELS[:30].to_csv(index=False) + LABELS[30:].to_csv(index=False),
}
NUMBERED = {
    "numpy": savetxt(COUNTS),
    "numpy commas": savetxt(COUNTS, fmt="%d", delimiter=","),
    "printed": str(COUNTS),
    "bare totals": savetxt(WITH_TOTALS, fmt="%d", delimiter=","),
    "pandas numbered": pd.DataFrame(COUNTS).to_csv(),
    "pandas numbered, no index": pd.DataFrame(COUNTS).to_csv(index=False),
    "crosstab": pd.crosstab(TRUE, GUESS, margins=True).to_csv(),
    "float labels": pd.DataFrame({"label": TRUE, "prediction": GUESS * 1.0}).to_csv(),
    "numpy labels": savetxt(np.c_[TRUE, GUESS]),
}


@pytest.mark.parametrize("form", NAMED | NUMBERED)
def test_every_form_gives_the_same_matrix(file, form):
    names, confusion = read_mistakes(file((NAMED | NUMBERED)[form]))
    assert names == (NAMES if form in NAMED else NUMBERS)
    np.testing.assert_array_equal(confusion, COUNTS)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    counts=st.integers(2, 5).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 4))),
    named=st.booleans(),
    sides=st.sampled_from([(True, True), (True, False), (False, False)]),
    separator=st.sampled_from(",;\t"),
)
def test_small_counts_are_never_taken_for_names(tmp_path_factory, counts, named, sides, separator):
    counts = counts + np.eye(len(counts), dtype=int)
    names = list("abcde" if named and any(sides) else "01234")[: len(counts)]
    path = tmp_path_factory.getbasetemp() / "small.csv"
    pd.DataFrame(counts, names, names).to_csv(path, sep=separator, header=sides[0], index=sides[1])
    found, confusion = read_mistakes(path)
    assert found == names
    np.testing.assert_array_equal(confusion, counts)


def test_a_category_may_be_missing_from_either_side(file, caplog):
    names, confusion = read_mistakes(file(",a,Bee\na,3,1\nbee,2,0\nc,1,0\n"))
    assert names == ["a", "bee", "c", "Bee"]
    assert confusion.tolist() == [[3, 0, 0, 1], [2, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]
    assert "never the true category: 'Bee'. Did you mean 'bee'?" in caplog.text
    assert "look alike, but are kept apart: 'bee', 'Bee'" in caplog.text


@pytest.mark.parametrize("name", ["ALL", "sum", "n", "error", "hat", "guess", "output", "pred_x"])
@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize("totals", [False, True])
def test_a_category_may_be_named_like_a_margin_or_a_heading(file, name, place, totals):
    names = [*NAMES[:place], name, *NAMES[place + 1 :]]
    frame = pd.DataFrame(COUNTS, names, names)
    frame = with_margin(frame, "Total", COUNTS) if totals else frame
    found, confusion = read_mistakes(file(frame.to_csv(index_label="true")))
    assert (found, confusion.tolist()) == (names, COUNTS.tolist())


@pytest.mark.parametrize("normalize", ["index", "columns", "all"])
def test_the_margins_of_rates_are_left_out(file, normalize):
    frame = pd.crosstab(LABELS.y_true, LABELS.y_pred, margins=True, normalize=normalize).round(2)
    names, confusion = read_mistakes(file(frame.to_csv()))
    assert (names, confusion.tolist()) == (NAMES, frame.to_numpy()[:4, :4].tolist())


def test_a_matrix_headed_as_turned_is_turned_only_once(file):
    path = file(FRAME.T.to_csv(index_label="Predicted"))
    np.testing.assert_array_equal(read_mistakes(path, transpose=True)[1], COUNTS)


@pytest.mark.parametrize(
    ("cells", "decimal", "values"),
    [
        ("1,234;5", ".", [1234, 5]),
        ("1,234;5", ",", [1.234, 5]),
        ("1.234;0,5", None, [1234, 0.5]),
        ("1,234.5;1 000", None, [1234.5, 1000]),
        ("87,5 %;12,5%", None, [0.875, 0.125]),
        ("nan;nan", None, [0, 0]),
    ],
)
def test_numbers_in_any_notation(file, cells, decimal, values):
    path = file(f";a;b\na;{cells}\nb;0;1\n")
    assert read_mistakes(path, decimal=decimal)[1][0].tolist() == values


def test_columns_can_be_named_and_a_matrix_turned(file):
    path = file(LABELS.set_axis(["is", "seen as"], axis=1).to_csv())
    np.testing.assert_array_equal(read_mistakes(path, "is", "Seen as")[1], COUNTS)
    with pytest.raises(UserError, match="Did you mean 'seen as'"):
        read_mistakes(path, "is", "seen_as")
    turned = read_mistakes(file(FRAME.T.to_csv()), transpose=True)[1]
    np.testing.assert_array_equal(turned, COUNTS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",a,b\na,1,2\nb,x,3\n", "line 3: 'x' is not a number"),
        ("1,2,x,4\n1,2,3,4\n1,2,3,4\n1,2,3,4\n", "line 1: 'x' is not a number"),
        (",a,b\n\na,1,-2\nb,0,3\n", "line 3: '-2' is negative"),
        (",a,b\na,1,nan\nb,0,3\n", "line 2: 'nan' is not a number"),
        (",a,b\na,1,1e999\nb,0,3\n", "line 2: '1e999' is not a number"),
        (";a;b\na;1,234;2\nb;0;3\n", "line 2: '1,234' could have decimals or thousands"),
        (";a;b\na;0,5;2\nb;0.5;3\n", "line 3: '0.5' is not a number, given that"),
        (",a,b,c\na,1,2,3\nb,1,2\nc,1,2,3\n", "line 3: this row has 3 cells"),
        (",a,b,c\na,1,2,3\nb,1,2,3\nc\n", "line 4: this row has 1 cells"),
        (",a,b\na,1,2\na,0,3\n", "line 3: a second row is named 'a'"),
        (",a,b\nx,1,2\ny,0,3\n", "Give them the same names"),
        ("5,2,1\n2,7,4\n", "2 rows and 3 columns"),
        (",a,b\na,0,0\nb,0,0\n", "only zeros"),
        ("true,predicted\na,b\nb,\n", "line 3: the predicted label is missing"),
        ("true,predicted\na,b\nb,a,c\n", "line 3: this row has 3 cells"),
        ("true,predicted\na,0\nb,1\n", "no name in common"),
        ("true,predicted\na,a\n", "fewer than two categories"),
        ("true,predicted\n", "no rows"),
        ("true,pred,prediction\na,b,a\n", "Name one with --predicted"),
        ("file,is,seen\nx.jpg,a,b\ny.jpg,b,a\n", "--true and --predicted"),
        ("n,true,pred\n1,a,a\n2,a,b\n3,b,b\n", "could number the rows, or count"),
        (",a,b,All\na,5,1,7\nb,1,5,9\nAll,8,8,30\n", "a category, or totals that do not add up"),
        ("Predicted,a,b\na,0.9,0.1\nb,0.4,0.6\n", "give --transpose; if not"),
        ("hello\n", "neither a matrix"),
    ],
)
def test_a_malformed_table_gets_its_row_and_cause(file, text, cause):
    with pytest.raises(UserError, match=cause):
        read_mistakes(file(text))


@pytest.fixture
def run(file, tmp_path):
    def run(text, *arguments):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        words = map(str, [file(text), "-o", tmp_path / "out", *arguments])
        assert command.run(parser.parse_args(words)) == 0
        return tmp_path / "out"

    return run


def test_the_command_writes_a_supported_tree(run, file, capsys):
    groups = file("category,group\nbus,road\ncar,road\ndog,pet\n", "groups.csv")
    out = run(LABELS.to_csv(), "--groups", groups)
    tree = read_newick(out / "upgma.nwk", NAMES)
    assert sorted(sorted(tree.leaves(node)) for node in tree.level(1)) == [[0, 1], [2, 3]]
    assert tree.support[4:6].tolist() == [1, 1]
    assert (out / "upgma.pdf").read_bytes().startswith(b"%PDF")
    assert "cat, big" in (out / "upgma.html").read_text(encoding="utf-8")
    assert "Triplet agreement: 1.000, on 3 categories" in capsys.readouterr().out


def test_a_subset_keeps_the_rates_of_the_full_matrix(run, file):
    subset = file("car\ncat, big\n", "subset.txt")
    out = run((FRAME / 20).to_csv(), "--subset", subset, "-m", "nj", "--distance", "log")
    tree = read_newick(out / "nj.nwk")
    assert (sorted(tree.names), tree.support) == (NAMES[1:3], None)
    assert [row["a_as_b"] for row in read_table(out / "confused_pairs.tsv")] == ["0.05"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-m upmga", "Did you mean 'upgma'"),
        ("--phylip-global", "Use --method fitch"),
        ("-m spectral --branches 1", "Give 2 or more"),
        ("--replicates 5", "support needs counts"),
    ],
)
def test_options_that_cannot_work_are_refused(run, arguments, cause):
    with pytest.raises(UserError, match=cause):
        run((FRAME / 20).to_csv(), *arguments.split())


def test_a_matrix_past_the_limit_is_refused_on_its_first_rows(run):
    names = [f"c{k}" for k in range(10_001)]
    rows = [["", *names], *([name, *"1" * 10_001] for name in names[:25])]
    # Reading to the end would meet the open quote first.
    text = "".join(",".join(row) + "\n" for row in rows) + '"\n\n'
    with pytest.raises(UserError, match="10,001 categories, and the limit is 10,000"):
        run(text)


@pytest.mark.parametrize("margin", ["All", "Gesamt"])
def test_names_and_totals_do_not_count_towards_the_limit(file, margin):
    counts, widths = np.eye(30, dtype=int), []
    names = [f"c{k}" for k in range(30)]
    path = file(with_margin(pd.DataFrame(counts, names, names), margin, counts).to_csv())
    assert read_mistakes(path, check_width=widths.append)[0] == names
    assert widths == [30]


@pytest.mark.slow
def test_a_table_of_more_categories_than_a_matrix_may_have_stays_sparse(run, file):
    text = "true,predicted\nc7,c9\n" + "".join(f"c{k},c{k}\n" for k in range(12_000))
    groups = "category,group\n" + "".join(f"c{k},g{k // 100}\n" for k in range(12_000))
    tracemalloc.start()
    out = run(text, "-m", "given", "--given-tree", file(groups, "groups.csv"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300e6  # the full matrix would take 1.2 GB
    assert len(read_newick(out / "given.nwk").names) == 12_000
    assert (out / "confused_pairs.tsv").read_text().split()[5:] == [
        "c7",
        "c9",
        "0.25",
        "0.5",
        "0.0",
    ]


@pytest.mark.slow
def test_too_many_labels_are_refused_in_little_memory_and_a_subset_works(run, file):
    text = "true,predicted\n" + "".join(f"c{k},c{k ^ 1}\n" for k in range(19_000))
    tracemalloc.start()
    with pytest.raises(UserError, match="up to 5,000 categories, not 19,000"):
        run(text, "--method", "nj")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # the full matrix would take 2.9 GB
    out = run(text, "--subset", file("c0\nc1\nc2\n", "subset.txt"), "--replicates", 0)
    assert sorted(read_newick(out / "upgma.nwk").names) == ["c0", "c1", "c2"]


@pytest.mark.slow
def test_the_default_method_takes_thousands_of_labels(run):
    out = run(
        "true,predicted\n" + "".join(f"c{k},c{k ^ 1}\n" for k in range(6000)), "--replicates", 1
    )
    tree = read_newick(out / "upgma.nwk")
    numbers = np.argsort([int(name[1:]) for name in tree.names])
    assert (tree.parents[numbers[::2]] == tree.parents[numbers[1::2]]).mean() > 0.99
