# In: the saved model's tables and taxonomy, the audit, and the figures that are asked for.
# Out: results/report.html and results/taxonomy.html, which both work offline.


report: "../report/workflow.rst"


# The model's own taxonomy as a page. It has no support, so it waits for no other trees.
use rule stage as model_page with:
    input:
        tree=plan.files(reporting.models_tree),
        train=plan.model.path(TRAIN),
        affinity=plan.model.path(f"{FIT}/affinity.npz"),
        held_out=plan.model.path(f"{FIT}/held_out.npz"),
    output:
        page=reporting.MODEL_PAGE,
    log:
        "logs/taxonomy.html.log",
    resources:
        **needs(taxonomy.drawing),
    params:
        **plan.stage("model_page", taxonomy.pictures),


# How good the model is and what to fix first, on one page.
use rule stage as report_page with:
    input:
        unpack(plan.files(reporting.shown)),
    output:
        page=report("results/report.html", caption="../report/page.rst", category="Summary"),
    log:
        "logs/report.html.log",
    resources:
        **needs(reporting.writing),
    params:
        **plan.stage("report_page", reporting.contents, review.corrections),
