"""The inputs, settings and needs of the rules that compare features."""

from itertools import product

from vistax.features.methods import FEATURES, members, single
from vistax.match.choice import objection
from vistax.workflow.plan import inputs, limits
from vistax.workflow.plan.jobs import features
from vistax.workflow.plan.paths import FIT, RUN
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import JobSize, Need

USUAL = ("spm", "lab_spm", "vlad")  # those that need nothing but images
TIMED_IMAGES = 64


def compared(plan: Plan) -> list[str]:
    usual = USUAL if plan.source.has_images else ()
    suited = (
        name for name in usual if not objection(name, [single(name).match], plan.settings.match)
    )
    return plan.settings.compare or list(dict.fromkeys([*suited, plan.settings.features]))


def accuracies(plan: Plan, wildcards: Wildcards) -> list[str]:
    classifiers = plan.settings.compare_classifiers or [plan.classifier]
    for name in classifiers:
        limits.require_classifier(plan, name)
    runs = product(compared(plan), classifiers, range(plan.settings.splits))
    pattern = f"{FIT}/flat_accuracy.tsv"
    return [plan.main.but(features=f, classifier=c, split=s).path(pattern) for f, c, s in runs]


def costs(plan: Plan, wildcards: Wildcards) -> list[str]:
    return [plan.main.but(features=name).path(f"{RUN}/cost.tsv") for name in compared(plan)]


def descriptors(plan: Plan, wildcards: Wildcards) -> list[str]:
    return inputs.descriptors(plan, members(wildcards.features))


def extraction(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """What `extract` needs."""
    used = map(single, members(wildcards.features))
    modules = [step.function for f in used for step in (f.describe, f.learn, f.encode)]
    return plan.values(*FEATURES[wildcards.features].settings()) | {"modules": modules}


def timing(s: JobSize) -> Need:
    pretrained = [name for name in members(s.wildcards.features) if single(name).pretrained]
    networks = [features.network(s, name, TIMED_IMAGES) for name in pretrained]
    held = 3000 * s.images + TIMED_IMAGES * (8 * s.length + 1000 * s.patches)
    return Need(
        held + sum(n.bytes for n in networks), 1e-3 * s.patches + sum(n.seconds for n in networks)
    )
