"""TAX's sampler, against exact enumeration, direct formulas and planted trees."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_taxonomy import plant
from scipy.stats import chisquare
from sklearn.metrics import adjusted_rand_score

from vistax.studies.unsupervised.chain import halves, run_chain, start_state
from vistax.studies.unsupervised.description import description_length
from vistax.studies.unsupervised.fitted import estimate, word_counts
from vistax.studies.unsupervised.outcomes import Outcome, best, length_table, likelihood_table
from vistax.studies.unsupervised.sampler import Sampler
from vistax.studies.unsupervised.state import Prior, make_state


def joint(bags, paths, level, topic, prior):
    """The probability of a whole state, as the model's story tells it: one draw at a time."""
    seen, probability, draws = Counter(), 1.0, zip(level, topic, strict=True)
    for bag, path in zip(bags, map(tuple, paths), strict=True):
        nodes = [path[: k + 1] for k in range(prior.levels)]
        for node in nodes[1:]:
            probability *= (seen[node] or prior.gamma) / (seen[node[:-1]] + prior.gamma)
        seen.update(nodes)
        for word, (k, z) in zip(bag, draws, strict=False):
            keys = ("mixture", nodes[k], z), ("mixture", nodes[k]), ("topic", z, word), ("topic", z)
            a, b, c, d = (seen[key] for key in keys)
            probability *= (a + prior.alpha) / (b + prior.topics * prior.alpha) / prior.levels
            probability *= (c + prior.epsilon) / (d + prior.words * prior.epsilon)
            seen.update(keys)
    return probability


def shape(paths):
    """For each pair of three images, the number of nodes that they share."""
    ways = np.array(paths)
    return tuple(np.cumprod(ways == np.roll(ways, 1, axis=0), axis=1).sum(axis=1).tolist())


def test_the_chain_visits_states_as_often_as_exact_enumeration_says():
    bags, prior = [np.array([0, 0]), np.array([0]), np.array([1])], Prior(3, 2, 2, 0.8, 0.15, 0.1)

    def traits(level, topic):
        return (
            level[0] == level[1],
            level[0] == level[2],
            topic[0] == topic[2],
            topic[0] == topic[3],
        )

    ways = list(product([0], range(3), range(3)))
    trees = {shape(paths): paths for paths in product(ways, repeat=3)}
    assert len(trees) == 12
    exact = Counter()
    for level, topic in product(product(range(3), repeat=4), product(range(2), repeat=4)):
        for name, paths in trees.items():
            exact[name, traits(level, topic)] += joint(bags, paths, level, topic, prior)

    rng = np.random.default_rng(0)
    state = start_state(bags, "random", prior, rng)
    sampler, visits, samples = Sampler(state, prior, rng), Counter(), 20_000
    for _ in range(samples):
        for _ in range(4):  # so that samples are as good as independent
            sampler.sweep()
        visits[shape(state.paths), traits(state.level.tolist(), state.topic.tolist())] += 1
    expected = samples * np.array(list(exact.values())) / exact.total()
    assert chisquare([visits[key] for key in exact], expected).pvalue > 0.01


small_bags = st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=6), min_size=2, max_size=7)


def swept(bags, levels, seed):
    bags, prior = [np.sort(bag) for bag in bags], Prior(levels, 3, 4, 1.5, 0.4, 0.2)
    rng = np.random.default_rng(seed)
    state = start_state(bags, "random", prior, rng)
    for _ in range(5):
        Sampler(state, prior, rng).sweep()
    return bags, state, prior


@given(small_bags, st.integers(1, 4), st.integers(0, 99))
def test_the_description_length_is_minus_log2_of_the_joint_probability(bags, levels, seed):
    """The formula reads no running count, so this also shows that sweeps keep them right."""
    bags, state, prior = swept(bags, levels, seed)
    bits = description_length(state, prior)
    total = -np.log2(joint(bags, state.paths, state.level, state.topic, prior))
    assert bits["total"] == pytest.approx(total)
    assert bits["level"] == pytest.approx(len(state.word) * np.log2(levels))
    assert bits["tree"] == pytest.approx(
        -np.log2(joint([[]] * len(bags), state.paths, [], [], prior))
    )
    assert min(bits.values()) > -1e-9


