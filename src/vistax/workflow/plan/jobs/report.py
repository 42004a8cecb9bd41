"""What the report is made from, and how Snakemake's own report labels the figures."""

from vistax.collection.survey import USUAL_CLUTTER
from vistax.features.methods import members, single
from vistax.pages.captions import CAPTIONS
from vistax.pages.catalogue import EXPERIMENTS, MAIN_FIGURES
from vistax.workflow.plan.jobs import clutter
from vistax.workflow.plan.jobs.audit import audited_run
from vistax.workflow.plan.paths import DEMO, TREE
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import JobSize, Need

MODEL_PAGE = "results/taxonomy.html"
MODEL_TABLES = (
    *("images", "skipped", "model_accuracy", "model_choices"),
    *("model_predictions", "reliability"),
)
AUDIT_TABLES = ("audit/labels", "audit/categories", "audit/outliers")


def _experiments(plan: Plan, asked: list[str]) -> list[str]:
    """`all` leaves out what the collection cannot give; a name of its own insists."""
    names = []
    for name in asked:
        if name != "all":
            names.append(name)
        elif clutter.is_expected(plan):
            names += EXPERIMENTS
        else:
            names += [each for each in EXPERIMENTS if each != "interest_roc"]
            plan.say("interest_roc is left out: set clutter to a category of background images.")
    if "interest_roc" in names:
        names.insert(names.index("interest_roc") + 1, "interest_examples")
    return list(dict.fromkeys(names))


def experiment_figures(plan: Plan, wildcards: Wildcards) -> list[str]:
    names = _experiments(plan, plan.settings.experiments or ["all"])
    return [f"results/{name}.pdf" for name in names]


def _figures(plan: Plan) -> list[str]:
    """A fixed `ntrain` is the notebook's protocol, so it comes with the cascade's figures."""
    main = [] if plan.ntrain == "all" else list(MAIN_FIGURES)
    if main and not plan.settings.leakage[-1]:
        main.remove("branch_accuracy")  # the root would decide nothing
    return list(dict.fromkeys(main + _experiments(plan, plan.settings.experiments)))


def _method(plan: Plan) -> str:
    return plan.settings.report_taxonomy or plan.settings.model_tree()


def _is_models_tree(plan: Plan) -> bool:
    return not plan.settings.subset and _method(plan) == plan.settings.model_tree()


def models_tree(plan: Plan, wildcards: Wildcards) -> str:
    method = plan.settings.model_tree()
    return plan.model.but(method=method).path(f"{TREE}/groups.nwk")


def shown(plan: Plan, wildcards: Wildcards) -> dict[str, str | list[str]]:
    """With `ntrain=all`, the model's own tree is shown without waiting for its support."""
    figures, is_quick = _figures(plan), plan.ntrain == "all" and _is_models_tree(plan)
    tables = [*MODEL_TABLES, *figures]
    if audited_run(plan) == plan.model:  # or the audit would need a fit of its own
        tables += AUDIT_TABLES
    tables += ["unmatched_corrections"] * bool(plan.settings.corrections)
    tables += ["more_images" if plan.ntrain == "all" else "flat_accuracy"]
    tables += ["interest_rates"] * ("interest_roc" in figures)
    return {
        "figures": [f"results/{name}.png" for name in figures],
        "tables": [f"results/{name}.tsv" for name in dict.fromkeys(tables)],
        "screened": plan.shards("results/screened/shard{shard}.tsv"),
        "tree_page": MODEL_PAGE if is_quick else f"results/taxonomy/{_method(plan)}.html",
    }


def _clutter(plan: Plan) -> list[str]:
    """A download cannot be looked into before the run."""
    if plan.settings.clutter:
        return [plan.settings.clutter]
    is_download = plan.source.made_by_rule and plan.source.path != DEMO
    return list(USUAL_CLUTTER) if is_download else plan.source.clutter


def contents(plan: Plan, wildcards: Wildcards) -> JobSettings:
    settings = plan.settings
    return {
        "title": plan.source.title,
        "method": _method(plan),
        "is_models_tree": _is_models_tree(plan),
        "largest_ntrain": plan.ntrain,
        "has_images": plan.source.has_images,
        "is_demo": plan.source.path == DEMO and plan.source.made_by_rule,
        "has_simple_features": not any(
            plan.own_vectors(name) or single(name).pretrained for name in members(settings.features)
        ),
        "exclude": settings.exclude,
        "reading": plan.source.reading,
        "clutter_found": _clutter(plan),
        "config": settings.model_dump(mode="json"),
    }


def writing(s: JobSize) -> Need:
    return Need(4e8 + 2.2 * s.list_bytes + 1e4 * s.categories, 2 + 5e-5 * s.images)


def caption(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"caption": CAPTIONS[wildcards.figure].text}


def section(wildcards: Wildcards) -> str:
    return "Main job" if wildcards.figure in MAIN_FIGURES else "Experiments"


def labels(wildcards: Wildcards) -> dict[str, str]:
    return {"figure": CAPTIONS[wildcards.figure].title, "format": wildcards.format}
