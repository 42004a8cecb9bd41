# In: the images of one object and of the background. No other category is needed.
# Out: fragments against wavelets as their number grows, and the fragments that were chosen.

from vistax.studies.analyses.stage_settings import StudySettings


# List the usable images of the object and the background.
use rule stage as fragment_images with:
    input:
        folder=unlabelled.collection,
    output:
        images="results/fragment_study/images.tsv",
        skipped="results/fragment_study/skipped.tsv",
    log:
        "logs/fragment_study/images.log",
    threads: needs.threads(unlabelled.reading)
    resources:
        **needs(unlabelled.reading),
    params:
        **plan.stage("fragment_images", analyses.pair(unlabelled)),


# Choose fragments and wavelets, and test both classifiers on them, in one split.
use rule stage as fragment_split with:
    input:
        images="results/fragment_study/images.tsv",
    output:
        accuracy="results/fragment_study/split{split}/accuracy.tsv",
        fragments="results/fragment_study/split{split}/fragments.tsv",
    log:
        "logs/fragment_study/split{split}.log",
    resources:
        **needs(analyses.studying),
    params:
        **plan.stage("fragment_split", StudySettings),


# The accuracies of all splits.
use rule stack as fragment_comparison with:
    input:
        tables=plan.runs("results/fragment_study/split{split}/accuracy.tsv"),
    output:
        table="results/fragment_comparison.tsv",
    log:
        "logs/fragment_comparison.tsv.log",


# The fragments of the first split.
use rule stack as fragments with:
    input:
        tables=["results/fragment_study/split0/fragments.tsv"],
    output:
        table="results/fragments.tsv",
    log:
        "logs/fragments.tsv.log",
