# In: a tree of groups, the flat classifier, and the test vectors.
# Out: the classifiers of each level, and the cascade's accuracy and cost at each leakage.


# Train every node of one level. Level k asks for level k - 1.
use rule stage as level with:
    input:
        unpack(plan.files(inputs.training)),
        tree=f"{TREE}/groups.nwk",
        above=plan.files(inputs.level_above),
    output:
        level=f"{TREE}/level{{level}}.npz",
    log:
        log_of(f"{TREE}/level{{level}}"),
    threads: needs.threads("fitting")
    resources:
        **needs("fitting"),
    params:
        **plan.stage("level", uses.branch_learner),


# Classify the test images at each depth and leakage, and time it.
use rule stage as cascade with:
    input:
        unpack(plan.files(inputs.testing)),
        flat=f"{FIT}/flat.npz",
        tree=f"{TREE}/groups.nwk",
        levels=plan.files(inputs.levels),
    output:
        curve=f"{TREE}/leakage_curve.tsv",
        answers=f"{TREE}/answers.npy",
        thresholds=f"{TREE}/thresholds.tsv",
    log:
        log_of(f"{TREE}/cascade"),
    resources:
        **needs("cascade"),
    params:
        **plan.stage("cascade", "leakage", uses.engine),


# Score the root's decisions on the test images.
use rule stage as first_split with:
    input:
        unpack(plan.files(inputs.testing)),
        tree=f"{TREE}/groups.nwk",
        level=f"{TREE}/level1.npz",
    output:
        accuracy=f"{TREE}/branch_accuracy.tsv",
        margins=f"{TREE}/margin_histogram.tsv",
    log:
        log_of(f"{TREE}/first_split"),
    resources:
        **needs("cascade"),
    params:
        **plan.stage("first_split", "leakage", uses.engine),
