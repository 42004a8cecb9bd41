# In: the main job's figures and tables, a taxonomy, and the experiments that are asked for.
# Out: results/report.html, one offline page.


report: "../report/workflow.rst"


# One page for a colleague.
use rule stage as report_page with:
    input:
        unpack(plan.files(reporting.shown)),
    output:
        page=report("results/report.html", caption="../report/page.rst", category="Summary"),
    log:
        "logs/report.html.log",
    resources:
        **needs("picture"),
    params:
        **plan.stage("report_page", reporting.contents),
