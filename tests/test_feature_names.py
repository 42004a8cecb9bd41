"""How features are chosen, named and combined."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vistax.errors import UserError
from vistax.features.choice import resolve_choice
from vistax.features.combination import join_vectors, parts_of
from vistax.features.methods import FEATURES
from vistax.match.methods import match_function
from vistax.settings.check import check_settings
from vistax.workflow.plan.paths import WILDCARDS

weights = st.floats(1e-6, 1e6)


def name_of(text):
    return resolve_choice(text, str)[0]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("spm@3", "spm"),
        ("facebook/dinov2-small", "dinov2"),
        ("google/vit-base-patch16-224", "google--vit-base-patch16-224"),
        ("spm + dinov2", "dinov2+spm"),
        ("spm@2+dinov2@6", "dinov2@0.75+spm@0.25"),
        ("spm+vlad+spm+vlad", "spm+vlad"),
    ],
)
def test_a_choice_has_one_name(typed, name):
    assert name_of(typed) == name_of(name) == name


@given(weights, weights, st.text(st.characters(exclude_characters="+@\0"), min_size=1))
def test_any_weights_and_folder_give_a_name_that_the_rules_accept(first, second, folder):
    name, folders = resolve_choice(f"spm@{first:f}+/models/{folder}x@{second:f}", str)
    assert re.fullmatch(WILDCARDS["features"], name)
    assert set(FEATURES[name].shares) == {"spm", *folders}
    share = float(f"{first:f}") / (float(f"{first:f}") + float(f"{second:f}"))
    assert FEATURES[name].shares["spm"] == pytest.approx(share, rel=2e-3)


def test_folders_with_one_name_stay_apart():
    assert name_of("/old/model") != name_of("/new/model") == name_of("/new/model/")


@given(weights, weights, weights, weights)
def test_a_combination_is_the_weighted_sum_of_its_kernels(a, b, c, d):
    settings = {"words": 3, "levels": 0, "vlad_words": 9, "vlad_dimensions": 9}
    combination = FEATURES[f"dinov2@{a:f}+spm@{b:f}+vlad@{c:f}+lab_spm@{d:f}"]
    rng, vectors, expected = np.random.default_rng(0), [], 0
    for name, share in combination.shares.items():
        if "spm" in name:
            rows = rng.dirichlet(np.ones(3 if name == "spm" else 9), 5)
            expected += share * np.minimum(rows[:, None], rows).sum(axis=2)
        else:
            rows = rng.normal(size=(5, 7))  # shorter than the table's bound
            rows /= np.linalg.norm(rows, axis=1, keepdims=True)
            expected += share * rows @ rows.T
        vectors.append(rows.astype(np.float32))
    joined = join_vectors(combination, vectors)
    kernel = match_function(parts_of(combination, settings))(joined, joined)
    np.testing.assert_allclose(kernel, expected, atol=1e-5)
    np.testing.assert_allclose(kernel.diagonal(), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"features": "dino"}, "Did you mean 'dinov2'"),
        ({"features": "spm+"}, "must be one of"),
        ({"features": "spm@0+vlad"}, "positive number"),
        ({"features": "spm@nan+vlad"}, "positive number"),
        ({"features": ["spm", "vlad"]}, r"join features with \+"),
        ({"features": "spm+precomputed", "vectors": "v.npz"}, "cannot be part of a sum"),
        ({"features": "precomputed"}, "set vectors"),
        ({"vectors": "v.npz"}, "features=precomputed"),
        ({"labels": "labels.csv"}, "set images"),
        ({"compare": "spm,vald"}, "Did you mean 'vlad'"),
    ],
)
def test_mistakes_get_one_line(config, message):
    with pytest.raises(UserError, match=message) as caught:
        check_settings(config)
    assert "\n" not in str(caught.value)
