"""The inputs, settings and needs of the rules that read the clutter. No other rule looks at it."""

from collections.abc import Callable
from copy import copy
from functools import cache
from types import SimpleNamespace
from typing import cast

from vistax.collection.entry import Entry
from vistax.collection.survey import ReadingSettings
from vistax.model.clutter import ClutterSettings, list_clutter, require_clutter
from vistax.seeds import stable_hash
from vistax.workflow.plan.file_changes import digest_of_files
from vistax.workflow.plan.jobs import features
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards
from vistax.workflow.plan.resources import NEEDS, JobSize, Need

ASSUMED_IMAGES = 1000  # of clutter, in a collection that is yet to be downloaded


def _location(plan: Plan) -> JobSettings:
    source = plan.source
    if source.has_images:
        return {"source": source.path} | plan.values(ReadingSettings)
    return {"source": None} | plan.values("clutter", "vector_file")


@cache
def _entries(plan: Plan) -> list[Entry]:
    if plan.source.made_by_rule or not plan.source.has_collection:
        return []
    return list_clutter(cast(ClutterSettings, _location(plan)))


def is_expected(plan: Plan) -> bool:
    """Whether there is clutter. A download is assumed to have some; the demo only if named."""
    if plan.source.made_by_rule:
        return bool(plan.settings.download or plan.settings.clutter)
    return bool(_entries(plan))


def listing(plan: Plan, wildcards: Wildcards) -> JobSettings:
    entries = _entries(plan) if plan.source.has_images else []
    files = digest_of_files(entry.path for entry in entries)
    return _location(plan) | {"files": f"{stable_hash(repr(entries), files):016x}"}


def screened(plan: Plan, wildcards: Wildcards) -> str:
    """This is where a collection without clutter is refused, before any job."""
    if not (plan.source.made_by_rule and is_expected(plan)):
        require_clutter([entry.role for entry in _entries(plan)])
    return "results/screened/clutter.tsv"


def count(plan: Plan) -> int:
    return ASSUMED_IMAGES if plan.source.made_by_rule else len(_entries(plan))


def _like_a_shard(
    s: JobSize, formula: Callable[[JobSize], Need], images: int | None = None
) -> Need:
    """The largest shard's need, with its time for `images` images scaled to the clutter's."""
    sizes, shard = s.plan.source.shard_sizes, copy(s)
    largest = sizes.index(max(sizes))
    shard.wildcards = SimpleNamespace(shard=largest, features=s.features, part="all")
    need = formula(shard)
    return need._replace(seconds=need.seconds * count(s.plan) / (images or sizes[largest]))


def screening(s: JobSize) -> Need:
    return _like_a_shard(s, NEEDS["reading"] if s.plan.source.has_images else features.own_file)


def describing(s: JobSize) -> Need:
    return _like_a_shard(s, features.describing)


def encoding(s: JobSize) -> Need:
    return _like_a_shard(s, features.encoding, s.images)
