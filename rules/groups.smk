# In: the training images alone.
# Out: confusion trials, their mean, the affinities, and each method's tree of groups.


# Train on a few images of each category, and score a few others.
use rule stage as confusion_trial with:
    input:
        unpack(plan.files(inputs.relearning)),
    output:
        trial=f"{FIT}/confusion/trial{{trial}}.npz",
    log:
        log_of(f"{FIT}/confusion/trial{{trial}}"),
    resources:
        **needs("trial"),
    params:
        **plan.stage("confusion_trial", uses.trial, uses.relearning),


# The mean confusion matrix of the trials.
use rule stage as confusion with:
    input:
        train=TRAIN,
        evidence=plan.files(inputs.trials),
    output:
        matrix=f"{FIT}/confusion/mean.npz",
    log:
        log_of(f"{FIT}/confusion/mean"),
    resources:
        **needs("affinity"),
    params:
        **plan.stage("affinity", uses.plain_confusion),


# How much each category is taken for each other one.
use rule stage as affinity with:
    input:
        train=TRAIN,
        evidence=plan.files(inputs.affinity_evidence),
    output:
        matrix=f"{FIT}/affinity.npz",
    log:
        log_of(f"{FIT}/affinity"),
    resources:
        **needs("affinity"),
    params:
        **plan.stage("affinity", uses.affinity),


# Group the categories, down to single ones.
use rule stage as groups with:
    input:
        unpack(plan.files(inputs.grouping)),
    output:
        tree=f"{TREE}/groups.nwk",
    log:
        log_of(f"{TREE}/groups"),
    resources:
        **needs("groups"),
    params:
        **plan.stage("groups", uses.grouping),
