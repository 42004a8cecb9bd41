# In: the match matrix or the coordinates, and the test vectors.
# Out: the flat classifier, its answers and its accuracy.


# Train one classifier for each category.
use rule stage as flat with:
    input:
        unpack(plan.files(inputs.training)),
    output:
        model=f"{FIT}/flat.npz",
    log:
        log_of(f"{FIT}/flat"),
    threads: needs.threads("fitting")
    resources:
        **needs("fitting"),
    params:
        **plan.stage("flat", uses.learner),


# Classify the test images by trying every category.
use rule stage as flat_test with:
    input:
        unpack(plan.files(inputs.streamed_testing)),
        flat=f"{FIT}/flat.npz",
    output:
        predictions=f"{FIT}/flat_predictions.tsv",
        accuracy=f"{FIT}/flat_accuracy.tsv",
    log:
        log_of(f"{FIT}/flat_test"),
    resources:
        **needs("scoring"),
    params:
        **plan.stage("flat_test", uses.engine),


# Flat accuracy for every training size and split.
use rule stack as flat_accuracy with:
    input:
        tables=plan.runs(f"{FIT}/flat_accuracy.tsv"),
    output:
        table="results/flat_accuracy.tsv",
    log:
        "logs/flat_accuracy.tsv.log",
