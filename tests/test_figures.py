"""The plots, drawn from small made-up tables."""

from itertools import product
from pkgutil import resolve_name

import numpy as np
import pytest
from matplotlib.text import Text

from vistax.pages.catalogue import FIGURES
from vistax.plots.series import METHOD_NAMES
from vistax.plots.style import paper_style
from vistax.tables import write_table


def grid(**columns):
    """A row for each combination of the columns' values. A list gives several."""
    lists = [values if isinstance(values, list) else [values] for values in columns.values()]
    return [dict(zip(columns, cells, strict=True)) for cells in product(*lists)]


METHODS = ["random", "spectral"]
COSTS = {"categories": 8, "flat_accuracy": 0.6, "flat_images_per_second": 1000}
VALIDATION = {"validation_error": 0.01, "validation_classifiers": 4, "estimated_speed": 2}
TABLES = {
    "leakage_curve": [
        row
        | COSTS
        | {
            "accuracy": 0.6
            - row["leakage"] * row["depth"] / (5 if row["method"] == "random" else 20),
            "classifiers_per_image": 8 - 3 * row["leakage"] * row["depth"],
            "images_per_second": 1000 + 500 * row["leakage"] * row["depth"],
        }
        for row in grid(method=METHODS, depth=[1, 2], leakage=[0, 0.5, 1])
    ],
    "search_curve": [
        {"strategy": strategy, "setting": "any", "accuracy": accuracy, "chosen": chosen}
        | {"classifiers_per_image": count, "images_per_second": speed, "validation_share": share}
        | COSTS
        | VALIDATION
        for strategy, accuracy, count, speed, share, chosen in [
            ("flat", 0.6, 8, 1000, 1, 0),
            ("beam", 0.57, 4, 1500, 0.99, 1),
            ("cascade", 0.4, 3, 1400, None, 0),
        ]
    ],
    "branch_accuracy": grid(method=METHODS, leakage=[0.5, 1], accuracy=0.8),
    "ntrain_curve": grid(features="spm", classifier="svm", accuracy=0.5, largest_category=37),
    "margin_histogram": grid(
        method=METHODS, group=[1, 2], margin_from=0, margin_to=1, images=3, leakage=0.5, threshold=1
    ),
    "confusion_matrix": [
        row | {"position": "ab".index(row["category"]), "group": 1, "subgroup": 1}
        for row in grid(method=METHODS, category=["a", "b"], taken_for=["a", "b"], rate=0.5)
    ],
    "feature_comparison": grid(
        features=["spm", "vlad"],
        classifier="svm",
        accuracy=0.5,
        milliseconds_per_image=3,
        vector_bytes_per_image=900,
        descriptor_bytes_per_image=9000,
    ),
    "ncat_curve": grid(
        draw=0,
        ncat=[2, 4],
        accuracy=0.7,
        cascade_accuracy=0.6,
        classifiers_per_image=2,
        speed_up=1,
        depth=2,
        leakage=1,
    ),
    "confusion_sweep": grid(
        draw=0,
        varied=["trials", "nver", "nskip"],
        trials=1,
        nver=2,
        nskip=0,
        trained_on=3,
        accuracy=0.8,
        seconds=1,
    ),
    "svm_tradeoffs": [
        row | {"setting": "one_vs_all" if row["experiment"] == "scheme" else "0.5"}
        for row in grid(
            experiment=["train_fraction", "strip", "scheme"],
            accuracy=0.5,
            train_seconds=1,
            images_per_second=9,
            kernels_per_image=9,
            weights_per_image=9,
        )
    ],
}


def drawn(tmp_path, name, rows):
    write_table(tmp_path / "table.tsv", rows)
    with paper_style():
        figure = resolve_name(FIGURES[name])(str(tmp_path / "table.tsv"), "Birds")
        figure.draw_without_rendering()
    return figure


def with_sizes(name, sizes):
    return [{"ntrain": size, "split": 0} | row for size in sizes for row in TABLES[name]]


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


@pytest.mark.parametrize("name", TABLES)
def test_a_figure_says_in_words_that_it_is_for_all_training_images(tmp_path, name):
    text = words(drawn(tmp_path, name, with_sizes(name, ["all"])))
    assert ("at most" if name == "ntrain_curve" else "all training images") in text
    assert "ntrain" not in text


