"""The inputs, settings and needs of the rules for the search and the saved model."""

from collections.abc import Callable

from vistax.classify.blend.recipe import MAX_EXACT
from vistax.encoders.methods import TAKE_VIEWS
from vistax.features.methods import FEATURES, members, single
from vistax.indexes.limits import MANY, MIN_AFTER_NETWORK, MIN_CATEGORIES
from vistax.model.stage import MIN_IMAGES
from vistax.taxonomy.methods import METHODS
from vistax.workflow.plan import inputs, uses
from vistax.workflow.plan.jobs import features
from vistax.workflow.plan.paths import FIT, RUN, TEST, TRAIN, TREE
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import NEEDS, JobSize, Need


def cascades(plan: Plan, wildcards: Wildcards) -> list[str]:
    pattern = f"{FIT}/{plan.settings.search_tree or 'spectral'}/leakage_curve.tsv"
    return plan.runs(pattern) if plan.categories <= MANY else []


def _may_search(plan: Plan, classifier: str) -> bool:
    """A blend's time goes into its kernels, which no search can spare."""
    after_network = any(single(name).pretrained for name in members(plan.settings.features))
    enough = MIN_AFTER_NETWORK if after_network else MIN_CATEGORIES
    return plan.categories >= enough and classifier != "blend"


def _has_early_stages(plan: Plan) -> bool:
    """The clutter detector needs every image at full size."""
    settings, images = plan.settings, plan.training_images(plan.ntrain)
    is_wanted = settings.features in TAKE_VIEWS and settings.keep < 1 and not settings.clutter_gate
    return is_wanted and images >= MIN_IMAGES and not _may_search(plan, plan.model.classifier)


def described(plan: Plan, wildcards: Wildcards) -> inputs.Named:
    """The network's outputs in the last stage's views, and in the further ones of early stages."""
    folders = {"described": wildcards.features, "early": f"{wildcards.features}/early"}
    return {key: inputs.descriptors(plan, [folder]) for key, folder in folders.items()}


def early(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"early": True}


def keep(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"keep": plan.settings.keep if _may_search(plan, wildcards.classifier) else 1}


def _held_out(plan: Plan) -> inputs.Named:
    faster = "search" if _may_search(plan, plan.model.classifier) else None
    faster = "early_stages" if _has_early_stages(plan) else faster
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
        "screened": plan.shards("results/screened/shard{shard}.tsv"),
        "own_vectors": inputs.descriptors(
            plan, [run.features] if plan.own_vectors(run.features) else []
        ),
        "views": features.views_files(plan, run),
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
    files: inputs.Named = {"train": run.path(TRAIN), "test": run.path(TEST)}
    early = described(plan, run) if _has_early_stages(plan) else {"described": [], "early": []}
    return files | early | {"vectors": inputs.test_vectors(plan, run)}


def refitting(plan: Plan, wildcards: Wildcards) -> inputs.Named:
    """To fit the model's classifier again, and compare it with its held-out scores."""
    held_out = plan.model.path(f"{FIT}/held_out.npz")
    return inputs.relearning(plan, plan.model) | {"held_out": held_out}


def relearning(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return uses.relearning(plan, plan.model)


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


def of_model(formula: Callable[[JobSize], Need]) -> Callable[[JobSize], Need]:
    """For a rule that has no wildcards, and works on the model's run."""
    return lambda s: formula(JobSize(s.plan, vars(s.plan.model)))


def blending(s: JobSize) -> Need:
    """Some matrices of landmarks by landmarks, and each image's scores for a few categories."""
    landmarks = min(s.train, MAX_EXACT)
    held = 48 * landmarks**2 + 12 * landmarks * (s.length + 2 * s.categories) + 2500 * s.train
    beyond = (s.train > MAX_EXACT) * (60 + 4e-3 * min(s.train, 60_000) + 1e-3 * s.train)
    return Need(
        s.list_bytes + 3e8 + held, 2 + 4e-7 * landmarks**2 + 1e-8 * s.categories**3 + beyond
    )


def assembling(s: JobSize) -> Need:
    """A blend's landmarks and weights are held for each of up to three stages."""
    need, landmarks = (
        NEEDS["scoring"](s),
        min(s.train, MAX_EXACT) * (s.classifier.reads == "landmarks"),
    )
    return need._replace(bytes=need.bytes + 3 * landmarks * (8 * s.length + 16 * s.categories))


def cross_validating(s: JobSize) -> Need:
    if s.classifier.reads == "landmarks":
        return blending(s)
    fitting = NEEDS["fitting"](s)
    scoring = (1e-11 if s.is_reduced else 1e-10) * s.train * s.width * s.categories
    return Need(fitting.bytes + 1000 * s.train, 10 * fitting.seconds + scoring, fitting.parallel)


def thinning(s: JobSize) -> Need:
    each = cross_validating(s)
    return Need(each.bytes, 2 + each.seconds / 5)


def staging(s: JobSize) -> Need:
    each = cross_validating(s)
    return Need(each.bytes + 8e8 + 8000 * s.train, 5 + 2.4 * each.seconds)


def tuning(s: JobSize) -> Need:
    fitting, scoring = NEEDS["fitting"](s), NEEDS["scoring"](s)
    if s.is_reduced:
        return Need(fitting.bytes + 3e4 * s.categories, 60 + 4 * fitting.seconds)
    held = fitting.bytes + scoring.bytes - s.list_bytes + 2 * s.table_bytes + 8 * s.model_bytes
    return Need(held + 1e4 * s.categories, 60 + 12 * fitting.seconds + 40 * scoring.seconds)


def timing(s: JobSize) -> Need:
    scoring = assembling(s)
    passes = 5 if s.is_reduced else 100
    return Need(scoring.bytes + 3 * s.table_bytes + 300 * s.train, 60 + passes * scoring.seconds)
