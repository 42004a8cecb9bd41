# In: held-out scores of every image.
# Out: results/audit/: wrong labels, categories that are the same, outliers and misfiled twins.

from vistax.workflow.plan.jobs import audit as auditing


# Judge every label, and every pair of categories that are mixed up.
use rule stage as audit with:
    input:
        unpack(plan.files(auditing.evidence)),
        images="results/images.tsv",
        skipped="results/skipped.tsv",
    output:
        labels="results/audit/labels.tsv",
        categories="results/audit/categories.tsv",
        outliers="results/audit/outliers.tsv",
        twins="results/audit/twins.tsv",
        summary="results/audit/summary.tsv",
    log:
        "logs/audit.log",
    resources:
        **needs(auditing.judging),
    params:
        **plan.stage("audit", auditing.learner),