@pytest.mark.parametrize("name", ["leakage_curve", "search_curve", "branch_accuracy"])
def test_sizes_come_in_order_with_all_last(tmp_path, name):
    text = words(drawn(tmp_path, name, with_sizes(name, ["all", 10, 2])))
    text = text.replace("training images", "images").replace(" images per", " per")
    assert text.index("2 per category") < text.index("10 per category") < text.index("all images")


def test_all_lies_on_the_curve_at_the_size_of_the_largest_category(tmp_path):
    figure = drawn(tmp_path, "ntrain_curve", with_sizes("ntrain_curve", [2, 10, "all"]))
    assert list(figure.axes[0].lines[0].get_xdata()) == [2, 10, 37]


def test_each_depth_has_its_own_panels_with_a_line_for_each_method(tmp_path):
    figure = drawn(tmp_path, "leakage_curve", with_sizes("leakage_curve", [10]))
    _, accuracy, _, classifiers, _, speed = figure.axes  # those of depth 2
    flat, random, spectral = (list(line.get_ydata()) for line in accuracy.lines)
    assert (flat, random, spectral) == (
        pytest.approx([0.6, 0.6]),
        pytest.approx([0.6, 0.4, 0.2]),
        pytest.approx([0.6, 0.55, 0.5]),
    )
    assert list(classifiers.lines[2].get_ydata()) == [8, 5, 2]
    assert list(speed.lines[2].get_ydata()) == [1, 1.5, 2]


@pytest.mark.parametrize(("deepest", "shown"), [(1, [1]), (3, [1, 2, 3]), (10, [1, 4, 7, 10])])
def test_all_text_stays_on_the_page_with_every_method_and_many_depths(tmp_path, deepest, shown):
    rows = grid(method=list(METHOD_NAMES), depth=list(range(1, deepest + 1)), leakage=[0, 1])
    cells = with_sizes("leakage_curve", [10])[0]
    figure = drawn(tmp_path, "leakage_curve", [cells | row for row in rows])
    titles = [axes.get_title() for axes in figure.axes if axes.get_title()]
    assert titles == [f"depth {depth}" for depth in shown]
    used = figure.get_tightbbox()
    assert 0 <= used.x0 < used.x1 <= figure.get_figwidth()


def test_the_search_curve_states_what_the_chosen_search_gains(tmp_path):
    text = words(drawn(tmp_path, "search_curve", with_sizes("search_curve", [10])))
    assert "4 classifiers per image, 95.0% of flat's accuracy, 1.5 times its speed" in text


@pytest.mark.parametrize("count", [3, 40, 300])
def test_names_on_the_confusion_matrix_are_large_and_apart(tmp_path, count):
    names = [f"a bird with a long name {k}" for k in range(count)]
    rows = [
        {"method": "spectral", "ntrain": 10, "split": 0, "group": 1, "subgroup": 1, "position": k}
        | {"category": name, "taken_for": names[k - 1], "rate": 0.9 if k == 2 else 0.1}
        for k, name in enumerate(names)
    ]
    axes = drawn(tmp_path, "confusion_matrix", rows).axes[0]
    for axis, most_confused in ((axes.yaxis, 2), (axes.xaxis, 1)):
        labels = axis.get_ticklabels()
        assert len(labels) == count if count <= 40 else len(labels) > 30
        assert most_confused + 0.5 in axis.get_ticklocs()
        assert min(label.get_fontsize() for label in labels) >= 8
        points_apart = np.diff(np.sort(axis.get_ticklocs())).min() / count * axes.bbox.width
        assert points_apart * 72 / axes.figure.dpi >= 7.5


def test_the_leakage_curve_says_what_the_deepest_cascade_does_at_half_leakage(tmp_path):
    figure = drawn(tmp_path, "leakage_curve", with_sizes("leakage_curve", [10]))
    assert figure.subfigs[0].get_suptitle().splitlines() == [
        "At depth 2 and leakage 0.5, learned groups ask 5 classifiers, at 1.5 times flat's speed",
        "Accuracy: learned groups 55.0%, random groups 40.0%, flat 60.0%",
    ]