@given(small_bags, st.integers(2, 4), st.integers(0, 99))
def test_a_leaf_predicts_one_more_image_as_the_joint_probability_does(bags, levels, seed):
    bags, state, prior = swept(bags, levels, seed)
    fitted, leaves = estimate(state, prior)

    def with_one_more(path, word, k, z):
        draws = [*state.level, k], [*state.topic, z]
        return joint([*bags, [word]], [*state.paths, path], *draws, prior)

    ways = [state.paths[leaves == leaf][0] for leaf in range(len(fitted.branches))]
    choices = list(product(range(levels), range(prior.topics)))
    chances = np.array([sum(with_one_more(way, 2, *c) for c in choices) for way in ways])
    folded = fitted.fold_in(word_counts([np.array([2])], prior.words))[0]
    assert np.exp(folded) == pytest.approx(chances / chances.sum())
    assert np.exp(fitted.log_words).sum(axis=1) == pytest.approx(1)


def agreement(paths, found):
    """The adjusted Rand index at each level below the root."""

    def nodes(ways, level):
        return [str(way[: level + 1]) for way in ways]

    return [adjusted_rand_score(nodes(paths, k), nodes(found, k)) for k in range(1, paths.shape[1])]


@pytest.mark.parametrize(("seed", "branches"), [(10, (3, 2)), (11, (2, 3))])
def test_a_planted_tree_is_recovered_and_unseen_images_fall_into_it(seed, branches):
    rng = np.random.default_rng(seed)
    bags, paths, _, _, prior = plant(rng, branches)
    outcome = run_chain(bags[:90], bags[90:], "greedy", prior, 100, rng)
    leaves = outcome.fitted.fold_in(word_counts(bags, prior.words)).argmax(axis=1)
    found = np.insert(outcome.fitted.branches[leaves], 0, 0, axis=1)
    assert min(agreement(paths[:90], found[:90]) + agreement(paths[90:], found[90:])) >= 0.9


def test_a_chain_that_starts_at_the_planted_tree_stays_there():
    rng = np.random.default_rng(12)
    bags, paths, level, topic, prior = plant(rng)
    state = make_state(halves(bags)[0], paths, level[:, ::2].ravel(), topic[:, ::2].ravel(), prior)
    sampler = Sampler(state, prior, rng)
    for _ in range(100):
        sampler.sweep()
        assert min(agreement(paths, state.paths)) >= 0.9


def test_held_out_halves_and_test_images_change_only_their_own_likelihoods():
    bags, _, _, _, prior = plant(np.random.default_rng(0), images_per_leaf=4, detections=40)
    spoiled = [np.where(np.arange(len(bag)) % 2, 0, bag) for bag in bags]
    one, other = (
        run_chain(train[:20], test, "random", prior, 5, np.random.default_rng(1))
        for train, test in ((bags, bags[20:]), (spoiled, spoiled[20:]))
    )
    assert np.array_equal(one.fitted.log_words, other.fitted.log_words)
    changed = {key for key, value in one.trace[-1].items() if value != other.trace[-1][key]}
    assert changed == {"train_holdout", "test_holdout"}
    assert [row["iteration"] for row in one.trace] == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("start", ["greedy", "random"])
def test_blank_images_of_one_detection_make_a_tree_too(start):
    bags = [np.zeros(1, np.uint16)] * 5
    prior = Prior(4, 2, 3, 0.01, 1.0, 0.01)
    outcome = run_chain(bags[1:], bags[:1], start, prior, 20, np.random.default_rng(0))
    assert outcome.fitted.names() == ["root/1/1/1"]
    assert np.isnan(outcome.trace[-1]["train_holdout"])


def test_the_chain_is_chosen_by_its_description_length():
    def outcome(levels, bits):
        fitted = estimate(*swept([[0], [1]], levels, 0)[1:])[0]
        return Outcome(fitted, [{"train_holdout": bits, "test_holdout": bits}], {"total": bits})

    chains = [outcome(2, 5), outcome(2, 4), outcome(1, 6)]
    assert best(chains) is chains[1]
    assert [row["chosen"] for row in likelihood_table(chains[:2])] == [0, 1]
    assert [(row["levels"], row["total"]) for row in length_table(chains)] == [(1, 6), (2, 4)]
