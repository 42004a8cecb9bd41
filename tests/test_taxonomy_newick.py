import re
from dataclasses import replace

import numpy as np
import pytest
from Bio import Phylo
from hypothesis import given, settings
from hypothesis import strategies as st

from vistax.errors import UserError
from vistax.taxonomy.newick import lineages_as_newick, parse_newick, read_newick, write_newick
from vistax.taxonomy.tree import Tree

AWKWARD = ["<b>x</b>", "a,b;(c)'s", "a_b", "a b", " lead", "007", "1e5", "[x]", "a:1", "猫"]
AWKWARD += ["tab\there", "it''s", "end'", "back\\slash", "dir\\", '"q"', "%41", "$x$"]
BEYOND_BIOPYTHON = ["two\nlines", "cr\r", "'s-Gravenhage", "a\\'b", "my dir\\", "caf\udce9"]


def random_tree(names, seed=0):
    rng = np.random.default_rng(seed)
    children, free = [()] * len(names), list(range(len(names)))
    while len(free) > 1:
        rng.shuffle(free)
        count = rng.integers(2, 4)
        children.append(tuple(free[:count]))
        free = [*free[count:], len(children) - 1]
    lengths, support = rng.random((2, len(children)))
    lengths[-1] = 0
    support[: len(names)] = support[-1] = np.nan
    return Tree(tuple(names), tuple(children), lengths, support)


def branches(tree):
    support = np.full(len(tree.children), -1) if tree.support is None else tree.support
    return {
        tuple(tree.names[leaf] for leaf in tree.leaves(node)): (
            tree.lengths[node],
            np.nan_to_num(support[node], nan=-1),
        )
        for node in range(len(tree.children))
    }


def biopython_branches(path):
    with path.open(encoding="utf-8") as file:
        tree = Phylo.read(file, "newick")
    return [
        (
            tuple(leaf.name for leaf in clade.get_terminals()),
            (clade.branch_length or 0, -1 if clade.confidence is None else clade.confidence),
        )
        for clade in tree.find_clades()
    ]


def test_biopython_reads_the_same_tree(tmp_path):
    tree = random_tree(AWKWARD)
    write_newick(tree, tmp_path / "tree.nwk")
    assert dict(biopython_branches(tmp_path / "tree.nwk")) == branches(tree)


def test_names_that_biopython_cannot_hold_do_not_break_its_tree(tmp_path):
    tree = random_tree(BEYOND_BIOPYTHON + AWKWARD)
    write_newick(tree, tmp_path / "tree.nwk")
    theirs = dict(biopython_branches(tmp_path / "tree.nwk"))
    assert sorted(theirs.values()) == sorted(branches(tree).values())
    assert all((name,) in theirs for name in AWKWARD)
    assert branches(read_newick(tmp_path / "tree.nwk")) == branches(tree)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(
        st.text("'\\[](),:; \n%a_", min_size=1) | st.text(min_size=1),
        min_size=2,
        max_size=8,
        unique=True,
    )
)
def test_any_names_come_back(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "any.nwk"
    tree = random_tree(names)
    write_newick(tree, path)
    back = read_newick(path, names)
    assert back.names == tree.names
    assert branches(back) == branches(tree)
    assert sorted(each for _, each in biopython_branches(path)) == sorted(branches(tree).values())


def test_a_deep_caterpillar(tmp_path):
    count = 1623
    inner = [(0, 1)] + [(count + step, step + 2) for step in range(count - 2)]
    tree = Tree(tuple(map(str, range(count))), ((),) * count + tuple(inner))
    write_newick(tree, tmp_path / "tree.nwk")
    back = read_newick(tmp_path / "tree.nwk", tree.names)
    assert (back.children, back.lengths, back.support) == (tree.children, None, None)


def test_numbering_depends_on_the_shape_alone(tmp_path):
    write_newick(replace(random_tree(AWKWARD), support=None), tmp_path / "a.nwk")
    first = read_newick(tmp_path / "a.nwk", AWKWARD)
    write_newick(first, tmp_path / "b.nwk")
    assert read_newick(tmp_path / "b.nwk", AWKWARD).children == first.children


def test_other_programs_spellings():
    text = "[&R] ((great dane:1., pug:2e-1)95:1,\r\n (cat's_eye:1,x:1)pets:2)\n"
    tree = parse_newick(text, "t", ["pug", "great dane", "cat's_eye"])
    assert branches(tree)["great dane", "pug"] == (1, 0.95)
    assert branches(tree)["cat's_eye",] == (3, -1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no Newick tree"),
        ("((a,b),c;", "character 9: the tree ends with a '(' still open"),
        ("(a,b),c);", "outside the tree's brackets"),
        ("(a,b);(a,b);", "Keep one tree"),
        ("(a,\nb\nc);", "line 3, character 1: 'c' is out of place"),
        ("(a (big),b);", "'(' is out of place"),
        ("(a:x,b);", "'x' is not a branch length"),
        ("('a,b);", "out of place"),
        ("(a,b,);", "no name"),
        ("(a,(b,a));", "two leaves named 'a'"),
    ],
)
def test_malformed_trees_are_explained(text, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        parse_newick(text, "t")


def group_names(tree):
    return {
        tuple(tree.names[leaf] for leaf in tree.leaves(node)): tree.labels[node]
        for node in range(len(tree.names), len(tree.children))
    }


@pytest.mark.parametrize("supported", [True, False])
def test_names_of_groups_come_back_and_leave_support_readable(tmp_path, supported):
    tree = random_tree([f"c{k}" for k in range(70)])
    pool = ["", "95", "1/2", *AWKWARD, *BEYOND_BIOPYTHON]
    inner = [pool[node % len(pool)] for node in range(70, len(tree.children))]
    assert set(inner) == set(pool)
    tree = replace(tree, labels=(*tree.names, *inner), support=tree.support if supported else None)
    write_newick(tree, tmp_path / "tree.nwk")
    back = read_newick(tmp_path / "tree.nwk", tree.names)
    assert group_names(back) == group_names(tree)
    assert branches(back) == dict(biopython_branches(tmp_path / "tree.nwk")) == branches(tree)


def test_support_is_not_a_name_and_the_narrowest_name_is_kept():
    tree = parse_newick("((((a,b))dogs,x)pets,((c,d)81.5/95,(e)lone)90)life;", "t", "abcde")
    assert tree.labels[:5] == tuple("abcde")
    assert {"".join(key): name for key, name in group_names(tree).items() if name} == {
        "ab": "dogs",
        "abcde": "life",
    }
    assert parse_newick("((a,b)0.9,c);", "t").labels is None


def test_folders_name_their_groups_even_with_numbers():
    text = lineages_as_newick({"a": ["2019", "7"], "b": ["2019", "7"], "c": ["2019"], "d": []})
    tree = parse_newick(text, "t")
    assert sorted(group_names(tree).values()) == ["", "2019", "7"]
    assert tree.support is None
