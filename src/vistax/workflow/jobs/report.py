"""Which figures the report shows, and how Snakemake's own report labels them."""

from vistax.figures.captions import CAPTIONS
from vistax.figures.catalogue import EXPERIMENTS, MAIN_FIGURES
from vistax.workflow.jobs import clutter
from vistax.workflow.plan import Plan, Uses, Wildcards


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
    """Without a leakage above 0 the root decides nothing."""
    main = [name for name in MAIN_FIGURES if name != "branch_accuracy" or plan.settings.leakage[-1]]
    return main + _experiments(plan, plan.settings.experiments)


def _method(plan: Plan) -> str:
    return plan.settings.report_taxonomy or plan.settings.model_tree(plan.categories)


def shown(plan: Plan, wildcards: Wildcards) -> dict[str, str | list[str]]:
    figures, taxonomy = _figures(plan), f"results/taxonomy/{_method(plan)}"
    tables = [*figures, "images", "skipped", "flat_accuracy", "taxonomy/confused_pairs"]
    tables += ["interest_rates"] * ("interest_roc" in figures)
    return {
        "figures": [f"results/{name}.png" for name in figures],
        "tables": [f"results/{name}.tsv" for name in tables],
        "tree_picture": f"{taxonomy}.png",
        "tree_page": f"{taxonomy}.html",
        "pairs": "results/taxonomy/confused_pairs.png",
    }


def contents(plan: Plan, wildcards: Wildcards) -> Uses:
    return {
        "title": plan.source.title,
        "method": _method(plan),
        "has_images": plan.source.has_images,
        "config": plan.settings.model_dump(mode="json"),
    }


def caption(plan: Plan, wildcards: Wildcards) -> Uses:
    return {"caption": CAPTIONS[wildcards.figure].text}


def section(wildcards: Wildcards) -> str:
    return "Main job" if wildcards.figure in MAIN_FIGURES else "Experiments"


def labels(wildcards: Wildcards) -> dict[str, str]:
    return {"figure": CAPTIONS[wildcards.figure].title, "format": wildcards.format}
