"""The results of the cascade and the experiments in plain words, computed from their tables."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from vistax.tables import read_frame, read_table

if TYPE_CHECKING:
    import pandas as pd

Tables = Mapping[str, str]  # paths, by their names under results/ without .tsv
MIN_SPEEDUP = 1.1  # a smaller one is within the noise of timing


def cascade_findings(tables: Tables) -> Iterator[str]:
    if "flat_accuracy" in tables:
        yield _flat(read_frame(tables["flat_accuracy"], ["features", "classifier"]))
    if "leakage_curve" in tables:
        yield from _cascade(_largest_ntrain(read_frame(tables["leakage_curve"], ["method"])))
    if "branch_accuracy" in tables:
        yield from _first_fork(_largest_ntrain(read_frame(tables["branch_accuracy"], ["method"])))


def experiment_findings(tables: Tables) -> Iterator[str]:
    if "interest_rates" in tables:
        rates = read_frame(tables["interest_rates"], ["detector"])
        own = rates[rates["detector"] == "two_class"].mean(numeric_only=True).dropna()
        line = f"The two-class detector tells objects from clutter with an AUC of {own['auc']:.3f}."
        if (found := own.get("found_at_10_percent")) is not None:
            line += f" It finds {found:.0%} of the objects when 10% of the clutter gets through."
        yield line
    if "duplicates" in tables:
        straddles = [row["straddles"] for row in read_table(tables["duplicates"])]
        split, apart = (sum(word in each for each in straddles) for word in ("split", "categories"))
        yield (
            f"Pairs of near-duplicates: {len(straddles):,}, with {split:,} across training and "
            f"testing, and {apart:,} across two categories."
            if straddles
            else "No near-duplicates were found."
        )


def _largest_ntrain(rows: "pd.DataFrame") -> "pd.DataFrame":
    if rows.empty:
        return rows
    sizes = set(rows["ntrain"])
    return rows[rows["ntrain"] == ("all" if "all" in sizes else max(sizes))]


def _flat(rows: "pd.DataFrame") -> str:
    rows = _largest_ntrain(rows)
    first, accuracies = rows.iloc[0], rows["accuracy"]
    spread = f" (from {accuracies.min():.1%} to {accuracies.max():.1%} over {len(rows)} splits)"
    return (
        f"Trying every category gives an accuracy of {accuracies.mean():.1%}"
        f"{spread * (len(rows) > 1)}. That is with {first['ntrain']} training images a category, "
        f"the features {first['features']} and the classifier {first['classifier']}."
    )


def _cascade(rows: "pd.DataFrame") -> Iterator[str]:
    """Cascades are picked by their settings or their speed. One that was picked by its accuracy on
    the test images would promise more than new images will give."""
    learned = rows[rows["method"] != "random"]  # which is only the control
    rows = learned if len(learned) else rows
    rows = rows.assign(speed=rows["images_per_second"] / rows["flat_images_per_second"])
    by_setting = rows[rows["leakage"] > 0].groupby(["method", "depth", "leakage"], sort=False)
    points = list(by_setting.mean(numeric_only=True).reset_index().itertuples())
    if not points:
        return
    fastest: Any = max(points, key=lambda point: point.speed)
    if fastest.speed < MIN_SPEEDUP:
        yield (
            "The cascade gains nothing here: at no setting was it clearly faster than trying every "
            "category."
        )
        return
    yield f"At its fastest setting, {_trade(fastest)}"
    middle = min(points, key=lambda point: (abs(point.leakage - 0.5), -point.depth))
    if middle is not fastest:
        yield f"At the setting nearest to a leakage of 0.5, {_trade(middle)}"


def _trade(point: Any) -> str:
    if point.speed >= MIN_SPEEDUP:
        speed = f"is {point.speed:.1f} times as fast as trying every category"
    else:
        speed = "gains nothing: it is no faster than trying every category"
    return (
        f"the cascade {speed}, with an accuracy of {point.accuracy:.1%} against "
        f"{point.flat_accuracy:.1%} (the {point.method} tree, depth {point.depth}, leakage "
        f"{point.leakage:g})."
    )


def _first_fork(rows: "pd.DataFrame") -> Iterator[str]:
    if rows.empty:
        return
    leakage = min(rows["leakage"], key=lambda value: abs(value - 0.5))
    rows = rows[rows["leakage"] == leakage]
    means, decided = rows.groupby("method", sort=False)["accuracy"].mean(), rows["realised_leakage"]
    shares = ", ".join(f"{share:.1%} ({method})" for method, share in means.items())
    yield (
        f"When a tree's first fork decides about {decided.mean():.0%} of the test images, those "
        f"that it is surest of, it is right for {shares}."
    )
