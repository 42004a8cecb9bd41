# vistax settings, at their defaults. --configfile and --config override them.

# ---- The settings that most people need ----

# A folder with one subfolder per category, or a table of paths and labels. Unset: the `download`,
# or else the synthetic demo.
images: null

# Categories to leave out, such as `[Faces_easy, tmp]`.
exclude: []

# Which folders are the categories, where they are nested as in `Canidae/fox/`: those at the `top`,
# or the `deepest`. The folders above the deepest are then the `given_tree`.
category_level: top

# The heading of a column that names each image's patient, specimen or burst. The images of one such
# group stay on one side of every split and fold.
group_column: null

# How an image becomes a vector: `spm`, `lab_spm`, `vlad`, `dinov2`, another encoder (`owner/model`
# or `./folder`), `precomputed`, a baseline from docs/features.md, or a sum such as
# `spm@1+dinov2@3`.
features: spm

# Your own vectors, for `features: precomputed`: an `.npy` matrix with a row for each image, or an
# `.npz` with `vectors`, `labels`, and optionally `names` and `split`.
vectors: null

# Training images per category: a number, a list, or `all`. With `all` the model learns from every
# image, and figures test on a fifth of each category. Unset: `all` for your own images or vectors,
# and 10 for the demo or a download.
ntrain: []

# How many times the whole experiment is repeated, each on another random split.
splits: 1

# `svm` (one SVM for each category), `cosine` (for embeddings, such as `dinov2`'s), `blend`
# (`cosine` with two kernels), `lda` (for large collections), `logistic`, `nearest_mean`, `adaboost`
# or `tan`. Unless a setting of the SVM's is changed, `auto` takes `cosine` for embeddings, and
# `blend` for their model at `ntrain=all`. Otherwise it takes `svm` up to 20,000 training images,
# and then `lda`.
classifier: auto

# Your own taxonomy, such as genera and families: a Newick file, or a table of categories and their
# groups. It is the method `given`, and the model's answers use its names.
given_tree: null

# Draw the taxonomy of these categories alone, such as `[cat, dog, fox]`. Their affinities still
# come from training on all categories.
subset: []

# Further figures for `results/report.html` to show, such as `[per_category, duplicates]` or the
# cascade's `leakage_curve`. `all` is the eight of docs/experiments.md.
experiments: []

# ---- Images ----

# An archive to fetch into `resources/NAME`: its `name`, `url`, `md5`, and the `folder` within it
# that holds the categories. The presets set this.
download: null

# A table of images to relabel or drop, and of categories to merge or rename, such as the review
# page saves. It is applied on reading: the images are never moved. Unset: `corrections.tsv` beside
# `results/`, if there is one.
corrections: null

# Images with no labels yet: a folder, a table of paths, or a file of vectors whose `names` stand
# for paths. `vistax label` sets this.
new_images: null

# The background category, which is not classified. Unset: `BACKGROUND_Google` or `257.clutter`,
# where present.
clutter: null

# Where `ntrain` is a number, leave out the categories that have too few images for it, instead of
# stopping.
drop_small: false

# The heading of the table's labels. Unset: `label`, `category`, `class` or the like.
label_column: null

# Edges that cut numeric labels into classes, such as `[3.5, 4, 4.5]` for ratings. An edge belongs
# to the class below it.
label_bins: []

# ---- Protocol ----

# The most test images per category; `null` for no limit. `auto` is 25, and no limit with
# `ntrain=all`.
ntest: auto

# The source of every random draw.
seed: 0

# ---- Features ----

# How the SVM compares two vectors (its kernel): `auto` for the feature's own, `intersection`,
# `chi_squared`, `bhattacharyya`, `linear`, `emd` for colours, or a metric of SciPy's such as
# `cityblock`.
match: auto

# Larger images are shrunk until their longer side has this many pixels. Pretrained networks and
# `fragments` have sizes of their own.
max_side: 300

# Pixels between SIFT patches.
step: 4

# The side of a pyramid's SIFT patches in pixels: a multiple of 4, or a list of them.
patch: [16]

# The size of a pyramid's vocabulary.
words: 200

# The pyramid's finest level: 2 is a 4x4 grid, and 0 a bag of words.
levels: 2

# The size of VLAD's vocabulary.
vlad_words: 512

# The principal axes of SIFT that VLAD keeps.
vlad_dimensions: 80

