import itertools
import logging
import shutil

import numpy as np
import pytest
from Bio.Phylo.TreeConstruction import DistanceMatrix, DistanceTreeConstructor
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from vistax.errors import UserError
from vistax.tables import read_table
from vistax.taxonomy import nj, phylip, upgma
from vistax.taxonomy.distances import CONVERSIONS, to_distances, write_phylip
from vistax.taxonomy.methods import build_tree
from vistax.taxonomy.phylip import fitch, kitsch
from vistax.taxonomy.phylip_setup import expected_seconds, require_phylip, rough_duration
from vistax.taxonomy.rooting import rooted
from vistax.taxonomy.tree import Tree

needs_phylip = pytest.mark.skipif(
    not (shutil.which("phylip") or shutil.which("fitch")), reason="PHYLIP is not installed"
)
FITCH, KITSCH = (pytest.param(module, marks=needs_phylip) for module in (fitch, kitsch))
METHODS = [nj, upgma, FITCH, KITSCH]


def rng():
    return np.random.default_rng(0)


def build(method, affinity, names, rng, **settings):
    name = {nj: "nj", upgma: "upgma", fitch: "fitch", kitsch: "kitsch"}[method]
    return build_tree(name, affinity, names, rng, settings)


def named(count):
    return tuple(f"a long, (awkward) name's {number}" for number in range(count))


def planted(count, seed, clock=False):
    random = np.random.default_rng(seed)
    children, free = [()] * count, list(range(count))
    lengths = random.uniform(0.1, 1, 2 * count - 1)
    heights = np.concatenate([np.zeros(count), np.cumsum(lengths[count:])])
    while len(free) > 1:
        random.shuffle(free)
        if clock:
            lengths[free[:2]] = heights[len(children)] - heights[free[:2]]
        children.append(tuple(free[:2]))
        free = [*free[2:], len(children) - 1]
    return Tree(named(count), tuple(children), lengths)


def path_lengths(tree):
    total = np.zeros((len(tree.names),) * 2)
    for node in range(tree.root):
        inside = np.isin(np.arange(len(tree.names)), tree.leaves(node))
        total += tree.lengths[node] * (inside[:, None] != inside)
    return total


def groups(tree):
    return {frozenset(tree.leaves(node).tolist()) for node in range(tree.root)}


def splits(tree):
    everything = frozenset(range(len(tree.names)))
    return {everything - group if 0 in group else group for group in groups(tree)}


def depth(tree):
    return next(level for level in itertools.count() if not tree.level(level + 1))


def blocks(count, size):
    """Categories confused within blocks alone, with each block spread through the list."""
    block = np.arange(count * size) % count
    return (block[:, None] == block) * rng().uniform(1, 2, (len(block),) * 2), block


@pytest.mark.parametrize("method", [nj, FITCH])
@pytest.mark.parametrize("count", [2, 3, 4, 7, 18])
def test_an_additive_tree_is_recovered(method, count):
    truth = planted(count, count)
    tree = method.from_distances(path_lengths(truth), truth.names, rng())
    assert tree.names == truth.names
    assert splits(tree) == splits(truth)
    np.testing.assert_allclose(path_lengths(tree), path_lengths(truth), atol=1e-3)


def test_nj_recovers_a_tree_of_several_search_blocks():
    truth = planted(200, 1)
    assert splits(nj.from_distances(path_lengths(truth), truth.names, rng())) == splits(truth)


@pytest.mark.parametrize("method", [upgma, KITSCH])
@pytest.mark.parametrize("count", [2, 3, 4, 7, 18])
def test_an_ultrametric_tree_is_recovered_with_its_root(method, count):
    truth = planted(count, count, clock=True)
    tree = method.from_distances(path_lengths(truth), truth.names, rng())
    assert groups(tree) == groups(truth)
    np.testing.assert_allclose(path_lengths(tree), path_lengths(truth), atol=1e-3)


def test_nj_agrees_with_biopython_on_distances_that_fit_no_tree():
    distances = to_distances(rng().random((20, 20)) ** 4, "log")
    lower = [row[: i + 1].tolist() for i, row in enumerate(distances)]
    theirs = DistanceTreeConstructor().nj(DistanceMatrix(list(map(str, range(20))), lower))
    sides = [frozenset(int(x.name) for x in c.get_terminals()) for c in theirs.find_clades()][1:]
    expected = {frozenset(range(20)) - side if 0 in side else side for side in sides}
    assert splits(nj.from_distances(distances, named(20), rng())) == expected


