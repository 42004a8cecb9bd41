"""The cascade against the flat classifier, as the workflow measures them in one job."""

from harness import mean_and_range, print_table, started

from vistax.tables import read_frame

CONFIG = {"ntrain": 30, "splits": 3, "methods": "spectral", "depth": 4}
COLUMNS = {
    "accuracy": ".3f",
    "classifiers_per_image": ".1f",
    "kernels_per_image": ",.0f",
    "images_per_second": ",.0f",
}


def main(bench):
    results = bench.results("cascade256", "caltech256", "leakage_curve.tsv", **CONFIG)
    curve = read_frame(results / "leakage_curve.tsv", ["method"])
    curve["speed"] = curve["images_per_second"] / curve["flat_images_per_second"]
    series = [("flat", curve[curve["leakage"] == 0])]
    series += [(f"depth {d}", rows) for d, rows in curve[curve["leakage"] == 1].groupby("depth")]
    print_table(
        f"{bench.title('caltech256')}, ntrain=30, spectral, leakage 1, the mean of 3 splits.",
        ["classifier", *(column.replace("_", " ") for column in COLUMNS), "times flat's speed"],
        (
            [
                name,
                *(format(rows[column].mean(), style) for column, style in COLUMNS.items()),
                mean_and_range(rows["speed"], 2),
            ]
            for name, rows in series
        ),
    )
    speeds = curve[curve["leakage"] > 0].groupby(["depth", "leakage"])["speed"].mean()
    depth, leakage = speeds.idxmin()
    print(
        f"The slowest cascade: {speeds.min():.2f} of flat, at depth {depth}, leakage {leakage}.\n"
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
