# In: the model's training vectors, and the shards of the new images.
# Out: under results/new/, the images to label first, and the groups that may be a new category.

from vistax.workflow.plan.jobs.queue import Queue

queue = Queue(new)


# An easy image has stopped at an early stage. Show it to the network as the last stage does.
use rule stage as new_outputs with:
    input:
        model="results/model.vistax",
        shard="results/new/shards/shard{shard}.npz",
    output:
        done="results/new/shards/shard{shard}.outputs",
    log:
        "logs/new/shards/shard{shard}.outputs.log",
    threads: needs.threads(new.seeing)
    resources:
        **needs(new.seeing),
    params:
        **plan.stage("new_outputs"),


# What the labelling page would propose, given the labels so far.
use rule stage as new_queue with:
    input:
        unpack(plan.files(queue.inputs)),
        model="results/model.vistax",
        shards=new.shards("results/new/shards/shard{shard}.npz"),
    output:
        queue="results/new/queue.tsv",
        kinds="results/new/kinds.tsv",
    log:
        "logs/new/queue.log",
    threads: needs.threads(queue.choosing)
    resources:
        **needs(queue.choosing),
    params:
        **plan.stage("new_queue", new.whole, new.checks),
