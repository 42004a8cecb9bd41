# In: the screened images and the splits.
# Out: descriptors (dense SIFT by default), a vocabulary, and one vector for each image.

from vistax.workflow.plan.paths import COMBINED, IN_CHOSEN_VIEWS, SINGLE


# Download a pretrained network into the Hugging Face cache, and note its revision.
use rule stage as fetch_encoder with:
    output:
        encoder="resources/encoders/{features}.json",
    log:
        "logs/encoders/{features}.log",
    priority: 2  # with no network, stop before any work is done
    localrule: True  # compute nodes are often offline
    resources:
        **needs("download"),
    params:
        **plan.stage("fetch_encoder", features.encoder),


# Choose one scale for all pictures of more than 8 bits. Other collections have no such job.
use rule stage as pixel_scale with:
    input:
        shards=plan.shards("results/screened/shard{shard}.tsv"),
    output:
        scale="results/pixel_scale.json",
    log:
        "logs/pixel_scale.log",
    resources:
        **needs(features.measuring_scale),
    params:
        **plan.stage("pixel_scale"),


# Try views of the pictures on a sample of the model's training images, and choose among them.
use rule stage as views with:
    input:
        train=plan.model.path(TRAIN),
        screened=plan.shards("results/screened/shard{shard}.tsv"),
        encoder=plan.files(features.encoder_file),
        scale=plan.files(features.scale_file),
    output:
        views="results/descriptors/{features}/views.json",
        sample="results/descriptors/{features}/sample.npz",
    log:
        "logs/descriptors/{features}/views.log",
    wildcard_constraints:
        features=IN_CHOSEN_VIEWS,
    threads: needs.threads(features.trying_views)
    resources:
        **needs(features.trying_views),
    params:
        **plan.stage("views", features.choosing_views),


# Describe one shard of the images: dense SIFT, unless `features` says otherwise.
use rule stage as descriptors with:
    input:
        table="results/screened/shard{shard}.tsv",
        encoder=plan.files(features.encoder_file),
        scale=plan.files(features.scale_file),
        views=plan.files(features.views_files),
    output:
        shard="results/descriptors/{features}/shard{shard}.npz",
    log:
        "logs/descriptors/{features}/shard{shard}.log",
    wildcard_constraints:
        features=SINGLE,
    threads: needs.threads(features.describing)
    resources:
        **needs(features.describing),
    params:
        **plan.stage("descriptors", uses.feature_step("describe")),


# Learn the visual words from the training images.
use rule stage as vocabulary with:
    input:
        train=TRAIN,
        shards=plan.shards("results/descriptors/{features}/shard{shard}.npz"),
        encoder=plan.files(features.encoder_file),
        scale=plan.files(features.scale_file),
        views=plan.files(features.views_files),
    output:
        vocabulary=f"{RUN}/vocabulary.npz",
    log:
        log_of(f"{RUN}/vocabulary"),
    wildcard_constraints:
        features=SINGLE,
    resources:
        **needs(features.learning),
    params:
        **plan.stage("vocabulary", "seed", uses.feature_step("learn")),


# Choose how to scale the user's own vectors, which have no words to learn.
use rule stage as scaling with:
    input:
        train=TRAIN,
        shards=plan.shards("results/descriptors/{features}/shard{shard}.npz"),
    output:
        vocabulary=f"{RUN}/vocabulary.npz",
    log:
        log_of(f"{RUN}/vocabulary"),
    wildcard_constraints:
        features="precomputed",
    resources:
        **needs(features.scaling),
    params:
        **plan.stage("scaling", "seed", uses.feature_step("learn"), features.scaling_judges),


ruleorder: scaling > vocabulary


# Encode one shard of a large collection.
use rule stage as encode with:
    input:
        shard="results/descriptors/{features}/shard{shard}.npz",
        vocabulary=f"{RUN}/vocabulary.npz",
    output:
        shard=f"{RUN}/vectors/shard{{shard}}.npz",
    log:
        log_of(f"{RUN}/vectors/shard{{shard}}"),
    wildcard_constraints:
        features=SINGLE,
    threads: needs.threads(features.encoding_shard)
    resources:
        **needs(features.encoding_shard),
    params:
        **plan.stage("encode", uses.feature_step("encode")),


# A row for each training image, each test image or all: pyramid histograms, by default.
use rule stage as vectors with:
    input:
        unpack(plan.files(features.to_encode)),
        images=plan.files(inputs.image_list),
    output:
        vectors=f"{RUN}/vectors/{{part}}.npy",
    log:
        log_of(f"{RUN}/vectors/{{part}}"),
    wildcard_constraints:
        features=SINGLE,
    threads: needs.threads(features.encoding)
    resources:
        **needs(features.encoding),
    params:
        **plan.stage("vectors", uses.feature_step("encode")),


# The vocabularies of a combination's members, in one file.
use rule stage as combined_vocabulary with:
    input:
        members=plan.files(features.member_vocabularies),
    output:
        vocabulary=f"{RUN}/vocabulary.npz",
    log:
        log_of(f"{RUN}/vocabulary"),
    wildcard_constraints:
        features=COMBINED,
    params:
        **plan.stage("combined_vocabulary"),


# The vectors of a combination's members, weighted and side by side.
use rule stage as combined_vectors with:
    input:
        members=plan.files(features.member_vectors),
    output:
        vectors=f"{RUN}/vectors/{{part}}.npy",
    log:
        log_of(f"{RUN}/vectors/{{part}}"),
    wildcard_constraints:
        features=COMBINED,
    resources:
        **needs(features.copying),
    params:
        **plan.stage("combined_vectors"),


# Every image's vector, name and label, as `features=precomputed` reads them.
use rule stage as export_vectors with:
    input:
        images="results/images.tsv",
        train=plan.main.path(TRAIN),
        vocabulary=plan.main.but(features=plan.model.features).path(f"{RUN}/vocabulary.npz"),
        vectors=plan.main.but(features=plan.model.features).path(f"{RUN}/vectors/all.npy"),
    output:
        vectors="results/vectors.npz",
    log:
        "logs/vectors.npz.log",
    resources:
        **needs(features.copying),
    params:
        **plan.stage("export_vectors", features.own_match),
