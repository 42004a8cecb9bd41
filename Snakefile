# vistax: from labelled images to a taxonomy, and to a classifier that searches it.

from pathlib import Path

from snakemake.utils import min_version

from vistax.workflow.bundle import ROOT, launcher
from vistax.workflow.compat.cluster_fixes import mend_cluster_plugins
from vistax.workflow.compat.snakemake_internals import add_remembered_settings, keep_model_in_place
from vistax.workflow.compat.snakemake_internals import fit_to_machine, rerun_by_provenance, typed_in
from vistax.workflow.plan import inputs, uses
from vistax.workflow.plan.jobs import (
    analyses,
    clutter,
    comparison,
    duplicates,
    experiments,
    features,
)
from vistax.workflow.plan.jobs import model as modelling, report as reporting, review, taxonomy
from vistax.workflow.plan.paths import FIT, RUN, TEST, TRAIN, TREE, WILDCARDS, log_of
from vistax.workflow.plan.plan import one_line_errors
from vistax.workflow.plan.postponed import make_plan
from vistax.workflow.plan.resources import Needs

min_version("9.25")


configfile: str(ROOT / "config" / "config.yaml")


if Path("config/config.yaml").exists():

    configfile: "config/config.yaml"


with one_line_errors():
    run_settings = add_remembered_settings(workflow, config)
    plan = make_plan(config, typed_in(workflow), workflow.is_main_process)
needs = Needs(plan)
fit_to_machine(workflow)
mend_cluster_plugins(typed_in(workflow))
keep_model_in_place()
rerun_by_provenance(run_settings)


wildcard_constraints:
    **WILDCARDS,


rule all:
    default_target: True
    input:
        "results/leakage_curve.pdf",


rule stage:
    """What every rule shares. `plan.stage` names a rule's script, and the settings that it gets."""
    log:
        "logs/stage.log",
    conda:
        str(ROOT / "envs" / "vistax.yaml")
    resources:
        **needs("table"),
    params:
        # Taking `input` tells Snakemake that another Python is no reason to run the job again.
        python=lambda wildcards, input: launcher(
            bool(workflow.deployment_settings.deployment_method)
        ),
    shell:
        "{params.python} {params.vistax_task:q} {log:q} {threads}"


# Join tables that have the same columns.
use rule stage as stack with:
    params:
        **plan.stage("stack"),


include: "rules/images.smk"
include: "rules/features.smk"
include: "rules/match.smk"
include: "rules/classify.smk"
include: "rules/groups.smk"
include: "rules/cascade.smk"
include: "rules/taxonomy.smk"
include: "rules/search.smk"
include: "rules/model.smk"
include: "rules/audit.smk"
include: "rules/review.smk"
include: "rules/new_images.smk"
include: "rules/queue.smk"
include: "rules/figures.smk"
include: "rules/comparison.smk"
include: "rules/experiments.smk"
include: "rules/report.smk"
include: "rules/unsupervised.smk"
include: "rules/analyses.smk"
include: "rules/fragments.smk"


onsuccess:
    plan.say_what_was_used()
