# In: several features' runs.
# Out: their accuracy, time and storage side by side.


# A feature's time from file to vector, and its storage, for each image.
use rule stage as feature_cost with:
    input:
        images="results/images.tsv",
        shards=plan.files(comparison.descriptors),
        vocabulary=f"{RUN}/vocabulary.npz",
        vectors=f"{RUN}/vectors/train.npy",
    output:
        table=f"{RUN}/cost.tsv",
    log:
        log_of(f"{RUN}/cost"),
    resources:
        **needs(comparison.timing),
    params:
        **plan.stage("feature_cost", comparison.extraction),


# Each feature and classifier on the same splits, at the largest ntrain.
use rule stage as feature_comparison with:
    input:
        accuracies=plan.files(comparison.accuracies),
        costs=plan.files(comparison.costs),
    output:
        table="results/feature_comparison.tsv",
    log:
        "logs/feature_comparison.tsv.log",
    params:
        **plan.stage("feature_comparison"),
