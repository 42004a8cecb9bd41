# In: the flat classifier and the training images.
# Out: indexes that find the likely categories, and their accuracy and cost.


# Build indexes, and validate them on training images.
use rule stage as search with:
    input:
        unpack(plan.files(inputs.training)),
        vectors=plan.files(inputs.training_vectors),
        flat=f"{FIT}/flat.npz",
    output:
        search=f"{FIT}/search.npz",
    log:
        log_of(f"{FIT}/search"),
    resources:
        **needs(modelling.tuning),
    params:
        **plan.stage("search", uses.learner, uses.engine),


# Classify the test images in each way, and time it.
use rule stage as search_test with:
    input:
        unpack(plan.files(inputs.streamed_testing)),
        flat=f"{FIT}/flat.npz",
        search=f"{FIT}/search.npz",
    output:
        curve=f"{FIT}/search_test.tsv",
    log:
        log_of(f"{FIT}/search_test"),
    resources:
        **needs(modelling.timing),
    params:
        **plan.stage("search_test", uses.engine, modelling.keep),


# The searches beside flat and the cascade, for every training size and split.
use rule stage as search_curve with:
    input:
        searches=plan.runs(f"{FIT}/search_test.tsv"),
        cascades=plan.files(modelling.cascades),
    output:
        table="results/search_curve.tsv",
    log:
        "logs/search_curve.tsv.log",
    params:
        **plan.stage("search_curve"),
