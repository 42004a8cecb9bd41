"""The settings of the rules that apply the corrections, and of the page that collects them."""

from vistax.collection.correcting.corrections import root_of
from vistax.collection.correcting.decisions import DecisionTable
from vistax.collection.files import content_digest
from vistax.workflow.handover import next_run
from vistax.workflow.plan.jobs.features import own_file
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import MAX_THREADS, JobSize, Need
from vistax.workflow.run.applied_tables import changes_applied, usual_name
from vistax.workflow.run.correcting import Correcting


def _correcting(plan: Plan) -> Correcting:
    source = plan.source
    return Correcting(
        file=plan.settings.corrections,
        decisions=source.decisions,
        root=root_of(source.path) if source.has_images else None,
        vectors=None if source.has_images else source.vector_file,
        exclude=sorted(plan.settings.exclude),
        clutter=plan.settings.clutter,
    )


def corrections(plan: Plan, wildcards: Wildcards) -> JobSettings:
    return {"correcting": _correcting(plan) if plan.settings.corrections else None}


def page(plan: Plan, wildcards: Wildcards) -> JobSettings:
    """The page carries the user's notes too, and says where to save and what to type next."""
    table = plan.settings.corrections
    return {
        "correcting": _correcting(plan),
        "title": plan.source.title,
        "table": table and content_digest(table),
        "applied": changes_applied(DecisionTable.read(table)),
        "next_run": next_run(usual_name(table)),
    }


def drawing(s: JobSize) -> Need:
    """Each of a few thousand pictures at most is decoded once."""
    pictures = min(s.images // 20 + 4 * s.categories, 10_000) * s.plan.source.has_images
    file_bytes = sum(s.plan.source.shard_bytes) / max(s.images, 1)
    # A compressed picture unpacks to some 30 times its size, on each thread.
    reading = 30 * MAX_THREADS * file_bytes if pictures else own_file(s).bytes
    seconds = 1e-4 * s.images + pictures * (0.01 + 3e-8 * file_bytes)
    return Need(reading + 2.2 * s.list_bytes + 1e5 * pictures, seconds, True)
