"""The inputs, settings and needs of the audit."""

from vistax.classify.methods import CLASSIFIERS, LARGEST_SVM
from vistax.classify.training_set import kind_of
from vistax.workflow.plan import inputs, uses
from vistax.workflow.plan.paths import FIT, Run
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import NEEDS, JobSize, Need


def audited_run(plan: Plan) -> Run:
    """The fit to every image. It is the model's own, where that holds no image out."""
    run = plan.model.but(ntrain="all", split="both" if plan.source.has_own_split else "none")
    if run == plan.model:
        return run
    # A classifier that suits `ntrain` images of each category may not manage them all.
    images = plan.training_images("all")
    too_large = images * plan.categories > CLASSIFIERS[run.classifier].max_pairs
    too_large |= kind_of(run.classifier).uses_kernel and images > LARGEST_SVM
    return run.but(classifier="lda") if too_large else run


def evidence(plan: Plan, wildcards: Wildcards) -> inputs.Named:
    run = audited_run(plan)
    return inputs.training(plan, run) | {"held_out": run.path(f"{FIT}/held_out.npz")}


def learner(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return uses.learner(plan, audited_run(plan))


def judging(s: JobSize) -> Need:
    s = JobSize(s.plan, vars(audited_run(s.plan)))
    fitting, width = NEEDS["fitting"](s), 1 if s.kernel else s.width
    seconds = 5 + fitting.seconds + s.train * (2e-4 + 4e-7 * width)
    return Need(fitting.bytes + 2e8 + 2000 * s.train, seconds)
