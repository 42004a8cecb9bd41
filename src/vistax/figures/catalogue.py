"""The figures that are drawn from a table: results/NAME.pdf from results/NAME.tsv."""

# Each function takes the table's path and a title for the data, and returns a Figure.
FIGURES = {
    "leakage_curve": "vistax.figures.leakage_curve:draw",
    "branch_accuracy": "vistax.figures.branch_accuracy:draw",
    "margin_histogram": "vistax.figures.margin_histogram:draw",
    "confusion_matrix": "vistax.figures.confusion_matrix:draw",
    "search_curve": "vistax.figures.search_curve:draw",
    "reliability": "vistax.figures.reliability:draw",
    "speed_curve": "vistax.figures.speed_curve:draw",
    "feature_comparison": "vistax.figures.feature_comparison:draw",
    "ntrain_curve": "vistax.figures.ntrain_curve:draw",
    "ncat_curve": "vistax.figures.ncat_curve:draw",
    "per_category": "vistax.figures.per_category:draw",
    "generality": "vistax.figures.generality:draw",
    "svm_tradeoffs": "vistax.figures.svm_tradeoffs:draw",
    "confusion_sweep": "vistax.figures.confusion_sweep:draw",
    "interest_roc": "vistax.figures.interest_roc:draw",
    "interest_examples": "vistax.figures.interest_examples:draw",
    "duplicates": "vistax.figures.duplicates:draw",
    "category_roc": "vistax.figures.category_roc:draw",
    "category_map": "vistax.figures.category_map:draw",
    "image_clusters": "vistax.figures.image_clusters:draw",
    "fragment_comparison": "vistax.figures.fragment_comparison:draw",
    "fragments": "vistax.figures.fragments:draw",
}
# The cascade's, which the report of a run with a fixed ntrain always shows.
MAIN_FIGURES = ("leakage_curve", "branch_accuracy", "confusion_matrix")
EXPERIMENTS = (
    *("ntrain_curve", "ncat_curve", "per_category", "generality"),
    *("svm_tradeoffs", "confusion_sweep", "interest_roc", "duplicates"),
)
