# In: images, with or without labels.
# Out: under results/unsupervised/, a taxonomy of the images themselves (TAX), and how well it fits.

from vistax.studies.unsupervised.stage_settings import (
    ChainSettings,
    DetectionSettings,
    IntakeSettings,
    WordSettings,
)
from vistax.workflow.plan.jobs.unlabelled import CHAIN, PLOTS, Unlabelled

unlabelled = Unlabelled(plan, workflow.is_main_process)


# List the pictures at any depth, and choose those to learn from.
use rule stage as unsupervised_images with:
    input:
        folder=unlabelled.collection,
    output:
        images="results/unsupervised/images.tsv",
        skipped="results/unsupervised/skipped.tsv",
    log:
        "logs/unsupervised/images.log",
    threads: needs.threads(unlabelled.reading)
    resources:
        **needs(unlabelled.reading),
    params:
        **plan.stage("unsupervised_images", unlabelled.files, IntakeSettings),


# Learn a vocabulary, and find the words of the training and test images.
use rule stage as unsupervised_words with:
    input:
        images="results/unsupervised/images.tsv",
    output:
        words="results/unsupervised/words.npz",
    log:
        "logs/unsupervised/words.log",
    threads: needs.threads(unlabelled.reading)
    resources:
        **needs(unlabelled.reading),
    params:
        **plan.stage("unsupervised_words", WordSettings),


# Run one chain of the Gibbs sampler.
use rule stage as unsupervised_chain with:
    input:
        images="results/unsupervised/images.tsv",
        words="results/unsupervised/words.npz",
    output:
        outcome=f"{CHAIN}.npz",
    log:
        log_of(CHAIN),
    wildcard_constraints:
        tax_levels="[1-8]",
        start="greedy|random",
        chain="0|[1-9][0-9]*",
    resources:
        **needs(unlabelled.sampling),
    params:
        **plan.stage("unsupervised_chain", ChainSettings),


# Keep the chain with the shortest description.
use rule stage as unsupervised_model with:
    input:
        words="results/unsupervised/words.npz",
        chains=unlabelled.chains(plan.settings.tax_levels),
    output:
        model="results/unsupervised/model.npz",
        likelihood="results/unsupervised/likelihood.tsv",
    log:
        "logs/unsupervised/model.log",
    resources:
        **needs(unlabelled.table),
    params:
        **plan.stage("unsupervised_model", DetectionSettings),


# Place every image in the taxonomy.
use rule stage as unsupervised_assignments with:
    input:
        images="results/unsupervised/images.tsv",
        words="results/unsupervised/words.npz",
        model="results/unsupervised/model.npz",
    output:
        assignments="results/unsupervised/assignments.tsv",
    log:
        "logs/unsupervised/assignments.log",
    threads: needs.threads(unlabelled.reading)
    resources:
        **needs(unlabelled.reading),
    params:
        **plan.stage("unsupervised_assignments"),


# The nodes, with their sizes and example images.
use rule stage as unsupervised_tree with:
    input:
        assignments="results/unsupervised/assignments.tsv",
    output:
        table="results/unsupervised/tree.tsv",
        tree="results/unsupervised/tree.nwk",
    log:
        "logs/unsupervised/tree.log",
    resources:
        **needs(unlabelled.table),
    params:
        **plan.stage("unsupervised_tree"),


# The bits that describe the words and the model, by the number of levels.
use rule stage as unsupervised_description_length with:
    input:
        chains=unlabelled.chains(*plan.settings.tax_compared_levels),
    output:
        table="results/unsupervised/description_length.tsv",
    log:
        "logs/unsupervised/description_length.log",
    resources:
        **needs(unlabelled.table),
    params:
        **plan.stage("unsupervised_length"),


# Compare each level with the labels, where there are any.
use rule stage as unsupervised_agreement with:
    input:
        images=unlabelled.labelled_list,
        assignments="results/unsupervised/assignments.tsv",
    output:
        table="results/unsupervised/agreement.tsv",
    log:
        "logs/unsupervised/agreement.log",
    resources:
        **needs(unlabelled.table),
    params:
        **plan.stage("unsupervised_agreement"),


# Draw a table.
use rule stage as unsupervised_figure with:
    input:
        table="results/unsupervised/{plot}.tsv",
    output:
        figure="results/unsupervised/{plot}.{format}",
    log:
        "logs/unsupervised/{plot}.{format}.log",
    wildcard_constraints:
        plot="|".join(PLOTS),
    resources:
        **needs(unlabelled.table),
    params:
        **plan.stage("figure", unlabelled.plot),
