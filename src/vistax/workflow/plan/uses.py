"""The settings that depend on a job's wildcards, as parts for `Plan.stage`.

Each gives only what the job uses, so that a change reruns exactly what depends on it.
"""

from vistax.classify.methods import CLASSIFIERS, require_blendable
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.splits import FITTED, FITTED_TO_LABELS
from vistax.collection.files import content_digest
from vistax.collection.sharing import shard_of
from vistax.collection.survey import ReadingSettings
from vistax.errors import UserError
from vistax.features.combination import parts_of
from vistax.features.methods import FEATURES, Combination, learners_from_labels, members, single
from vistax.match.choice import chosen_parts
from vistax.match.methods import MATCHES, Parts
from vistax.pages.catalogue import FIGURES
from vistax.taxonomy.methods import METHODS
from vistax.taxonomy.trial_settings import TrialSettings
from vistax.workflow.plan import inputs, limits
from vistax.workflow.plan.plan import JobSettings, Part, Plan, Wildcards


def shard(plan: Plan, wildcards: Wildcards) -> JobSettings:
    number, count = int(wildcards.shard), len(plan.source.digests) - len(plan.source.confirmed)
    if number >= count:
        listing = plan.source.confirmed[number - count]
        return {"listing": listing, "files": plan.source.digests[number]}
    if plan.source.listings:
        return {"listing": plan.source.listings[number], "files": plan.source.digests[number]}
    # An excluded category concerns its own shard alone.
    exclude = sorted(name for name in plan.source.unread if shard_of(name, count) == number)
    files = {"source": plan.source.path, "files": plan.source.digests[number], "exclude": exclude}
    return files | {"shards": count} | plan.values(ReadingSettings)


def smallest_category(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"drop_below": plan.ntrain if plan.settings.drop_small or plan.ntrain == "all" else None}


def largest_ntrain(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"largest_ntrain": plan.ntrain}


def protocol(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """A training set of fixed size does not depend on the other sizes that are asked for."""
    return {
        "largest_ntrain": "all"
        if "all" in (plan.ntrain, wildcards.ntrain)
        else int(wildcards.ntrain)
    }


def feature_step(step: str, name: str | None = None) -> Part:
    def uses(plan: Plan, wildcards: Wildcards) -> JobSettings:
        feature = single(name or wildcards.features)
        return plan.values(*feature.settings(step)) | {"modules": [getattr(feature, step).function]}

    return uses


def own_parts(plan: Plan, features: str) -> Parts:
    """The kernel that a feature has under `match=auto`."""
    feature = FEATURES[features]
    if isinstance(feature, Combination):
        return parts_of(feature, plan.feature_settings)
    if file := plan.own_vectors(features):
        return [(name, end) for name, end in file["parts"]]
    return [(feature.match, None)]


def match_parts(plan: Plan, wildcards: Wildcards) -> JobSettings:
    own = own_parts(plan, wildcards.features)
    needs_kernel = plan.settings.match != "auto" or any(name == "emd" for name, _ in own)
    if needs_kernel and not kind_of(plan.classifier).uses_kernel:
        raise UserError(
            f"This match needs the SVM, and the classifier is {plan.classifier}: set "
            "classifier=svm, or use match=auto and features other than dominant_colour."
        )
    return {"match": chosen_parts(wildcards.features, own, plan.settings.match)}


def match(plan: Plan, wildcards: Wildcards) -> JobSettings:
    found = match_parts(plan, wildcards)
    return found | {"modules": [MATCHES[name].function for name, _ in found["match"]]}


def learner(plan: Plan, wildcards: Wildcards) -> JobSettings:
    entry = CLASSIFIERS[wildcards.classifier]
    chosen = {"classifier": wildcards.classifier, "modules": [entry.learner]}
    return chosen | plan.values("seed", entry.settings) | fitted(plan, wildcards)


def folds(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"has_groups": plan.settings.group_column is not None}


def blending(plan: Plan, wildcards: Wildcards) -> JobSettings:
    found = plan.uses(wildcards, learner, match_parts, folds)
    require_blendable(found["match"], bool(learners_from_labels(wildcards.features)))
    return found


def fitted(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """The role of the training images: whether the features were fitted to them, and how."""
    learns = any(single(name).learns for name in members(wildcards.features))
    return {
        "fitted": FITTED_TO_LABELS if learners_from_labels(wildcards.features) else FITTED * learns
    }


def relearning(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """For a job that holds training images out."""
    steps = [feature_step("encode", name) for name in learners_from_labels(wildcards.features)]
    steps += [feature_step("learn", name) for name in learners_from_labels(wildcards.features)]
    more: list[Part] = [*steps, match, "dimensions"] if steps else []
    return plan.uses(wildcards, learner, *more)


def branch_learner(plan: Plan, wildcards: Wildcards) -> JobSettings:
    penalty = plan.values("branch_c") if kind_of(wildcards.classifier).uses_kernel else {}
    return learner(plan, wildcards) | penalty


def engine(plan: Plan, wildcards: Wildcards) -> JobSettings:
    found = match_parts(plan, wildcards) | {"classifier": wildcards.classifier}
    modules = [CLASSIFIERS[wildcards.classifier].engine]
    if kind_of(wildcards.classifier).uses_kernel:
        found |= plan.values("exact")
        entries = [MATCHES[name] for name, _ in found["match"]]
        modules += [name for entry in entries for name in (entry.function, entry.engine) if name]
    return found | {"modules": modules}


def trial(plan: Plan, wildcards: Wildcards) -> JobSettings:
    limits.require_images_to_hold_out(wildcards.ntrain)
    return plan.values(TrialSettings)


def plain_confusion(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"affinity": "confusion"}


def affinity(plan: Plan, wildcards: Wildcards) -> JobSettings:
    percentile = ["kernel_percentile"] if plan.settings.affinity == "kernel" else []
    return plan.values("affinity", *percentile)


def method(plan: Plan, wildcards: Wildcards) -> JobSettings:
    entry = METHODS[wildcards.method]
    found = plan.values("seed", *entry.settings) | {"modules": [entry.module]}
    if wildcards.method == "given":
        found["given_digest"] = content_digest(plan.source.files["given_tree"])
    return found


def grouping(plan: Plan, wildcards: Wildcards) -> JobSettings:
    limits.require_method(plan, wildcards.method, plan.categories)
    if inputs.reestimates(plan, wildcards):
        return plan.uses(wildcards, method, learner, trial, "trials", "affinity", "reestimate")
    return method(plan, wildcards)


def figure(plan: Plan, wildcards: Wildcards) -> JobSettings:
    draw = FIGURES[wildcards.figure]
    return {"title": plan.source.title, "draw": draw, "modules": [draw]}
