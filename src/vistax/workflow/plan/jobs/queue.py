"""The inputs and needs of the rule that chooses among the new images."""

from vistax.workflow.plan import inputs
from vistax.workflow.plan.jobs.new_images import NewImages
from vistax.workflow.plan.paths import TRAIN
from vistax.workflow.plan.plan import Plan, Wildcards
from vistax.workflow.plan.resources import JobSize, Need

POINT_BYTES = 3000  # for each image: its point and its guesses, with room to grow
SAMPLED = 2048  # vectors of which a few copies are held, to learn the points' space from


class Queue:
    def __init__(self, new: NewImages) -> None:
        self._new = new

    def inputs(self, plan: Plan, wildcards: Wildcards) -> inputs.Named:
        outputs = self._new.shards("results/new/shards/shard{shard}.outputs")
        return {
            "train": plan.model.path(TRAIN),
            "vectors": inputs.training_vectors(plan, plan.model),
            "outputs": outputs(wildcards) if self._new.has_network else [],
        }

    def choosing(self, s: JobSize) -> Need:
        """Features that come from no network are not kept, and are computed again here."""
        s, listed = JobSize(s.plan, vars(s.plan.model)), self._new.listed
        images = sum(listed.sizes)
        held = self._new.joining(s).bytes + POINT_BYTES * images + 24 * SAMPLED * s.length + 6e8
        seconds = 30 + (images + s.train) * (2e-4 + 2e-8 * s.length)
        if listed.are_vectors:
            return Need(held + 8 * s.length * images, seconds)
        if self._new.has_network:
            return Need(held, seconds + 3e-3 * images + 1e-8 * sum(listed.volumes))
        return Need(held, seconds + images * 3e-6 * s.patches + 3e-8 * sum(listed.volumes), True)
