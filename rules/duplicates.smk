# In: the screened images, the clutter among them, and the splits.
# Out: the pairs of near-duplicates, and the blank images.


# Near-duplicates over the whole collection.
use rule stage as duplicates with:
    input:
        unpack(plan.files(duplicates.searched)),
    output:
        table="results/duplicates.tsv",
        blank="results/blank_images.tsv",
    log:
        "logs/duplicates.tsv.log",
    threads: needs.threads("twins")
    resources:
        **needs("twins"),
    params:
        **plan.stage("duplicates", duplicates.twins, review.corrections),
