import numpy as np
import pytest

from vistax.errors import UserError
from vistax.taxonomy import given
from vistax.taxonomy.given import read_given, read_groups
from vistax.taxonomy.subset import read_subset

NAMES = ("car", "great dane", "pug", "café_cat", "bus")
DOGS, WHEELS = frozenset({"great dane", "pug"}), frozenset({"car", "bus"})
NESTED = {DOGS, DOGS | {"café_cat"}, WHEELS}
ROWS = [
    ("great dane", "animal", "dog"),
    ("pug", "animal", "dog"),
    ("café_cat", "animal", "other"),
    ("car", "thing", "other"),
    ("bus", "thing", "other"),
    ("tram", "thing", "rail"),
]
HEADING = ("category", "kind", "subkind")


@pytest.fixture
def file(tmp_path):
    def file(text, name="given.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return file


def table(rows, columns=(0, 1, 2), separator=","):
    return "".join(separator.join(row[i] for i in columns) + "\n" for row in rows)


def groups(tree):
    assert tree.names == NAMES
    return {frozenset(NAMES[i] for i in tree.leaves(n)) for n in range(len(NAMES), tree.root)}


@pytest.mark.parametrize(
    "text",
    [
        "(((great_dane,pug),'café_cat'),((car,tram),bus));",
        "\ufeff(((great dane, pug)dogs, cafe\u0301_cat)pets,\r\n(car, bus));\r\n",
        table([HEADING, *ROWS]),
        table(ROWS, separator="\t"),
        table([HEADING, *ROWS], (0, 2, 1), ";"),
        table([HEADING, *ROWS], (1, 2, 0)),
        "My groups\n\n" + table([HEADING, *ROWS]).replace("other", ""),
        table([(str(i or ""), *row) for i, row in enumerate([HEADING, *ROWS])], range(4)),
    ],
)
def test_every_spelling_gives_the_same_tree(file, text):
    assert groups(given.build(np.eye(5), NAMES, None, given_tree=file(text))) == NESTED


def test_an_exact_name_beats_one_with_underscores(file):
    tree = read_given(file("((a_b,c),'a b');"), ["a b", "a_b", "c"])
    assert tree.children[3] == (1, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("((Pug,great_dane),(car,bus));", "lacks 2 of the 5 categories: 'pug', 'café_cat'.*'Pug'"),
        (table([HEADING, *ROWS[1:]]), "lacks 1 of the 5 categories: 'great dane'"),
        (table([HEADING, *ROWS]) + "pug,thing,toy\n", "line 8: 'pug' is already in another"),
        (table([HEADING, *ROWS]) + ",thing,toy\n", "line 8: the category is empty"),
        (table([HEADING, *ROWS]) + "a,b,thing,toy\n", "line 8: there are more cells"),
        ("car\nbus\n", "one column"),
        ("#NEXUS\nbegin trees;", "Export the tree as Newick"),
    ],
)
def test_mistakes_are_named(file, text, cause):
    with pytest.raises(UserError, match=cause):
        read_given(file(text), NAMES)


def test_doubtful_groups_are_pointed_out(file, caplog):
    read_groups(file("category,group\na,Pet\nb,pet\nc,\n"))
    assert "kept apart: 'Pet', 'pet'" in caplog.text
    assert "empty for 'c'" in caplog.text


def test_the_file_is_needed(tmp_path):
    with pytest.raises(UserError, match="needs given_tree"):
        given.build(np.eye(5), NAMES, None)
    with pytest.raises(UserError, match="check the path"):
        read_given(tmp_path / "absent.nwk", NAMES)


@pytest.mark.parametrize("heading", [[], [HEADING]])
def test_reference_groups_may_cover_some_categories(file, heading):
    path = file(table([*heading, *ROWS[1:]], (0, 1), "\t"))
    assert read_groups(path) == {name: kind for name, kind, _ in ROWS[1:]}
    assert read_groups(path, ["café cat", "car", "x"]) == {"café cat": "animal", "car": "thing"}
    with pytest.raises(UserError, match="two or more groups"):
        read_groups(path, ["x", "y"])


def test_a_subset_is_a_list_or_a_table(file):
    assert read_subset(file("c\na, b\n"), ["a", "a, b", "c"]) == [1, 2]
    assert read_subset(file(table([HEADING, *ROWS[:3]])), NAMES) == [1, 2, 3]
    with pytest.raises(UserError, match=r"line 2: there is no category 'pugs'.*'pug'"):
        read_subset(file("car\npugs\n"), NAMES)


@pytest.mark.parametrize(
    "text",
    [
        "(((great_dane,pug)dog,('café_cat')other)animal,((car,bus)other,(tram)rail)thing);",
        table([HEADING, *ROWS]),
    ],
)
def test_groups_keep_the_users_names(file, text):
    tree = read_given(file(text), NAMES)
    assert tree.labels[:5] == NAMES
    assert {
        label: {NAMES[leaf] for leaf in tree.leaves(node)}
        for node, label in enumerate(tree.labels[5:], 5)
    } == {"dog": DOGS, "animal": DOGS | {"café_cat"}, "other": WHEELS, "": set(NAMES)}
