# In: each run's tables.
# Out: results/NAME.tsv, and from it results/NAME.pdf, .png or .svg.


# Accuracy and cost at each leakage, for every method, training size and split.
use rule stack as leakage_curve with:
    input:
        tables=plan.runs(f"{TREE}/leakage_curve.tsv"),
    output:
        table="results/leakage_curve.tsv",
    log:
        "logs/leakage_curve.tsv.log",


# The accuracy of the root's decisions.
use rule stack as branch_accuracy with:
    input:
        tables=plan.runs(f"{TREE}/branch_accuracy.tsv"),
    output:
        table="results/branch_accuracy.tsv",
    log:
        "logs/branch_accuracy.tsv.log",


# The root's margins, in the first split at the largest ntrain.
use rule stack as margin_histogram with:
    input:
        tables=plan.runs(plan.main.path(f"{TREE}/margin_histogram.tsv")),
    output:
        table="results/margin_histogram.tsv",
    log:
        "logs/margin_histogram.tsv.log",


# The mean confusion in each tree's order, in the first split at the largest ntrain.
use rule stage as confusion_matrix with:
    input:
        train=plan.main.path(TRAIN),
        confusion=plan.main.path(f"{FIT}/confusion/mean.npz"),
        trees=plan.runs(plan.main.path(f"{TREE}/groups.nwk")),
    output:
        table="results/confusion_matrix.tsv",
    log:
        "logs/confusion_matrix.tsv.log",
    params:
        **plan.stage("confusion_matrix", "methods", uses.largest_ntrain),


# Draw a table.
use rule stage as figure with:
    input:
        table="results/{figure}.tsv",
    output:
        figure=report(
            "results/{figure}.{format}",
            caption="../report/figure.rst",
            category=reporting.section,
            labels=reporting.labels,
        ),
    log:
        "logs/{figure}.{format}.log",
    resources:
        **needs("picture"),
    params:
        **plan.stage("figure", uses.figure, reporting.caption),
