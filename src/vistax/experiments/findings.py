"""A run's tables in plain words. Each sentence is computed from them."""

import platform
from collections import Counter
from collections.abc import Iterator, Mapping
from importlib.metadata import distributions
from typing import Any

import pandas as pd

from vistax.images.inventory import summary
from vistax.tables import read_frame, read_table

Tables = Mapping[str, str]  # paths, by the files' names without .tsv
KEPT = 0.95  # of flat accuracy
LIBRARIES = (
    *("vistax", "snakemake", "numpy", "scipy", "numba", "scikit-learn", "opencv-python-headless"),
    *("pillow", "pandas", "matplotlib", "torch", "transformers"),
)


def versions() -> dict[str, str]:
    """Of those that are installed."""
    found = {name: each.version for name in LIBRARIES for each in distributions(name=name)}
    return found | {"Python": platform.python_version()}


def describe_data(tables: Tables, settings: Mapping[str, Any], has_images: bool) -> list[str]:
    used = read_table(tables["images"])
    sizes = Counter(row["category"] for row in used).values()
    each = f"{min(sizes):,}" + f" to {max(sizes):,}" * (min(sizes) < max(sizes))
    counts = summary(used, read_table(tables["skipped"])).replace(": see results/skipped.tsv", "")
    capped = settings["ntest"] and max(sizes) - settings["ntrain"][-1] > settings["ntest"]
    tested = f"up to {settings['ntest']:,} others" if capped else "the others"
    splits = "once" if settings["splits"] == 1 else f"{settings['splits']} times"
    split = f"The images were split at random, {splits}."
    if used[0]["role"]:
        split = f"The collection has its own split, from which images were drawn {splits}."
    lines = [
        " ".join(counts.splitlines()),
        f"A category has {each} images: {' or '.join(map(str, settings['ntrain']))} of them for "
        f"training, and {tested} for testing. {split}",
    ]
    if not has_images:
        lines.append("The collection was given as vectors, so there are no pictures to show.")
    elif not (settings["images"] or settings["download"]):
        lines.append("These are vistax's synthetic demo images: they say nothing of real ones.")
    return lines


def headlines(tables: Tables) -> list[str]:
    lines = [*_flat(tables), *_cascade(tables)]
    if "branch_accuracy" in tables:
        lines += _first_fork(_largest(read_frame(tables["branch_accuracy"], ["method"])))
    if pairs := read_table(tables["confused_pairs"]):
        a, b, share = (pairs[0][key] for key in ("category_a", "category_b", "a_as_b"))
        lines.append(
            f"The most confused categories are “{a}” and “{b}”: {float(share):.0%} of the first's "
            "held-out training images are taken for the second."
        )
    if "interest_rates" in tables:
        rates = read_frame(tables["interest_rates"], ["detector"])
        own = rates[rates["detector"] == "two_class"].mean(numeric_only=True)
        line = f"The two-class detector tells objects from clutter with an AUC of {own['auc']:.3f}."
        if pd.notna(found := own["found_at_10_percent"]):
            line += f" It finds {found:.0%} of the objects when 10% of the clutter gets through."
        lines.append(line)
    if "duplicates" in tables:
        straddles = [row["straddles"] for row in read_table(tables["duplicates"])]
        split, apart = (sum(word in each for each in straddles) for word in ("split", "categories"))
        lines.append(
            f"Pairs of near-duplicates: {len(straddles):,}, with {split:,} across training and "
            f"testing, and {apart:,} across two categories."
            if straddles
            else "No near-duplicates were found."
        )
    return lines


def _largest(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["ntrain"] == rows["ntrain"].max()] if len(rows) else rows


def _learned(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the random tree, which is only the control, unless there is no other."""
    learned = rows[rows["method"] != "random"]
    return learned if len(learned) else rows


def _flat(tables: Tables) -> Iterator[str]:
    rows = _largest(read_frame(tables["flat_accuracy"], ["features", "classifier"]))
    first, accuracies = rows.iloc[0], rows["accuracy"]
    categories = len({row["category"] for row in read_table(tables["images"])})
    spread = f" (from {accuracies.min():.1%} to {accuracies.max():.1%} over {len(rows)} splits)"
    yield (
        f"Trying all {categories:,} categories gives an accuracy of {accuracies.mean():.1%}"
        f"{spread * (len(rows) > 1)}, where guessing would give {100 / categories:.3g}%. That is "
        f"with {first['ntrain']} training images a category, the features {first['features']} and "
        f"the classifier {first['classifier']}."
    )


def _cascade(tables: Tables) -> Iterator[str]:
    rows = _learned(_largest(read_frame(tables["leakage_curve"], ["method"])))
    rows = rows.assign(speed=rows["images_per_second"] / rows["flat_images_per_second"])
    by_setting = rows[rows["leakage"] > 0].groupby(["method", "depth", "leakage"])
    points = by_setting.mean(numeric_only=True).reset_index()
    if points.empty:
        return

    def words(point: Any) -> str:
        return (
            f"asks {point.classifiers_per_image:,.1f} classifiers an image instead of "
            f"{point.categories:,.0f}, for an accuracy of {point.accuracy:.1%}, and classifies at "
            f"{point.speed:.2f} times the speed (the {point.method} tree, depth {point.depth}, "
            f"leakage {point.leakage:g})."
        )

    points = points.sort_values("classifiers_per_image", kind="stable")
    close = points[points["accuracy"] >= KEPT * points["flat_accuracy"]]
    if close.empty:
        yield f"No cascade that was tried keeps {KEPT:.0%} of that accuracy."
    else:
        yield (
            f"Of the cascades that keep {KEPT:.0%} of that accuracy on the test images, the "
            f"leanest {words(next(close.itertuples()))}"
        )
    if close.empty or close.index[0] != points.index[0]:
        yield f"The leanest cascade of all {words(next(points.itertuples()))}"


def _first_fork(rows: pd.DataFrame) -> Iterator[str]:
    if rows.empty:
        return
    leakage = min(rows["leakage"], key=lambda value: abs(value - 0.5))
    rows = rows[rows["leakage"] == leakage]
    means, decided = rows.groupby("method", sort=False)["accuracy"].mean(), rows["realised_leakage"]
    ranked = means.sort_values(ascending=False, kind="stable")
    shares = ", ".join(f"{share:.1%} ({method})" for method, share in ranked.items())
    yield (
        f"When a tree's first fork decides about {decided.mean():.0%} of the test images, those "
        f"that it is surest of, it is right for {shares}."
    )