def test_upgma_weights_groups_by_their_size():
    distances = np.array([[0, 1, 2, 10], [1, 0, 2, 10], [2, 2, 0, 4], [10, 10, 4, 0.0]])
    assert upgma.from_distances(distances, named(4), rng()).lengths[3] == pytest.approx(4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("distance", CONVERSIONS)
def test_disconnected_blocks_become_branches(method, distance):
    affinity, block = blocks(4, 3)
    tree = build(method, affinity, named(12), rng(), distance=distance)
    assert {frozenset(np.flatnonzero(block == b).tolist()) for b in range(4)} <= groups(tree)


@pytest.mark.parametrize("method", METHODS)
def test_a_perfect_classifier_gets_an_even_tree_not_a_chain(method):
    assert depth(build(method, np.eye(16), named(16), rng())) <= 5


@pytest.mark.parametrize("method", [nj, upgma])
@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    affinity=st.integers(2, 9).flatmap(
        lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 0, 1e-9, 1, 2, 500]))
    ),
    distance=st.sampled_from(list(CONVERSIONS)),
    power=st.sampled_from([0.5, 1, 3]),
)
def test_any_affinity_gives_a_binary_tree(method, affinity, distance, power):
    count = len(affinity)
    distances = to_distances(affinity, distance, power)
    assert np.array_equal(distances, distances.T)
    assert np.array_equal(distances > 0, ~np.eye(count, dtype=bool))
    assert np.array_equal(distances, to_distances(4 * affinity + np.eye(count), distance, power))
    tree = build(method, affinity, named(count), rng(), distance=distance, distance_power=power)
    assert sorted(tree.leaves(tree.root)) == list(range(count))
    assert len(tree.children) == 2 * count - 1
    assert (tree.lengths >= 0).all()


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(2, 30), st.integers(0, 1000))
def test_rooting_keeps_the_tree_and_splits_it_evenly(count, seed):
    truth = planted(count, seed)
    truth.lengths[0] = 100  # an outlier, which would capture a midpoint root
    tree = rooted(truth)
    np.testing.assert_allclose(path_lengths(tree), path_lengths(truth))
    assert tree.sizes[tree.level(1)].min() >= count * 2 / 9


def test_the_phylip_file_has_short_ids_and_a_map(tmp_path):
    distances = to_distances(rng().random((5, 5)))
    write_phylip(distances, named(5), tmp_path / "d.phy", tmp_path / "d.tsv")
    count, *lines = (tmp_path / "d.phy").read_text().splitlines()
    full = {row["id"]: row["category"] for row in read_table(tmp_path / "d.tsv")}
    assert int(count) == 5
    assert tuple(full[line[:10].strip()] for line in lines) == named(5)
    np.testing.assert_allclose(np.loadtxt([line[10:] for line in lines]), distances, atol=5e-5)


@pytest.mark.parametrize("method", [FITCH, KITSCH])
@pytest.mark.parametrize("seed", range(10))
def test_minimum_evolution_finds_an_exact_tree(method, seed, caplog):
    truth = planted(12, seed, clock=method is kitsch)
    options = phylip.Options(minimum_evolution=True)
    tree = method.from_distances(path_lengths(truth), truth.names, rng(), options)
    assert splits(tree) == splits(truth)
    np.testing.assert_allclose(path_lengths(tree), path_lengths(truth), atol=1e-3)
    assert not caplog.records


@pytest.mark.parametrize("method", [FITCH, KITSCH])
def test_minimum_evolution_leaves_no_negative_branch(method):
    affinity = rng().random((12, 12)) ** 6
    tree = build(method, affinity, named(12), rng(), distance="log", phylip_minimum_evolution=True)
    assert tree.lengths.min() >= 0


@pytest.mark.parametrize("method", [FITCH, KITSCH])
def test_all_options_together_still_find_the_tree(method):
    truth = planted(9, 3, clock=True)
    options = phylip.Options(True, 2, 1.5, True, np.full((9, 9), 3))
    tree = method.from_distances(path_lengths(truth), truth.names, rng(), options)
    assert splits(tree) == splits(truth)


@pytest.mark.parametrize("method", [FITCH, KITSCH])
@pytest.mark.parametrize(
    "option",
    [{"phylip_power": 0}, {"phylip_minimum_evolution": True}, {"phylip_subreplicates": True}],
)
def test_options_of_the_fit_reach_phylip(method, option):
    affinity = rng().random((10, 10)) ** 6
    plain, other = (build(method, affinity, named(10), rng(), **o) for o in ({}, option))
    assert not np.allclose(path_lengths(plain), path_lengths(other), atol=1e-5)


@needs_phylip
@pytest.mark.parametrize("option", [{"rearrange": True}, {"jumble": 5}])
def test_a_wider_search_escapes_a_local_optimum(option):
    distances = np.triu(np.random.default_rng(2).uniform(0.3, 1, (13, 13)), 1)
    distances += distances.T

    def misfit(options):
        tree = fitch.from_distances(distances, named(13), rng(), options)
        return np.sum(((path_lengths(tree) - distances) / (distances + np.eye(13))) ** 2)

    assert misfit(phylip.Options(**option)) < misfit(phylip.Options()) - 0.1


@needs_phylip
def test_a_long_run_is_announced(monkeypatch, caplog):
    monkeypatch.setattr(phylip, "SECONDS_WORTH_A_WARNING", 0)
    with caplog.at_level(logging.WARNING):
        fitch.build(np.ones((5, 5)), named(5), rng())
    assert "fitch will take about" in caplog.text
    assert rough_duration(expected_seconds("fitch", 256)) == "about 43 minutes"


def test_without_phylip_nothing_is_substituted(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="apt install phylip"):
        require_phylip("kitsch")
    with pytest.raises(UserError, match="apt install phylip"):
        fitch.build(np.ones((2, 2)), named(2), rng())


def test_a_crash_of_phylip_is_reported(monkeypatch, tmp_path):
    (tmp_path / "fitch").write_text("#!/bin/sh\necho out of memory\nexit 3\n")
    (tmp_path / "fitch").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=r"status 3.*out of memory"):
        fitch.build(np.ones((5, 5)), named(5), rng())


@pytest.mark.parametrize(
    "setting",
    [{"distance": "lgo"}, {"distance_power": 0}, {"phylip_jumble": -1}, {"phylip_power": -1}],
)
def test_bad_settings_are_named(setting):
    with pytest.raises(UserError, match=next(iter(setting))):
        fitch.build(np.ones((5, 5)), named(5), rng(), **setting)
