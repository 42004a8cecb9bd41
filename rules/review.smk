# In: the audit's tables, and the corrections that are in force.
# Out: results/audit/review.html, one offline page that saves further corrections.


# The page on which a person keeps, relabels or drops each suspect image.
use rule stage as review_page with:
    input:
        labels="results/audit/labels.tsv",
        categories="results/audit/categories.tsv",
        outliers="results/audit/outliers.tsv",
        twins="results/audit/twins.tsv",
        shards=plan.shards("results/screened/shard{shard}.tsv"),
    output:
        page="results/audit/review.html",
    log:
        "logs/audit/review.html.log",
    threads: needs.threads(review.drawing)
    resources:
        **needs(review.drawing),
    params:
        **plan.stage("review_page", review.page),
