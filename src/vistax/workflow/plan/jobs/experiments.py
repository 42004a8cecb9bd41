"""The inputs, settings and needs of the curves and sweeps."""

from vistax.errors import require_categories
from vistax.taxonomy.methods import METHODS
from vistax.workflow.plan import limits, uses
from vistax.workflow.plan.paths import FIT, RUN
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import NEEDS, JobSize, Need

USUAL_NTRAIN = (1, 2, 5, 10, 15, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000)


def each_draw(plan: Plan, name: str) -> list[str]:
    """The table of each random draw. The draws use the splits in turn."""
    fits = plan.each_split(FIT)
    return [f"{fits[k % len(fits)]}/{name}/draw{k}.tsv" for k in range(plan.settings.draws)]


def accuracies_by_ntrain(plan: Plan, wildcards: Wildcards) -> list[str]:
    """To make a curve, a single ntrain gets up to four smaller ones, with the same test set."""
    sizes = plan.settings.ntrain
    if len(sizes) == 1:
        largest = 0.8 * max(plan.source.category_sizes) if sizes[0] == "all" else sizes[0]
        sizes = [*[size for size in USUAL_NTRAIN if size < largest][-4:], *sizes]
    patterns = (f"{FIT}/flat_accuracy.tsv".replace("{ntrain}", str(size)) for size in sizes)
    return [path for pattern in patterns for path in plan.runs(pattern)]


def look_alikes(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """A preset's list may name a category that the user excludes."""
    chosen = [name for name in plan.settings.look_alikes if name not in plan.settings.exclude]
    if plan.source.names is not None:
        require_categories("look_alikes", chosen, plan.source.names)
    return {"look_alikes": chosen}


def confusion_unless_chosen(plan: Plan, wildcards: Wildcards) -> list[str]:
    chosen = look_alikes(plan, wildcards)["look_alikes"]
    return [] if chosen else [plan.main.path(f"{FIT}/confusion/mean.npz")]


def tradeoffs(plan: Plan, wildcards: Wildcards) -> list[str]:
    """These are SVMs, whichever classifier the main job uses."""
    limits.require_classifier(plan, "svm")
    return plan.each_split(f"{RUN}/svm_tradeoffs.tsv")


def spectral_trials(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """`affinity=kernel` has no trials, so the default stands in for it."""
    affinity = plan.settings.affinity.replace("kernel", "rank")
    found = uses.trial(plan, wildcards) | plan.values("trials")
    return found | {
        "affinity": affinity,
        "reestimate": False,
        "modules": [METHODS["spectral"].module],
    }


def _total(s: JobSize, **counts: float) -> Need:
    """The need of a job that repeats each kind of work: times add up, memory once per kind."""
    parts = [(NEEDS[kind](s), count) for kind, count in counts.items()]
    return Need(sum(n.bytes for n, _ in parts), sum(n.seconds * count for n, count in parts))


def ncat_draw(s: JobSize) -> Need:
    depth = s.settings.depth
    return _total(s, fitting=2 + 2 * depth, trial=2 * s.settings.trials, cascade=1)


def sweep_draw(s: JobSize) -> Need:
    return _total(s, fitting=20 + 4 * s.settings.trials, scoring=15)


def svm_variants(s: JobSize) -> Need:
    pairs = min(s.categories, 2000) ** 2 / 2
    held = 4 * s.train * (s.train + s.test + 4096 + 30 * s.categories)
    fitting = 2e-9 * s.train**2 * (s.categories + 100) + 2e-4 * pairs
    return Need(held, fitting + 2e-9 * (s.test + 12_000) * s.train * (s.categories + 100))


def detectors(s: JobSize) -> Need:
    clutter = s.settings.interest_images
    both = _total(s, fitting=2, scoring=8)
    more = 2 * (s.vector_bytes + s.table_bytes) + 16 * clutter * (s.train + s.length + clutter)
    return Need(both.bytes + more, both.seconds, s.kernel)


def gate(s: JobSize) -> Need:
    images = 2 * s.settings.interest_images
    held = 3000 * s.images + images * (12 * s.length + 8 * images)
    return Need(held, 1e-10 * images**2 * s.length + NEEDS["fitting"](s).seconds / s.categories)
