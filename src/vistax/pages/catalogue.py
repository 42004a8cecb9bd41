"""The figures that are drawn from a table: results/NAME.pdf from results/NAME.tsv."""

# Each function takes the table's path and a title for the data, and returns a Figure.
FIGURES = {
    "leakage_curve": "vistax.plots.leakage_curve:draw",
    "branch_accuracy": "vistax.plots.branch_accuracy:draw",
    "margin_histogram": "vistax.plots.margin_histogram:draw",
    "confusion_matrix": "vistax.plots.confusion_matrix:draw",
    "search_curve": "vistax.plots.search_curve:draw",
    "reliability": "vistax.plots.reliability:draw",
    "speed_curve": "vistax.plots.speed_curve:draw",
    "feature_comparison": "vistax.plots.feature_comparison:draw",
    "ntrain_curve": "vistax.studies.experiments.plots.ntrain_curve:draw",
    "ncat_curve": "vistax.studies.experiments.plots.ncat_curve:draw",
    "per_category": "vistax.studies.experiments.plots.per_category:draw",
    "generality": "vistax.studies.experiments.plots.generality:draw",
    "svm_tradeoffs": "vistax.studies.experiments.plots.svm_tradeoffs:draw",
    "confusion_sweep": "vistax.studies.experiments.plots.confusion_sweep:draw",
    "interest_roc": "vistax.studies.experiments.plots.interest_roc:draw",
    "interest_examples": "vistax.studies.experiments.plots.interest_examples:draw",
    "duplicates": "vistax.plots.duplicates:draw",
    "category_roc": "vistax.studies.analyses.plots.category_roc:draw",
    "category_map": "vistax.studies.analyses.plots.category_map:draw",
    "image_clusters": "vistax.studies.analyses.plots.image_clusters:draw",
    "fragment_comparison": "vistax.studies.analyses.plots.fragment_comparison:draw",
    "fragments": "vistax.studies.analyses.plots.fragments:draw",
}
# The cascade's, which the report of a run with a fixed ntrain always shows.
MAIN_FIGURES = ("leakage_curve", "branch_accuracy", "confusion_matrix")
EXPERIMENTS = (
    *("ntrain_curve", "ncat_curve", "per_category", "generality"),
    *("svm_tradeoffs", "confusion_sweep", "interest_roc", "duplicates"),
)
