import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from test_taxonomy_newick import random_tree

from vistax.taxonomy.naming import named, typical_members
from vistax.taxonomy.newick import parse_newick, read_newick, write_newick
from vistax.taxonomy.tree import Tree


def by_members(tree):
    return {
        frozenset(tree.names[leaf] for leaf in tree.leaves(node)): label
        for node, label in enumerate(tree.labels)
    }


def test_groups_are_named_by_their_typical_members():
    tree = parse_newick("((panda,(lobster,(crayfish,crab))),(bus,car)vehicles);", "t")
    affinity = 9 * np.eye(6)  # being recognised does not make a category typical
    affinity[0, 0] = 99
    affinity[[2, 1, 1, 0, 0], [3, 3, 2, 1, 4]] = 4, 3, 1, 1, 2
    tree = named(tree, sparse.csr_array(affinity))
    assert tree.labels[:6] == tree.names
    assert set(tree.labels[6:]) == {
        "crab or crayfish",
        "crab, crayfish or lobster",
        "crab, crayfish and 2 more",
        "crab, crayfish and 4 more",
        "vehicles",
    }


@pytest.mark.parametrize("count", [2, 3, 4, 5, 8, 9, 16, 17, 33, 70])
def test_typical_members_match_the_direct_sum(count):
    rng = np.random.default_rng(count)
    tree = random_tree([f"c{k:02}" for k in range(count)], count)
    affinity = rng.integers(1, 9, (count, count)) * (rng.random((count, count)) < 0.3)
    mutual = (affinity + affinity.T) * (1 - np.eye(count))
    for node, found in enumerate(typical_members(tree, sparse.csr_array(affinity))):
        members = sorted(tree.leaves(node))
        assert found == sorted(members, key=lambda leaf: -mutual[leaf, members].sum())[:3]


def test_names_do_not_depend_on_the_numbering(tmp_path):
    tree = random_tree([f"c{k}" for k in range(40)])
    affinity = sparse.csr_array(np.random.default_rng(0).poisson(0.1, (40, 40)))
    write_newick(tree, tmp_path / "tree.nwk")
    back = read_newick(tmp_path / "tree.nwk")
    order = [tree.names.index(name) for name in back.names]
    assert by_members(named(back, affinity[order][:, order])) == by_members(named(tree, affinity))
    assert by_members(named(back, None)) == by_members(named(tree, None))


def test_a_name_in_use_is_not_given_again():
    tree = named(parse_newick("((a,b),'a or b');", "t"), None)
    assert tree.labels[3] == "b or a"
    assert named(tree, None).labels == tree.labels


def test_a_deep_tree_has_distinct_names():
    count = 5000
    inner = [(0, 1)] + [(count + step, step + 2) for step in range(count - 2)]
    tree = Tree(tuple(map(str, range(count))), ((),) * count + tuple(inner))
    labels = named(tree, sparse.random_array((count, count), density=1e-3, rng=0).tocsr()).labels
    assert len(set(labels)) == len(tree.children)
    assert labels[-1].endswith(" and 4,998 more")


def test_importing_it_loads_no_scipy():
    code = "import sys, vistax.taxonomy.naming; sys.exit('scipy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
