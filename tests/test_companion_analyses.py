"""ROC curves, clusters, maps, scores for trees, affinity propagation, ARFF and binned labels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import histograms, intersections
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.io.arff import loadarff
from scipy.spatial.distance import pdist, squareform
from scipy.special import logsumexp
from scipy.stats import spearmanr
from sklearn.decomposition import PCA
from sklearn.externals import _arff as liac_arff
from sklearn.metrics import silhouette_score

from vistax.collection.layouts.label_column import LabelColumn
from vistax.collection.layouts.listing import list_images
from vistax.errors import UserError
from vistax.settings.check import check_settings
from vistax.studies.analyses import roc
from vistax.studies.analyses.arff import write_arff
from vistax.studies.analyses.category_map import embed
from vistax.studies.analyses.clusters import cluster_table, makeup_table
from vistax.studies.analyses.tree_scores import cophenetic_correlation, tree_scores
from vistax.taxonomy import upgma
from vistax.taxonomy.distances import CONVERSIONS, to_distances
from vistax.taxonomy.methods import build_tree
from vistax.taxonomy.newick import parse_newick

RATINGS = LabelColumn("rating", (3.5, 4, 4.5))


def test_the_area_is_the_share_of_pairs_in_order_and_curves_are_averaged_vertically():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], 50)
    splits = [rng.normal(size=(3, 150)) + lead * (truth == np.c_[:3]) for lead in (0.5, 2)]
    found = [roc.curves(scores, truth) for scores in splits]
    own, others = (np.array([s[1, (truth == 1) == side] for s in splits]) for side in (1, 0))
    areas = (own[:, :, None] > others[:, None]).mean(axis=(1, 2))
    row = roc.auc_table("abc", found)[1]
    assert [row["auc"], row["least"], row["most"]] == pytest.approx([areas.mean(), *areas])
    curve = {
        r["false_positive_rate"]: r for r in roc.curve_table("abc", found) if "b" in r.values()
    }
    for alarms in (0, 10, 37):
        hits = own > np.sort(others)[:, -alarms - 1, None]
        assert curve[alarms / 100]["true_positive_rate"] == pytest.approx(hits.mean())
    ties = roc.curves(np.zeros((3, 150)), truth)
    assert ties["auc"] == pytest.approx(0.5)
    assert ties["rates"][0] == pytest.approx(roc.FALSE_POSITIVE_RATES)


@pytest.mark.parametrize("scale", [0, 1, 1000])
@pytest.mark.parametrize("classes", [2, 5])
def test_log_odds_neither_round_off_nor_depend_on_an_images_common_term(scale, classes):
    scores = scale * np.random.default_rng(0).normal(size=(9, classes))
    rest = [logsumexp(np.delete(scores, k, axis=1), axis=1) for k in range(classes)]
    assert roc.log_odds(scores + np.c_[:9]) == pytest.approx(scores - np.transpose(rest))


def test_clusters_are_the_planted_groups_with_their_nearest_images_first():
    vectors, labels = histograms(4, 10, count=3000)
    vectors, labels = vectors[3:], labels[3:]
    images = [{"path": str(k), "category": "abcd"[label]} for k, label in enumerate(labels)]
    kernel = intersections(vectors, vectors)
    rows = cluster_table(images, kernel, 2, np.random.default_rng(0))
    makeup = [(row["cluster"], row["category"], row["share"]) for row in makeup_table(rows)]
    assert makeup == [(1, "c", 0.5), (1, "d", 0.5), (2, "b", 0.588235), (2, "a", 0.411765)]
    order = [int(row["path"]) for row in rows]
    distances = np.linalg.norm(kernel[order[:20]] - kernel[labels > 1].mean(axis=0), axis=1)
    assert [float(row["distance"]) for row in rows[:20]] == pytest.approx(sorted(distances), 1e-4)
    left, sizes, _ = np.linalg.svd(kernel - kernel.mean(axis=0))
    places = np.abs([[float(row["x"]), float(row["y"])] for row in rows])
    assert places == pytest.approx(np.abs(left[order, :2] * sizes[:2]), abs=1e-5)


def test_the_map_is_pca_and_the_other_layouts_unroll_a_spiral():
    points = np.random.default_rng(0).normal(size=(20, 5))
    found = embed(squareform(pdist(points)), "pca")
    assert np.abs(found) == pytest.approx(np.abs(PCA(2).fit_transform(points)))
    turn = np.sqrt(np.linspace(9, 170, 200))
    spiral = squareform(pdist(np.c_[turn * np.cos(turn), turn * np.sin(turn)]))
    order = {m: abs(spearmanr(embed(spiral, m)[:, 0], turn)[0]) for m in ("pca", "isomap", "lle")}
    assert min(order["isomap"], order["lle"]) > 0.99 > 0.6 > order["pca"]


@given(st.integers(2, 12), st.sampled_from(sorted(CONVERSIONS)), st.sampled_from([0, 0.2, 1]))
def test_any_affinity_has_a_map_a_tree_by_propagation_and_scores(count, distance, density):
    rng = np.random.default_rng(count)
    affinity = rng.random((count, count)) * (rng.random((count, count)) < density)
    distances = to_distances(affinity, distance)
    for method in ("pca", "isomap", "lle"):
        places = embed(distances, method)
        assert places.shape == (count, 2)
        assert np.isfinite(places).all()
    names = list(map(str, range(count)))
    tree = build_tree("affinity_propagation", affinity, names, rng, {"distance": distance})
    assert sorted(tree.leaves(tree.root)) == list(range(count))
    assert all(-1 <= row["silhouette"] <= 1 for row in tree_scores(tree, distances, 6))


def test_affinity_propagation_finds_planted_groups_of_groups():
    rng = np.random.default_rng(0)
    small = rng.permutation(np.repeat(np.arange(9), [4, 5, 6] * 3))
    affinity = 3 * (small == small[:, None]) + (small // 3 == small[:, None] // 3)
    affinity = affinity + 0.2 * rng.random(affinity.shape)
    names, settings = list(map(str, range(45))), {"distance": "linear"}  # keeps the planted gaps
    tree = build_tree("affinity_propagation", affinity, names, rng, settings)
    found = {frozenset(tree.leaves(node)) for node in range(45, tree.root) if tree.sizes[node] < 30}
    assert found == {frozenset(np.flatnonzero(g == k)) for g in (small, small // 3) for k in g}


def test_tree_scores_are_scipys_and_scikit_learns():
    rng = np.random.default_rng(0)
    apart = pdist(rng.normal(size=(25, 3)))
    tree = upgma.from_distances(squareform(apart), list(map(str, range(25))), rng)
    expected = cophenet(linkage(apart, "average"), apart)[0]
    assert cophenetic_correlation(tree, squareform(apart)) == pytest.approx(expected)

    apart = squareform(pdist(np.c_[[0, 1, 3, 7, 20]]))
    tree = parse_newick("(e,((a,b),c,d));", "text", list("abcde"))
    rows = tree_scores(tree, apart, 3)
    cuts = [
        silhouette_score(apart, cut, metric="precomputed") for cut in map(list, ("aaaab", "aabcd"))
    ]
    assert [row["groups"] for row in rows] == [2, 4, 5]
    assert [row["silhouette"] for row in rows] == pytest.approx([*cuts, 0], abs=1e-6)
    heights = [1, 4.4, 4.4, 17.25, 4.4, 4.4, 17.25, 4.4, 17.25, 17.25]
    assert rows[0]["cophenetic"] == pytest.approx(np.corrcoef(heights, squareform(apart))[0, 1])


def test_arff_gives_back_every_number_and_name(tmp_path):
    vectors = (np.random.default_rng(0).normal(size=(6, 4)) * [0, 1e-9, 1, 1e9]).astype(np.float32)
    path = tmp_path / "train.arff"
    write_arff(path, "pets", vectors, ["cat", "big dog"], np.arange(6) % 2)
    rows, _ = loadarff(path)
    assert np.array_equal(np.float32([row.tolist()[:4] for row in rows]), vectors)
    assert list(rows["class"]) == [b"cat", b"big dog"] * 3
    names = ["it's", 'a, "b"', "100% {x}", "back\\slash", "two\nlines\t", "猫"]
    write_arff(path, "it's\nmine", vectors, names, np.arange(6))
    assert [row[-1] for row in liac_arff.loads(path.read_text("utf-8"))["data"]] == names


def categories(folder, text, column):
    (folder / "0.jpg").touch()
    (folder / "books.csv").write_text(text)
    return [
        entry.category for entry in sorted(list_images(str(folder / "books.csv"), column=column))
    ]


def test_ratings_fall_into_classes_that_hold_their_upper_edge(tmp_path):
    cells = ["1", "3,5", "3.51", " 4 ", "4.5e0", "5"]
    text = "File;Category;Rating (stars)\n" + "".join(
        f"{k}.jpg;x;{c}\n" for k, c in enumerate(cells)
    )
    names = ["1 (up to 3.5)", "2 (3.5 to 4)", "3 (4 to 4.5)", "4 (over 4.5)"]
    assert categories(tmp_path, text, RATINGS) == [names[k] for k in (0, 0, 1, 1, 2, 3)]
    assert categories(tmp_path, text, LabelColumn("rating")) == [cell.strip() for cell in cells]


@given(st.sets(st.integers(-50, 50), min_size=1), st.floats(-60, 60), st.floats(0, 30))
def test_class_names_sort_as_their_numbers_do(edges, low, more):
    column = LabelColumn(None, tuple(sorted(edges)))
    first, second = (column.category(str(value), "") for value in (low, low + more))
    assert first <= second
    assert (first != second) == any(low <= edge < low + more for edge in edges)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path;rating\n0.jpg;4\n1.jpg;n/a\n", "line 3: label_bins needs a number"),
        ("path;rating\n0.jpg;nan\n", "needs a number"),
        ("path;rating\n0.jpg;1,250\n", "needs a number"),
        ("path;label;ratnig\n0.jpg;cat;4\n", "Did you mean 'ratnig'"),
        ("0.jpg;4\n", "label_column='rating' is none of"),
    ],
)
def test_labels_that_cannot_be_binned_are_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        categories(tmp_path, text, RATINGS)


def test_settings_that_make_no_sense_together_are_refused(tmp_path):
    with pytest.raises(UserError, match="is a folder"):
        list_images(str(tmp_path), column=RATINGS)
    with pytest.raises(UserError, match="set images"):
        check_settings({"label_bins": "3.5,4"})
    with pytest.raises(UserError, match="needs the match matrix"):
        check_settings({"classifier": "adaboost", "affinity": "kernel"})
    assert check_settings({"images": "a.csv", "label_bins": "4,3.5"}).label_bins == [3.5, 4]
