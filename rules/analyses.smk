# In: the runs' vectors, match matrices, classifiers and trees.
# Out: ROC curves, clusters of images, ARFF files, a map of the categories, and scores for trees.

from vistax.taxonomy.method_settings import DistanceSettings


# Each category's ROC curve in one split.
use rule stage as split_roc with:
    input:
        unpack(plan.files(inputs.testing)),
        flat=f"{FIT}/flat.npz",
    output:
        curves=f"{FIT}/roc.npz",
    log:
        log_of(f"{FIT}/roc"),
    resources:
        **needs(analyses.curving),
    params:
        **plan.stage("split_roc", uses.engine),


# The curves and their areas, averaged over the splits at the largest ntrain.
use rule stage as category_roc with:
    input:
        train=plan.main.path(TRAIN),
        curves=plan.files(analyses.split_curves),
    output:
        curves="results/category_roc.tsv",
        areas="results/category_auc.tsv",
    log:
        "logs/category_roc.tsv.log",
    params:
        **plan.stage("category_roc"),


# k-means on the main run's match matrix.
use rule stage as image_clusters with:
    input:
        train=plan.main.path(TRAIN),
        kernel=plan.files(analyses.match_matrix),
    output:
        images="results/image_clusters.tsv",
        makeup="results/cluster_makeup.tsv",
    log:
        "logs/image_clusters.tsv.log",
    resources:
        **needs(analyses.clustering),
    params:
        **plan.stage("image_clusters", "seed", "clusters"),


# The main run's training or test vectors, for Weka and MultiBoost.
use rule stage as arff with:
    input:
        train=plan.main.path(TRAIN),
        images=plan.files(analyses.main_images),
        vectors=plan.main.path(f"{RUN}/vectors/{{part}}.npy"),
    output:
        arff="results/arff/{part}.arff",
    log:
        "logs/arff/{part}.log",
    resources:
        **needs(analyses.exporting),
    params:
        **plan.stage("arff", analyses.relation),


# The categories on a plane, each with its branch of the taxonomy.
use rule stage as category_map with:
    input:
        train=plan.model.path(TRAIN),
        affinity=plan.model.path(f"{FIT}/affinity.npz"),
        tree=plan.files(analyses.mapped_tree),
    output:
        table="results/category_map.tsv",
    log:
        "logs/category_map.tsv.log",
    resources:
        **needs(analyses.mapping),
    params:
        **plan.stage("category_map", "subset", "map_method", "map_tree", DistanceSettings),


# One tree's silhouettes and cophenetic correlation.
use rule stage as tree_score with:
    input:
        train=TRAIN,
        affinity=plan.files(analyses.scored_affinity),
        tree=f"{TREE}/groups.nwk",
    output:
        table=f"{TREE}/scores.tsv",
    log:
        log_of(f"{TREE}/scores"),
    resources:
        **needs(analyses.judging),
    params:
        **plan.stage("tree_score", "depth", DistanceSettings),


# The scores of every method, training size and split.
use rule stack as tree_scores with:
    input:
        tables=plan.runs(f"{TREE}/scores.tsv"),
    output:
        table="results/tree_scores.tsv",
    log:
        "logs/tree_scores.tsv.log",
