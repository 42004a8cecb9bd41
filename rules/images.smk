# In: the collection, a download, or nothing (the demo).
# Out: the image list, the skipped files, and each split's training and test lists.

for line in plan.source.reading:
    plan.say(line)


# Draw the synthetic demo set.
use rule stage as demo with:
    output:
        folder=directory("results/demo"),
    log:
        "logs/demo.log",
    params:
        **plan.stage("demo"),


if plan.settings.download:

    # Fetch, verify and unpack a published set.
    use rule stage as download with:
        output:
            folder=directory(f"resources/{plan.settings.download.name}"),
        log:
            "logs/download.log",
        localrule: True  # compute nodes are often offline
        resources:
            **needs("download"),
        params:
            **plan.stage("download", "download"),


if plan.source.has_images:

    # Decode, hash and fingerprint one shard of the images. A shard depends on no other.
    use rule stage as screen with:
        input:
            folder=plan.files(inputs.collection),
        output:
            table="results/screened/shard{shard}.tsv",
            fingerprints="results/fingerprints/shard{shard}.npy",
        log:
            "logs/screened/shard{shard}.log",
        threads: needs.threads("reading")
        resources:
            **needs("reading"),
        params:
            **plan.stage("screen", uses.shard),

else:

    # List one shard of the user's vectors, whose rows stand in for images.
    use rule stage as list_vectors with:
        output:
            table="results/screened/shard{shard}.tsv",
        log:
            "logs/screened/shard{shard}.log",
        resources:
            **needs(features.own_file),
        params:
            **plan.stage("list_vectors", uses.shard, "vector_file"),


# Apply the corrections. List the images that are used, with their twins, and those that are not.
use rule stage as images with:
    input:
        shards=plan.shards("results/screened/shard{shard}.tsv"),
        fingerprints=plan.files(duplicates.evidence),
    output:
        images="results/images.tsv",
        skipped="results/skipped.tsv",
        unmatched="results/unmatched_corrections.tsv",
    log:
        "logs/images.log",
    priority: 1  # with the splits: they may still find a category too small
    threads: needs.threads("twins")
    resources:
        **needs("twins"),
    params:
        **plan.stage("images", uses.smallest_category, duplicates.twins, review.corrections),


# Choose a split's training images.
use rule stage as train_split with:
    input:
        images="results/images.tsv",
    output:
        table=TRAIN,
    log:
        log_of(TRAIN),
    priority: 1
    params:
        **plan.stage("train_split", "seed", uses.protocol),


# Choose a split's test images, the same for every ntrain in the list.
use rule stage as test_split with:
    input:
        images="results/images.tsv",
    output:
        table=TEST,
    log:
        log_of(TEST),
    priority: 1
    params:
        **plan.stage("test_split", "seed", "ntest", uses.largest_ntrain),