# The sizes at which VLAD looks at an image, each of half the area of the last.
vlad_scales: 6

# The bins of `colour_histogram` along each of red, green and blue.
colour_bins: 16

# The colours that `dominant_colour` finds in an image.
colours: 8

# The most discriminants that `lda_sift` keeps.
lda_axes: 32

# For `fragments` and `wavelets`, pictures are squeezed to a square of this many pixels.
fragment_side: 32

# How many fragments or wavelets are chosen.
fragment_count: 1000

# A fragment or wavelet is sought within this many pixels of its place.
fragment_reach: 2

# The patches from which fragments are chosen.
fragment_candidates: 10000

# A pretrained network's arithmetic: `float32`, `bfloat16` or `int8`. `auto` is `int8` for `dinov2`
# on a CPU, and else `bfloat16` where the processor has it.
precision: auto

# What the model's `dinov2` sees: the middle of each picture (`crop`), or all of it (`pad`). With
# `auto`, here and in the next two, the collection chooses by held-out scores.
framing: auto

# In how many orientations, a quarter turn apart, it sees each picture: 1 to 4, or `auto`.
orientations: auto

# The side in pixels of the square that it sees: a multiple of 14 up to 518, or `auto`.
picture_side: auto

# Whether the classifier `blend` may use the statistics of `dinov2`'s inner layers.
layers: true

# The labels of `vectors`, if their file has none: one on each line, a table, or an `.npy`.
labels: null

# How `vectors` are scaled: their `rows` to unit size (also `true`), the `whole` matrix by one
# factor (also `false`), or their `columns` to the same spread. `auto` chooses by held-out scores.
normalise: auto

# The features in `results/feature_comparison.pdf`. Empty: `spm`, `lab_spm`, `vlad` and the chosen
# `features`.
compare: []

# The classifiers that the comparison tries on each feature. Empty: the chosen `classifier`.
compare_classifiers: []

# ---- Classifiers ----

# The penalty C of the one-vs-all SVMs.
svm_c: 10.0

# The penalty C of the SVMs that choose a branch.
branch_c: 3.0

# The share of the other categories' training images that each category's SVM learns against. All
# the SVMs use one random subset.
train_fraction: 1.0

# Support vectors are dropped when their weight is below this share of the largest.
strip: 0.0001

# Score test images by matching them with every support vector. This is slower than the lookup
# tables that are used otherwise, which interpolate.
exact: false

# The linear classifiers learn along at most this many principal axes.
dimensions: 1024

# How far `lda` and `cosine` shrink the covariance towards a sphere: 0 to 1, or `auto`.
shrinkage: auto

# The penalty C of `logistic`, on coordinates scaled to unit spread.
logistic_c: 100.0

# How many stumps (decisions on a single entry of the vector) `adaboost` adds up.
boost_rounds: 5000

# ---- Confusion and groups ----

# How many trials measure which categories are confused. Each is one job, which trains a classifier
# on a few training images and scores a few others.
trials: 10

# Training images per category that a trial holds out.
nver: 2

# Training images per category that a trial does not use. Unset: a trial trains on 5, holds out
# `nver`, and skips the rest.
nskip: null

# How the trials become the resemblance of two categories: by the `rank` of the held-out images'
# wrong answers, their mean `scores` or `probability`, the best wrong `guess`, or plain `confusion`.
# `kernel` runs no trials, and uses the matches between the categories' images.
affinity: rank

# With `affinity: kernel`, the resemblance of two categories is this percentile of the matches
# between their images.
kernel_percentile: 75.0

# The ways of building a tree that the figures compare: any of `random`, `montecarlo`, `spectral`,
# `nj`, `upgma`, `fitch`, `kitsch`, `affinity_propagation` and `given`.
methods: [random, montecarlo, spectral, upgma]

# Groups at each node of `random`, `montecarlo` and `spectral`: 2 or more, or `auto`, with which
# `spectral` chooses at each node.
branches: 2

# `montecarlo` and `spectral` run new trials among each node's own categories, instead of taking
# their part of the affinity of all categories.
reestimate: false

# ---- Phylogenetic trees ----

# How the affinity becomes the distances that trees such as `upgma` and `nj` are built from:
# `profile`, `correlation`, `log` or `linear`.
distance: correlation

# Distances are raised to this power.
distance_power: 1.0

# Global rearrangements in `fitch`, which take several times as long.
phylip_global: false

