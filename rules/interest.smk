# In: the clutter category, which the main job leaves out, and that job's training data.
# Out: the clutter's vectors, the two-class detector, and three detectors' ROC curves.

from vistax.model.gate import GateSettings


# Decode and hash the clutter, if there is any.
use rule stage as screen_clutter with:
    input:
        folder=plan.files(inputs.collection),
    output:
        table="results/screened/clutter.tsv",
        fingerprints="results/fingerprints/clutter.npy",
    log:
        "logs/screened/clutter.log",
    threads: needs.threads(clutter.screening)
    resources:
        **needs(clutter.screening),
    params:
        **plan.stage("screen_clutter", clutter.listing),


# List the clutter images that are used, and those that are not.
use rule stage as clutter_images with:
    input:
        clutter=plan.files(clutter.screened),
        fingerprints="results/fingerprints/clutter.npy",
        shards=plan.shards("results/screened/shard{shard}.tsv"),
    output:
        images="results/clutter/images.tsv",
        skipped="results/clutter/skipped.tsv",
    log:
        "logs/clutter/images.log",
    priority: 1  # it may still find too little clutter
    params:
        **plan.stage("clutter_images"),


use rule descriptors as clutter_descriptors with:
    input:
        table="results/screened/clutter.tsv",
        encoder=plan.files(features.encoder_file),
        scale=plan.files(features.scale_file),
    output:
        shard="results/descriptors/{features}/clutter.npz",
    log:
        "logs/descriptors/{features}/clutter.log",
    threads: needs.threads(clutter.describing)
    resources:
        **needs(clutter.describing),


use rule vectors as clutter_vectors with:
    input:
        images="results/clutter/images.tsv",
        vocabulary=f"{RUN}/vocabulary.npz",
        shards=["results/descriptors/{features}/clutter.npz"],
    output:
        vectors=f"{RUN}/vectors/clutter.npy",
    log:
        log_of(f"{RUN}/vectors/clutter"),
    threads: needs.threads(clutter.encoding)
    resources:
        **needs(clutter.encoding),


use rule combined_vectors as clutter_combined_vectors with:
    input:
        members=plan.files(features.member_vectors),
    output:
        vectors=f"{RUN}/vectors/clutter.npy",
    log:
        log_of(f"{RUN}/vectors/clutter"),


# Train the two-class detector, and set its threshold.
use rule stage as gate with:
    input:
        unpack(plan.files(inputs.training)),
        clutter="results/clutter/images.tsv",
        clutter_vectors=f"{RUN}/vectors/clutter.npy",
    output:
        gate=f"{FIT}/gate.npz",
    log:
        log_of(f"{FIT}/gate"),
    resources:
        **needs(experiments.gate),
    params:
        **plan.stage("gate", GateSettings, uses.learner, uses.engine),


# Train the multi-class detectors, and score and time all three on the test images.
use rule stage as detectors with:
    input:
        unpack(plan.files(inputs.training_and_testing)),
        clutter="results/clutter/images.tsv",
        clutter_vectors=f"{RUN}/vectors/clutter.npy",
        gate=f"{FIT}/gate.npz",
    output:
        scores=f"{FIT}/interest_scores.tsv",
        costs=f"{FIT}/interest_costs.tsv",
    log:
        log_of(f"{FIT}/detectors"),
    threads: needs.threads(experiments.detectors)
    resources:
        **needs(experiments.detectors),
    params:
        **plan.stage("detectors", "interest_images", uses.learner, uses.engine),


# The detectors' curves and rates, and the first split's images for the mosaics.
use rule stage as interest_roc with:
    input:
        scores=plan.each_split(f"{FIT}/interest_scores.tsv"),
        costs=plan.each_split(f"{FIT}/interest_costs.tsv"),
    output:
        table="results/interest_roc.tsv",
        rates="results/interest_rates.tsv",
        examples="results/interest_examples.tsv",
    log:
        "logs/interest_roc.tsv.log",
    params:
        **plan.stage("interest_roc"),
