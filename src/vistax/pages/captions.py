"""Each figure's title, and how to read it, for a colleague who has not seen the workflow."""

from typing import NamedTuple


class Caption(NamedTuple):
    title: str
    text: str


CAPTIONS = {
    "leakage_curve": Caption(
        "Accuracy against speed",
        "The cascade passes an image down a tree of categories while it is sure of the way, and "
        "then tries only the categories below. Leakage is the share of images that each fork "
        "passes down. At 0 it is the flat classifier, which tries every category. Speed leaves out "
        "reading the image and making its features. Each column goes deeper into the tree. Learned "
        "groups should keep more accuracy than random ones, for as few classifiers.",
    ),
    "branch_accuracy": Caption(
        "The first fork",
        "How often the root of each tree sends a test image down the correct branch, among the "
        "images that it passes down. It passes those that it is surest of first.",
    ),
    "margin_histogram": Caption(
        "Margins at the first fork",
        "The root classifier's margins on the test images of each group. Images between the "
        "thresholds are not passed down.",
    ),
    "confusion_matrix": Caption(
        "Which categories are confused",
        "Mistakes on held-out training images, with the categories in a tree's order. A good tree "
        "keeps the dark cells inside its boxes. Any small panels are the other trees.",
    ),
    "search_curve": Caption(
        "Ways to avoid trying every category",
        "A search tries only the likely categories; the flat classifier (the star) tries all. "
        "Each line joins one strategy's best settings. The circle is the search that was chosen, "
        "on training images alone. Settings far less accurate than flat are off the plot.",
    ),
    "reliability": Caption(
        "How far the answers can be trusted",
        "Where the model is not sure of one category, it answers with a group or with unknown, so "
        "that the promised share of answers is not wrong. A higher promise gives vaguer ones.",
    ),
    "speed_curve": Caption(
        "What speed costs",
        "Each point is one setting of the saved model, which vistax predict --keep chooses with no "
        "new training. Speed includes reading the file and computing its features.",
    ),
    "feature_comparison": Caption(
        "Features compared",
        "Each feature's flat accuracy on the same splits, with its time and storage per image.",
    ),
    "ntrain_curve": Caption(
        "Accuracy against training size",
        "Flat accuracy on the same test images as each category gets more training images. Any "
        "published points are for their authors' own code and splits.",
    ),
    "ncat_curve": Caption(
        "Accuracy against the number of categories",
        "Categories are drawn at random, and the classifiers and the tree are trained on those "
        "alone. The right panel shows what the cascade saves over the flat classifier, in "
        "classifiers asked and in measured time.",
    ),
    "per_category": Caption(
        "Every category's accuracy",
        "The share of each category's test images that the flat classifier gets right, from best "
        "to worst. With few test images a category's rank is largely chance.",
    ),
    "generality": Caption(
        "Look-alike categories",
        "The percentage of each row's test images that the flat classifier takes for each column, "
        "when it may choose among all categories. Empty cells are 0.",
    ),
    "svm_tradeoffs": Caption(
        "Cheaper SVMs",
        "Accuracy and time with fewer negative examples, with small support vectors stripped, and "
        "with an SVM for each pair of categories. Scoring starts from an image's matches with the "
        "training images, and every speed is relative to plain one-vs-all.",
    ),
    "confusion_sweep": Caption(
        "How much confusion is enough",
        "The tree is built from trials on training images. Each column varies one of their "
        "settings, and shows how often the first fork is right at leakage 0.5, and the CPU time "
        "of the trials.",
    ),
    "interest_roc": Caption(
        "Objects against clutter",
        "The share of test objects that each detector finds, against the share of test clutter "
        "that it lets through. Dots mark 10%, 1% and 0.1%, where there is enough clutter.",
    ),
    "interest_examples": Caption(
        "What the detector finds interesting",
        "The test images that the two-class detector scores highest and lowest, and its worst "
        "mistakes. A score below 0 means clutter.",
    ),
    "duplicates": Caption(
        "Near-duplicates",
        "Pairs that look like one picture resized, recompressed or slightly cropped. Those with "
        "one image in training and one in testing, or in two categories, come first. Nothing was "
        "deleted.",
    ),
    "category_roc": Caption(
        "Each category against the rest",
        "ROC curves of the flat classifier's scores on the test images.",
    ),
    "category_map": Caption(
        "A map of the categories", "Categories that resemble each other lie close together."
    ),
    "image_clusters": Caption(
        "Clusters of images",
        "K-means clusters, found without the labels: where they lie, their most typical images, "
        "and the categories in them.",
    ),
    "fragment_comparison": Caption(
        "Fragments against wavelets",
        "Test accuracy with patches of training images as features, and with generic wavelets, as "
        "their number grows.",
    ),
    "fragments": Caption(
        "Informative fragments", "The image patches that say most about the category."
    ),
}
