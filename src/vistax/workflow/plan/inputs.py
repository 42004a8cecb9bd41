"""The inputs that depend on a job's wildcards. Each function takes the plan and the wildcards."""

from vistax.classify.training_set import kind_of
from vistax.features.methods import learners_from_labels, members
from vistax.taxonomy.trial_settings import REESTIMATING, runs_trials
from vistax.workflow.plan import limits
from vistax.workflow.plan.paths import FIT, RUN, TEST, TRAIN, TREE
from vistax.workflow.plan.plan import Plan, Wildcards

PAIRS_PER_BLOCK = 2**25  # of the match matrix: a few seconds of work, and 130 MB
# Above this many images, each shard is encoded by a job of its own. Jobs that can read the vectors
# from those shards do, so that no one file has to hold them all.
MAX_ENCODED_AT_ONCE = 50_000
Named = dict[str, str | list[str]]


def collection(plan: Plan, wildcards: Wildcards) -> list[str]:
    """The user's own images are no input: a digest of each shard's files is in its settings."""
    return [plan.source.path] if plan.source.made_by_rule else []


def image_list(plan: Plan, wildcards: Wildcards) -> str:
    if wildcards.part == "test":
        limits.require_unseen_test_images(plan, wildcards.split, wildcards.ntrain)
    lists = {"all": "results/images.tsv", "test": TEST, "train": TRAIN}
    return lists[wildcards.part].format(**wildcards)


def encoded_shards(plan: Plan, wildcards: Wildcards) -> list[str]:
    """None for a small collection, or for a sum of features."""
    if sum(plan.source.shard_sizes) <= MAX_ENCODED_AT_ONCE or len(members(wildcards.features)) > 1:
        return []
    return plan.shards(f"{RUN.format(**wildcards)}/vectors/shard{{shard}}.npz")


def training_vectors(plan: Plan, wildcards: Wildcards) -> list[str]:
    """What `loading.vectors` reads."""
    return encoded_shards(plan, wildcards) or [f"{RUN.format(**wildcards)}/vectors/train.npy"]


def test_vectors(plan: Plan, wildcards: Wildcards) -> list[str]:
    limits.require_unseen_test_images(plan, wildcards.split, wildcards.ntrain)
    return encoded_shards(plan, wildcards) or [f"{RUN.format(**wildcards)}/vectors/test.npy"]


def match_blocks(plan: Plan, wildcards: Wildcards) -> list[str]:
    count = plan.training_images(wildcards.ntrain) ** 2 // (2 * PAIRS_PER_BLOCK) + 1
    return [f"{RUN.format(**wildcards)}/match/block{k}of{count}.npz" for k in range(count)]


def training(plan: Plan, wildcards: Wildcards) -> Named:
    """What `loading.training` reads."""
    kind = kind_of(wildcards.classifier)
    files = {
        "train": TRAIN,
        "data": f"{RUN}/{kind.data_file}",
        "scoring": f"{RUN}/{kind.scoring_file}",
    }
    return {name: pattern.format(**wildcards) for name, pattern in files.items()}


def testing(plan: Plan, wildcards: Wildcards) -> Named:
    """What `loading.testing` and `loading.engine` read."""
    files = {"train": TRAIN, "test": TEST, "vectors": f"{RUN}/vectors/test.npy"}
    files["scoring"] = f"{RUN}/{kind_of(wildcards.classifier).scoring_file}"
    return {name: pattern.format(**wildcards) for name, pattern in files.items()}


def streamed_testing(plan: Plan, wildcards: Wildcards) -> Named:
    """For a job that needs only a batch of the test vectors at a time."""
    return testing(plan, wildcards) | {"vectors": test_vectors(plan, wildcards)}


def training_and_testing(plan: Plan, wildcards: Wildcards) -> Named:
    return training(plan, wildcards) | testing(plan, wildcards)


def relearning(plan: Plan, wildcards: Wildcards) -> Named:
    """What `relearning.training` reads."""
    files = training(plan, wildcards)
    if names := learners_from_labels(wildcards.features):
        files["descriptors"] = descriptors(plan, names)
        files["members"] = of_members(f"{RUN}/vectors/train.npy", wildcards)
    return files


def descriptors(plan: Plan, features: list[str]) -> list[str]:
    patterns = (f"results/descriptors/{name}/shard{{shard}}.npz" for name in features)
    return [shard for pattern in patterns for shard in plan.shards(pattern)]


def of_members(pattern: str, wildcards: Wildcards) -> list[str]:
    """The pattern for each member of a sum of features."""
    return [pattern.format(**{**wildcards, "features": m}) for m in members(wildcards.features)]


def in_place_of_trials(plan: Plan, wildcards: Wildcards) -> list[str]:
    has_trials = runs_trials(plan.categories, wildcards.classifier, wildcards.ntrain)
    return [] if has_trials else [f"{FIT.format(**wildcards)}/held_out.npz"]


def trials(plan: Plan, wildcards: Wildcards) -> list[str]:
    folder, numbers = FIT.format(**wildcards), range(plan.settings.trials)
    return in_place_of_trials(plan, wildcards) or [
        f"{folder}/confusion/trial{k}.npz" for k in numbers
    ]


def affinity_evidence(plan: Plan, wildcards: Wildcards) -> list[str]:
    if plan.settings.affinity == "kernel":
        return [f"{RUN}/match/train.npy".format(**wildcards)]
    return trials(plan, wildcards)


def reestimates(plan: Plan, wildcards: Wildcards) -> bool:
    return plan.settings.reestimate and wildcards.method in REESTIMATING


def grouping(plan: Plan, wildcards: Wildcards) -> Named:
    """`random` and `given` look at no affinity, so nothing about the trials reruns them."""
    files: Named = {"train": TRAIN.format(**wildcards)}
    if wildcards.method not in ("random", "given"):
        files["affinity"] = f"{FIT}/affinity.npz".format(**wildcards)
    return files | (training(plan, wildcards) if reestimates(plan, wildcards) else {})


def level_above(plan: Plan, wildcards: Wildcards) -> list[str]:
    level = int(wildcards.level)
    return [] if level == 1 else [f"{TREE.format(**wildcards)}/level{level - 1}.npz"]


def levels(plan: Plan, wildcards: Wildcards) -> list[str]:
    return [f"{TREE.format(**wildcards)}/level{k + 1}.npz" for k in range(plan.settings.depth)]
