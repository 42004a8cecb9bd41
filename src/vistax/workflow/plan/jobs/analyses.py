"""The inputs, settings and needs of the rules that give other views of a collection."""

from typing import cast

from vistax.errors import UserError
from vistax.studies.analyses.object_and_background import list_pair
from vistax.studies.analyses.stage_settings import PairSettings
from vistax.workflow.plan import inputs
from vistax.workflow.plan.jobs.taxonomy import shown
from vistax.workflow.plan.jobs.unlabelled import Unlabelled
from vistax.workflow.plan.limits import require_at_most
from vistax.workflow.plan.paths import FIT, RUN
from vistax.workflow.plan.plan import JobSettings, Part, Plan, Wildcards
from vistax.workflow.plan.resources import NEEDS, JobSize, Need

MAX_ROC = 2_000  # categories in category_roc
MAX_MAPPED = 5_000  # categories in category_map
MAX_SCORED = 10_000  # categories in tree_scores
MAX_CLUSTERED = 15_000  # training images in image_clusters


def split_curves(plan: Plan, wildcards: Wildcards) -> list[str]:
    require_at_most("category_roc", plan.categories, MAX_ROC, "categories", "exclude some")
    return plan.each_split(f"{FIT}/roc.npz")


def match_matrix(plan: Plan, wildcards: Wildcards) -> str:
    images = plan.training_images(plan.ntrain)
    require_at_most("image_clusters", images, MAX_CLUSTERED, "training images", "lower ntrain")
    if plan.settings.clusters > images:
        raise UserError(f"There are only {images} training images: lower clusters.")
    return plan.main.path(f"{RUN}/match/train.npy")


def mapped_tree(plan: Plan, wildcards: Wildcards) -> str:
    require_at_most("category_map", shown(plan), MAX_MAPPED, "categories", "name some in subset")
    return f"results/taxonomy/{plan.settings.map_tree}.nwk"


def scored_affinity(plan: Plan, wildcards: Wildcards) -> str:
    require_at_most("tree_scores", plan.categories, MAX_SCORED, "categories", "exclude some")
    return f"{FIT}/affinity.npz".format(**wildcards)


def main_images(plan: Plan, wildcards: Wildcards) -> str:
    return inputs.image_list(plan, plan.main.but(part=wildcards.part))


def relation(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"relation": f"{plan.source.title}: {plan.settings.features}"}


def pair(collection: Unlabelled) -> Part:
    """The files to list. A wrong name is refused now, unless they are yet to be downloaded."""

    def files(plan: Plan, wildcards: Wildcards) -> JobSettings:
        if plan.settings.images is None and plan.settings.download is None:
            raise UserError("The demo has no background to compare fragments on: set images.")
        found = collection.files(plan, wildcards) | plan.values(PairSettings)
        if plan.settings.images and collection.first_process:
            list_pair(collection.pictures.path, cast(PairSettings, found))
        return found

    return files


def curving(s: JobSize) -> Need:
    scoring, scores = NEEDS["scoring"](s), s.test * s.categories
    return Need(scoring.bytes + 4 * scores + 4e4 * s.categories, scoring.seconds + 3e-7 * scores)


def clustering(s: JobSize) -> Need:
    return Need(16 * s.train**2, 5e-8 * s.train**2 * s.settings.clusters)


def exporting(s: JobSize) -> Need:
    return Need(3000 * s.images + s.vector_bytes, 5e-8 * s.vector_bytes)


def mapping(s: JobSize) -> Need:
    return Need(80 * shown(s.plan) ** 2, 1e-9 * shown(s.plan) ** 3)


def judging(s: JobSize) -> Need:
    return Need(80 * s.categories**2, 1e-10 * s.categories**3)


def studying(s: JobSize) -> Need:
    candidates, area = s.settings.fragment_candidates, s.settings.fragment_side**2
    shifts = (2 * s.settings.fragment_reach + 1) ** 2
    return Need(3e8 + 3e4 * area + 1000 * candidates, 30 + 2e-8 * candidates * area * shifts)
