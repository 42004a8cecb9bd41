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
        **plan.stage("held_out", uses.relearning, uses.folds),


# The affinities without each fold, for taxonomies that have not seen the held-out images.
use rule stage as fold_affinities with:
    input:
        unpack(plan.files(inputs.relearning)),
        held_out=plan.files(inputs.in_place_of_trials),
    output:
        affinities=f"{FIT}/fold_affinities.npz",
    log:
        log_of(f"{FIT}/fold_affinities"),
    resources:
        **needs(modelling.cross_validating),
    params:
        **plan.stage("fold_affinities", uses.relearning),


# A blend's weights, its held-out scores and its classifier all come from one solution.
use rule stage as blend with:
    input:
        train=TRAIN,
        data=f"{RUN}/vectors/train.npy",
        vocabulary=f"{RUN}/vocabulary.npz",
    output:
        recipe=f"{FIT}/recipe.npy",
        model=f"{FIT}/flat.npz",
        scores=f"{FIT}/held_out.npz",
    log:
        log_of(f"{FIT}/blend"),
    wildcard_constraints:
        classifier="blend",
    resources:
        **needs(modelling.blending),
    params:
        **plan.stage("blend", uses.blending),


ruleorder: blend > flat
ruleorder: blend > held_out


# The network's outputs for the smaller pictures that early stages see.
use rule descriptors as early_descriptors with:
    output:
        shard="results/descriptors/{features}/early/shard{shard}.npz",
    log:
        "logs/descriptors/{features}/early/shard{shard}.log",
    threads: needs.threads(features.describing_early)
    resources:
        **needs(features.describing_early),
    params:
        **plan.stage("descriptors", uses.feature_step("describe"), modelling.early),


# A classifier for each early stage, and how sure it must be to answer.
use rule stage as early_stages with:
    input:
        unpack(plan.files(inputs.training)),
        unpack(plan.files(modelling.described)),
        vocabulary=f"{RUN}/vocabulary.npz",
        held_out=f"{FIT}/held_out.npz",
    output:
        search=f"{FIT}/early_stages.npz",
    log:
        log_of(f"{FIT}/early_stages"),
    resources:
        **needs(modelling.staging),
    params:
        **plan.stage(
            "early_stages", uses.learner, uses.match, uses.folds, "dimensions", "precision", "keep"
        ),


# Calibrate the answers, and save everything that leads from an image file to one.
use rule stage as model with:
    input:
        unpack(plan.files(modelling.steps)),
    output:
        model="results/model.vistax",
    log:
        "logs/model.vistax.log",
    resources:
        **needs(modelling.of_model(modelling.assembling)),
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
        choices="results/model_choices.tsv",
        reliability="results/reliability.tsv",
    log:
        "logs/model_test.log",
    resources:
        **needs(modelling.of_model(modelling.timing)),
    params:
        **plan.stage("model_test", modelling.fold_trees, "group_column"),


# What more images of each category would gain, from a fit to fewer.
use rule stage as more_images with:
    input:
        unpack(plan.files(modelling.refitting)),
    output:
        table="results/more_images.tsv",
    log:
        "logs/more_images.tsv.log",
    resources:
        **needs(modelling.of_model(modelling.thinning)),
    params:
        **plan.stage("more_images", modelling.relearning, "features"),


# The accuracy of each of the model's settings, and its speed from file to answer.
use rule stage as speed_curve with:
    input:
        unpack(plan.files(modelling.evidence)),
        model="results/model.vistax",
    output:
        table="results/speed_curve.tsv",
    log:
        "logs/speed_curve.tsv.log",
    resources:
        **needs(modelling.of_model(modelling.timing)),
    params:
        **plan.stage("speed_curve", modelling.fold_trees, modelling.feature_code),