# How many shuffled orders of the categories PHYLIP tries.
phylip_jumble: 0

# PHYLIP weights an error by 1 / distance to this power.
phylip_power: 2.0

# PHYLIP minimises the tree's length, instead of its squared error.
phylip_minimum_evolution: false

# PHYLIP gives more weight to the pairs with more affinity.
phylip_subreplicates: false

# ---- The taxonomy ----

# How many further trees are built from resampled trials, to measure each group's support. `auto` is
# 30, and fewer where they would take over three minutes, or ten with PHYLIP.
replicates: auto

# A table of categories and their known groups, against which `results/taxonomy/agreement.tsv`
# scores the learned trees.
reference_groups: null

# ---- The cascade ----

# How many levels of the tree the cascade may send an image down. Every depth up to this one is
# reported.
depth: 4

# The leakages to measure. A leakage is the share of the images at a fork that it passes down to a
# branch; it classifies the others itself.
leakage: [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]

# ---- The search and the saved model ----

# The saved model uses the fastest search that keeps this share of flat accuracy on held-out
# training images. 1 always tries every category.
keep: 0.99

# The method of the taxonomy that the model's answers and `--taxonomy` use. Unset: `given` if there
# is a `given_tree`, else `upgma`.
search_tree: null

# ---- Experiments and the report ----

# The method whose taxonomy the report shows. It does not change the model. Unset: the model's own,
# which `search_tree` chooses.
report_taxonomy: null

# Accuracies for `ntrain_curve` to mark, by source and training size: `{Ours: {10: 0.25}}`.
published: {}

# Random repeats of `ncat_curve` and `confusion_sweep`, each one job.
draws: 5

# The numbers of categories in `ncat_curve`. Unset: 2, 5, 10, 20 and so on, and all.
ncat: []

# The leakage of the cascades in `ncat_curve`.
ncat_leakage: 0.8

# The categories that `generality` shows, in order. Unset: the six most confused pairs.
look_alikes: []

# The most clutter images that a detector of objects trains on. The two-class detector also trains
# on at most this many objects.
interest_images: 512

# Put a detector of objects against clutter (the two-class detector) in front of the saved model,
# which can then answer "clutter".
clutter_gate: false

# The penalty C of the two-class detector, where the classifier is `svm`.
gate_c: 1.0

# The two-class detector's threshold passes this share of held-out training objects.
gate_passes: 0.95

# How alike two images must be, from 0 to 1, to count as twins: copies of one picture, which stay on
# one side of every split. Unset: 0.65 for whole pictures and 0.8 for cropped ones; vectors without
# pictures must be as good as equal.
duplicate_match: null

# ---- Other views of the collection ----

# The k-means clusters in `results/image_clusters.pdf`.
clusters: 4

# How `results/category_map.pdf` is laid out: `pca`, `isomap` or `lle`.
map_method: pca

# The method whose branches colour that map.
map_tree: spectral

# The category that `results/fragment_comparison.pdf` tells from the `clutter`.
fragment_object: car_side

# ---- A taxonomy without labels ----

# Levels of the tree under `results/unsupervised/`, the root included.
tax_levels: 3

# How many topics (distributions of visual words) the tree's nodes share.
tax_topics: 30

# The most SIFT patches taken from an image. Half are fitted, and half held out.
tax_detections: 500

# The most images that the tree is learned from. The others are placed in the finished tree.
tax_images: 2000

# Gibbs sweeps in each chain. A chain is one run of the sampler that learns the tree.
tax_sweeps: 300

# How chains start: `greedy`, `random`, or both.
tax_starts: [greedy, random]

# Chains from each kind of start, each one job.
tax_chains: 2

# The prior weight of a new branch. A larger value gives more nodes.
tax_gamma: 0.01

# The Dirichlet prior on a node's mixture of topics. A smaller value gives more nodes.
tax_alpha: 1.0

# The Dirichlet prior on a topic's words.
tax_epsilon: 0.01

# The numbers of levels in `results/unsupervised/description_length.tsv`.
tax_compared_levels: [1, 2, 3, 4]

# ---- Computing ----

# The images are read in this many jobs. `auto` gives one for each 8,000 images or 4 GB, and fewer
# for tiny files, rounded up to a power of two. It changes no result.
shards: auto

# The most memory that one job can get. Unset: that of the machine where Snakemake starts.
memory_gb: null
