"""The inputs, settings and needs of the rules for the search and the saved model."""

from vistax.features.methods import FEATURES, members, single
from vistax.indexes.limits import MANY, MIN_AFTER_NETWORK, MIN_CATEGORIES
from vistax.model.sizes import MIN_IMAGES, SIDES
from vistax.taxonomy.methods import METHODS
from vistax.workflow.plan import inputs, uses
from vistax.workflow.plan.paths import FIT, RUN, TEST, TRAIN, TREE
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import NEEDS, JobSize, Need


def cascades(plan: Plan, wildcards: Wildcards) -> list[str]:
    pattern = f"{FIT}/{plan.settings.search_tree or 'spectral'}/leakage_curve.tsv"
    return plan.runs(pattern) if plan.categories <= MANY else []


def _may_search(plan: Plan) -> bool:
    after_network = any(single(name).pretrained for name in members(plan.settings.features))
    return plan.categories >= (MIN_AFTER_NETWORK if after_network else MIN_CATEGORIES)


def _has_sizes(plan: Plan) -> bool:
    """The clutter detector needs every image at full size."""
    settings, images = plan.settings, plan.training_images(plan.ntrain)
    is_wanted = settings.features == "dinov2" and settings.keep < 1 and not settings.clutter_gate
    return is_wanted and images >= MIN_IMAGES and not _may_search(plan)


def small_descriptors(plan: Plan, wildcards: Wildcards) -> list[str]:
    return inputs.descriptors(plan, [f"dinov2/side{side}" for side in SIDES])


def side(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"side": int(wildcards.side)}


def keep(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"keep": plan.settings.keep if _may_search(plan) else 1}


def _held_out(plan: Plan) -> inputs.Named:
    faster = "sizes" if _has_sizes(plan) else "search" if _may_search(plan) else None
    return {
        "vectors": inputs.training_vectors(plan, plan.model),
        "held_out": plan.model.path(f"{FIT}/held_out.npz"),
        "fold_affinities": plan.model.path(f"{FIT}/fold_affinities.npz"),
        "search": [plan.model.path(f"{FIT}/{faster}.npz")] if faster else [],
    }


def steps(plan: Plan, wildcards: Wildcards) -> inputs.Named:
    run = plan.model.but(method=plan.settings.model_tree())
    files: inputs.Named = {
        "vocabulary": run.path(f"{RUN}/vocabulary.npz"),
        "flat": run.path(f"{FIT}/flat.npz"),
        "affinity": run.path(f"{FIT}/affinity.npz"),
        "tree": run.path(f"{TREE}/groups.nwk"),
        "gate": [run.path(f"{FIT}/gate.npz")] if plan.settings.clutter_gate else [],
    }
    return inputs.training(plan, run) | _held_out(plan) | files


def evidence(plan: Plan, wildcards: Wildcards) -> inputs.Named:
    """The test images, unless the model has learned from every image."""
    run = plan.model
    if run.split == "none":
        return {"train": run.path(TRAIN)} | _held_out(plan)
    return {
        "train": run.path(TRAIN),
        "test": run.path(TEST),
        "vectors": inputs.test_vectors(plan, run),
        "small": small_descriptors(plan, run) if _has_sizes(plan) else [],
    }


def model(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """What a saved model needs in order to go from an image to an answer."""
    name = plan.settings.features
    found = plan.values("features", "keep", *FEATURES[name].settings())
    found.pop("vector_file", None)  # a path on this machine
    return found | plan.uses(plan.model, uses.engine, uses.fitted, fold_trees, feature_code)


def feature_code(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """The model's job computes the vectors of a few empty pictures."""
    used = map(single, members(plan.settings.features))
    return {"modules": [step.function for each in used for step in (each.describe, each.encode)]}


def fold_trees(plan: Plan, wildcards: Wildcards) -> JobSettings:
    method = plan.settings.model_tree()
    found = uses.method(plan, plan.model.but(method=method))
    return found | {"method": method, "modules": [*found["modules"], METHODS["upgma"].module]}


def cross_validating(s: JobSize) -> Need:
    fitting = NEEDS["fitting"](s)
    scoring = (1e-11 if s.is_reduced else 1e-10) * s.train * s.width * s.categories
    return Need(fitting.bytes + 1000 * s.train, 5 * fitting.seconds + scoring, fitting.parallel)


def sizing(s: JobSize) -> Need:
    each = cross_validating(s)
    return Need(each.bytes + 4e8 + 8000 * s.train, 5 + len(SIDES) * 1.2 * each.seconds)


def tuning(s: JobSize) -> Need:
    fitting, scoring = NEEDS["fitting"](s), NEEDS["scoring"](s)
    if s.is_reduced:
        return Need(fitting.bytes + 3e4 * s.categories, 60 + 4 * fitting.seconds)
    held = fitting.bytes + scoring.bytes - s.list_bytes + 2 * s.table_bytes + 8 * s.model_bytes
    return Need(held + 1e4 * s.categories, 60 + 12 * fitting.seconds + 40 * scoring.seconds)


def timing(s: JobSize) -> Need:
    scoring = NEEDS["scoring"](s)
    passes = 5 if s.is_reduced else 100
    return Need(scoring.bytes + 3 * s.table_bytes + 300 * s.train, 60 + passes * scoring.seconds)
