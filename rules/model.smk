# In: the run that the model comes from: a fit to every image, or else the first split's.
# Out: held-out scores, results/model.vistax, and how good its answers are.


# Score each training image by a classifier that saw neither it nor its twins.
use rule stage as held_out with:
    input:
        unpack(plan.files(inputs.relearning)),
    output:
        scores=f"{FIT}/held_out.npz",
    log:
        log_of(f"{FIT}/held_out"),
    threads: needs.threads(modelling.cross_validating)
    resources:
        **needs(modelling.cross_validating),
    params:
        **plan.stage("held_out", uses.relearning),


# The affinities without each fold, for taxonomies that have not seen the held-out images.
use rule stage as fold_affinities with:
    input:
        unpack(plan.files(inputs.training)),
    output:
        affinities=f"{FIT}/fold_affinities.npz",
    log:
        log_of(f"{FIT}/fold_affinities"),
    resources:
        **needs(modelling.cross_validating),
    params:
        **plan.stage("fold_affinities", uses.learner),


# Calibrate the answers, and save everything that leads from an image file to one.
use rule stage as model with:
    input:
        unpack(plan.files(modelling.steps)),
    output:
        model="results/model.vistax",
    log:
        "logs/model.vistax.log",
    resources:
        **needs("scoring"),
    params:
        **plan.stage("model", modelling.model),


# The saved model's answers on images that it has not learned from, and how its promise holds.
use rule stage as model_test with:
    input:
        unpack(plan.files(modelling.evidence)),
        model="results/model.vistax",
    output:
        predictions="results/model_predictions.tsv",
        accuracy="results/model_accuracy.tsv",
        reliability="results/reliability.tsv",
    log:
        "logs/model_test.log",
    resources:
        **needs(modelling.timing),
    params:
        **plan.stage("model_test", modelling.fold_trees),
