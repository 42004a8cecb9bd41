"""The cascade's speed over flat's, as the main command measures them in one job."""

from harness import print_table, started

from vistax.tables import read_frame


def main(bench):
    results = bench.results("main256", "caltech256", "leakage_curve.tsv", ntrain=10, splits=3)
    curve = read_frame(results / "leakage_curve.tsv", ["method"]).query("leakage > 0")
    curve["speed"] = curve["images_per_second"] / curve["flat_images_per_second"]
    table = curve.query("method == 'spectral'").pivot_table("speed", "depth", "leakage")
    print_table(
        f"{bench.title('caltech256')}, ntrain=10, spectral, the mean of 3 splits. Flat classifies "
        f"{curve['flat_images_per_second'].median():,.0f} images a second.",
        ["leakage", *table.columns],
        ([f"depth {depth}", *(f"{each:.2f}" for each in row)] for depth, row in table.iterrows()),
    )
    speeds = curve.groupby(["method", "depth", "leakage"])["speed"].agg(["mean", "std"])
    method, depth, leakage = speeds["mean"].idxmin()
    print(
        f"The slowest cascade has {speeds['mean'].min():.2f} of flat's speed: {method}, at depth "
        f"{depth} and leakage {leakage}. Between splits, a speed varies by "
        f"{(speeds['std'] / speeds['mean']).median():.1%} (the median standard deviation).\n"
    )


if __name__ == "__main__":
    with started(__doc__) as bench:
        main(bench)
