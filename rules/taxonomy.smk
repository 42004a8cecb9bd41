# In: the trials and trees of the run that the model comes from.
# Out: results/taxonomy/: trees with support, their pictures, and the most confused pairs.

from vistax.taxonomy.method_settings import DistanceSettings


# One method's tree, with support from resampled trials.
use rule stage as taxonomy with:
    input:
        unpack(plan.files(taxonomy.start)),
        train=plan.model.path(TRAIN),
        evidence=plan.files(taxonomy.evidence),
    output:
        tree="results/taxonomy/{method}.nwk",
    log:
        "logs/taxonomy/{method}.nwk.log",
    resources:
        **needs("taxonomy"),
    params:
        **plan.stage("taxonomy", taxonomy.building),


# Draw a tree for print.
use rule stage as taxonomy_picture with:
    input:
        tree="results/taxonomy/{method}.nwk",
        train=plan.model.path(TRAIN),
        affinity=plan.model.path(f"{FIT}/affinity.npz"),
    output:
        figure=report(
            "results/taxonomy/{method}.{format}",
            caption="../report/taxonomy.rst",
            category="Taxonomy",
        ),
    log:
        "logs/taxonomy/{method}.{format}.log",
    resources:
        **needs(taxonomy.drawing),
    params:
        **plan.stage("taxonomy_picture", taxonomy.pictures),


# A tree as one offline page.
use rule stage as taxonomy_page with:
    input:
        tree="results/taxonomy/{method}.nwk",
        train=plan.model.path(TRAIN),
        affinity=plan.model.path(f"{FIT}/affinity.npz"),
        confusion=plan.model.path(f"{FIT}/confusion/mean.npz"),
        held_out=plan.model.path(f"{FIT}/held_out.npz"),
    output:
        page=report(
            "results/taxonomy/{method}.html", caption="../report/taxonomy.rst", category="Taxonomy"
        ),
    log:
        "logs/taxonomy/{method}.html.log",
    resources:
        **needs(taxonomy.drawing),
    params:
        **plan.stage("taxonomy_page", taxonomy.pictures),


# The distances as PHYLIP reads them, and the names behind its short ids.
use rule stage as distances with:
    input:
        train=plan.model.path(TRAIN),
        affinity=plan.model.path(f"{FIT}/affinity.npz"),
    output:
        distances="results/taxonomy/distances.phy",
        names="results/taxonomy/distances.names.tsv",
    log:
        "logs/taxonomy/distances.log",
    resources:
        **needs(taxonomy.dense),
    params:
        **plan.stage("distances", "subset", DistanceSettings, taxonomy.distances),


# Each method's triplet agreement with the reference groups.
use rule stage as agreement with:
    input:
        trees=plan.runs("results/taxonomy/{method}.nwk"),
    output:
        table="results/taxonomy/agreement.tsv",
    log:
        "logs/taxonomy/agreement.log",
    params:
        **plan.stage("agreement", taxonomy.reference),


# The categories that are mixed up most, and the images behind each pair.
use rule stage as confused_pairs with:
    input:
        train=plan.model.path(TRAIN),
        trials=plan.files(taxonomy.trials),
    output:
        pairs="results/taxonomy/confused_pairs.tsv",
        images="results/taxonomy/confused_images.tsv",
    log:
        "logs/taxonomy/confused_pairs.tsv.log",
    resources:
        **needs("affinity"),
    params:
        **plan.stage("confused_pairs", "subset"),


# Draw the most confused pairs with their images.
use rule stage as confused_sheet with:
    input:
        pairs="results/taxonomy/confused_pairs.tsv",
        images="results/taxonomy/confused_images.tsv",
    output:
        figure=report(
            "results/taxonomy/confused_pairs.{format}",
            caption="../report/confused_pairs.rst",
            category="Taxonomy",
        ),
    log:
        "logs/taxonomy/confused_pairs.{format}.log",
    resources:
        **needs("picture"),
    params:
        **plan.stage("confused_sheet", taxonomy.pictures),
