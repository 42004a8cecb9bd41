"""Refuse, before any job starts, the work that could not finish."""

from vistax.classify.methods import require_room_for_match, require_small_enough
from vistax.classify.training_set import kind_of
from vistax.errors import UserError
from vistax.taxonomy.methods import MAX_DENSE, METHODS
from vistax.taxonomy.phylip_setup import expected_seconds, require_phylip, rough_duration
from vistax.workflow.plan.plan import Plan

REPLICATES, MIN_REPLICATES = 30, 5
SUPPORT_SECONDS, PHYLIP_SUPPORT_SECONDS = 180, 600  # that `replicates=auto` aims to stay within
PHYLIP = ("fitch", "kitsch")


def require_feasible(plan: Plan) -> None:
    require_classifier(plan, plan.classifier)
    if plan.settings.affinity == "kernel":
        require_classifier(plan, "svm")
    if plan.settings.subset and plan.source.names is not None:
        from vistax.taxonomy.subset import numbers_of  # an import that most runs do without

        numbers_of(plan.settings.subset, plan.source.names)


def require_classifier(plan: Plan, classifier: str) -> None:
    images = plan.training_images(plan.ntrain)
    if kind_of(classifier).uses_kernel:
        require_room_for_match(images, plan.settings.memory_gb)
    require_small_enough(classifier, images, plan.categories)


def require_at_most(target: str, count: int, limit: int, what: str, fix: str) -> None:
    if count > limit:
        raise UserError(f"{target} takes up to {limit:,} {what}, and there are {count:,}: {fix}.")


def require_images_to_hold_out(ntrain: int | str) -> None:
    if str(ntrain) == "1":
        raise UserError(
            "Confusion is estimated on held-out training images: set ntrain=all, or 2 or more."
        )


def require_unseen_test_images(plan: Plan, split: int | str, ntrain: int | str) -> None:
    """A test list avoids the training images of the largest `ntrain` in the settings, no more."""
    if split == "both":
        raise UserError("The audit's run learns from the test images too: ask for split0's files.")
    if plan.source.has_own_split:
        return
    if split == "none":
        raise UserError(
            "With ntrain=all the model learns from every image, so none is left to test it on: "
            "ask for results/flat_accuracy.tsv, which holds a fifth out, or set ntrain to a number."
        )
    if plan.ntrain != "all" and (ntrain == "all" or int(ntrain) > plan.ntrain):
        raise UserError(
            f"The test images are chosen for ntrain={plan.ntrain}, and a training set of "
            f"ntrain={ntrain} would hold some of them: set ntrain={ntrain}."
        )


def require_method(plan: Plan, method: str, categories: int) -> None:
    largest = METHODS[method].largest
    if largest and categories > largest:
        raise UserError(
            f"The method {method} handles up to {largest:,} categories, and there are "
            f"{categories:,}: use upgma or spectral, which have no such limit."
        )
    if method == "given" and plan.settings.given_tree is None:
        raise UserError("The method given needs given_tree: a Newick file or a table of groups.")
    if method in PHYLIP:
        require_phylip(method)
        duration = rough_duration(tree_seconds(plan, method, categories))
        plan.say(f"{method} takes {duration} for each tree of {categories} categories.")


def tree_seconds(plan: Plan, method: str, categories: int) -> float:
    if method in PHYLIP:
        return expected_seconds(method, categories, **plan.values("phylip_global", "phylip_jumble"))
    each = {"upgma": 4e-4, "given": 4e-4, "random": 4e-4}.get(method, 2e-3)
    dense = 4e-8 * categories**2 if method in ("upgma", "given") and categories <= MAX_DENSE else 0
    return each * categories + dense + 3e-9 * categories**3 * (method == "nj")


def replicates(plan: Plan, method: str) -> int:
    """How many trees give the method's taxonomy its support."""
    if plan.settings.replicates != "auto":
        return plan.settings.replicates
    if plan.settings.trials < 2 and plan.settings.affinity != "kernel":
        return 0  # every resample would be the same, and every branch would look certain
    seconds = tree_seconds(plan, method, len(plan.settings.subset) or plan.categories)
    if method not in PHYLIP:
        return min(REPLICATES, max(MIN_REPLICATES, int(SUPPORT_SECONDS / seconds)))
    affordable = int(PHYLIP_SUPPORT_SECONDS / seconds)
    return min(REPLICATES, affordable) if affordable >= MIN_REPLICATES else 0
