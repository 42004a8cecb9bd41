# In: the main job's splits, vectors, match matrices and answers.
# Out: the tables of the curves and sweeps, from which the rule `figure` draws.


from vistax.studies.experiments.stage_settings import CountSettings


include: "interest.smk"
include: "duplicates.smk"


rule experiments:
    """The figures that the setting `experiments` lists, or else all eight."""
    input:
        plan.files(reporting.experiment_figures),


# Flat accuracy against training size.
use rule stage as ntrain_curve with:
    input:
        train=plan.main.path(TRAIN),
        tables=plan.files(experiments.accuracies_by_ntrain),
    output:
        table="results/ntrain_curve.tsv",
    log:
        "logs/ntrain_curve.tsv.log",
    params:
        **plan.stage("ntrain_curve", "published"),


# Each category's accuracy, the best first.
use rule stage as per_category with:
    input:
        predictions=plan.each_split(f"{FIT}/flat_predictions.tsv"),
    output:
        table="results/per_category.tsv",
    log:
        "logs/per_category.tsv.log",
    params:
        **plan.stage("per_category"),


# The confusion among look-alike categories.
use rule stage as generality with:
    input:
        train=plan.main.path(TRAIN),
        predictions=plan.each_split(f"{FIT}/flat_predictions.tsv"),
        confusion=plan.files(experiments.confusion_unless_chosen),
    output:
        table="results/generality.tsv",
    log:
        "logs/generality.tsv.log",
    params:
        **plan.stage("generality", experiments.look_alikes),


# The flat classifier and a cascade on growing random subsets of the categories.
use rule stage as ncat_draw with:
    input:
        unpack(plan.files(inputs.training_and_testing)),
    output:
        table=f"{FIT}/ncat/draw{{draw}}.tsv",
    log:
        log_of(f"{FIT}/ncat/draw{{draw}}"),
    resources:
        **needs(experiments.ncat_draw),
    params:
        **plan.stage(
            "ncat_draw",
            CountSettings,
            experiments.spectral_trials,
            uses.branch_learner,
            uses.engine,
        ),


# Accuracy and the cascade's speed-up against the number of categories.
use rule stack as ncat_curve with:
    input:
        tables=experiments.each_draw(plan, "ncat"),
    output:
        table="results/ncat_curve.tsv",
    log:
        "logs/ncat_curve.tsv.log",


# Run trials under each setting, and score the first split that they give.
use rule stage as sweep_draw with:
    input:
        unpack(plan.files(inputs.training_and_testing)),
    output:
        table=f"{FIT}/sweep/draw{{draw}}.tsv",
    log:
        log_of(f"{FIT}/sweep/draw{{draw}}"),
    resources:
        **needs(experiments.sweep_draw),
    params:
        **plan.stage("sweep_draw", experiments.spectral_trials, uses.branch_learner, uses.engine),


# The first split's accuracy and time against trials, nver and nskip.
use rule stack as confusion_sweep with:
    input:
        tables=experiments.each_draw(plan, "sweep"),
    output:
        table="results/confusion_sweep.tsv",
    log:
        "logs/confusion_sweep.tsv.log",


# Train and time each kind of SVM on one split.
use rule stage as svm_variants with:
    input:
        train=TRAIN,
        test=TEST,
        kernel=f"{RUN}/match/train.npy",
        matches=f"{RUN}/match/test.npy",
    output:
        table=f"{RUN}/svm_tradeoffs.tsv",
    log:
        log_of(f"{RUN}/svm_tradeoffs"),
    resources:
        **needs(experiments.svm_variants),
    params:
        **plan.stage("svm_variants", "seed", "svm_c"),


# Time and accuracy against train_fraction, strip and the multi-class scheme.
use rule stack as svm_tradeoffs with:
    input:
        tables=plan.files(experiments.tradeoffs),
    output:
        table="results/svm_tradeoffs.tsv",
    log:
        "logs/svm_tradeoffs.tsv.log",
