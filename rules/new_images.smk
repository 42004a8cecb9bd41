# In: results/model.vistax, and the images of the setting new_images.
# Out: under results/new/, an answer for each image, and the counts in each sample.

from vistax.workflow.plan.jobs.new_images import NewImages

new = NewImages(plan, typed_in(workflow), workflow.is_main_process)


# Take one shard of the new images through the model's stages.
use rule stage as new_shard with:
    input:
        model="results/model.vistax",
    output:
        shard="results/new/shards/shard{shard}.npz",
    log:
        "logs/new/shards/shard{shard}.log",
    threads: needs.threads(new.seeing)
    resources:
        **needs(new.seeing),
    params:
        **plan.stage("new_shard", new.shard),


# The table of `vistax predict`, and the files that cannot be read.
use rule stage as new_answers with:
    input:
        model="results/model.vistax",
        shards=new.shards("results/new/shards/shard{shard}.npz"),
    output:
        answers="results/new/answers.tsv",
        skipped="results/new/skipped.tsv",
    log:
        "logs/new/answers.log",
    resources:
        **needs(new.joining),
    params:
        **plan.stage("new_answers", new.whole),


# The table of `vistax count`, in which a checked image counts as it was labelled.
use rule stage as new_counts with:
    input:
        model="results/model.vistax",
        shards=new.shards("results/new/shards/shard{shard}.npz"),
    output:
        counts="results/new/counts.tsv",
    log:
        "logs/new/counts.log",
    resources:
        **needs(new.joining),
    params:
        **plan.stage("new_counts", new.whole, new.checks),


# Draw the samples' make-up.
use rule stage as new_figure with:
    input:
        table="results/new/counts.tsv",
    output:
        figure="results/new/counts.{format}",
    log:
        "logs/new/counts.{format}.log",
    resources:
        **needs(new.drawing),
    params:
        **plan.stage("figure", new.plot),
