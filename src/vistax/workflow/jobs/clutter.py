"""The inputs, settings and needs of the rules that read the clutter. No other rule looks at it."""

from copy import copy
from functools import cache
from types import SimpleNamespace
from typing import cast

from vistax.experiments.clutter import list_clutter, require_clutter
from vistax.experiments.stage_settings import ClutterSettings
from vistax.images.entry import Entry
from vistax.images.survey import ReadingSettings, digest_of_files
from vistax.seeds import stable_hash
from vistax.workflow.jobs import features
from vistax.workflow.plan import Plan, Uses, Wildcards
from vistax.workflow.resources import NEEDS, Need, Sizes

UNSEEN = 1000  # clutter images that a download is taken to hold


def _place(plan: Plan) -> Uses:
    source = plan.source
    if source.has_images:
        return {"source": source.path} | plan.values(ReadingSettings)
    return {"source": None} | plan.values("clutter", "vector_file")


@cache
def _entries(plan: Plan) -> list[Entry]:
    return [] if plan.source.made_by_rule else list_clutter(cast(ClutterSettings, _place(plan)))


def is_expected(plan: Plan) -> bool:
    """A download is given the benefit of the doubt; the demo has clutter only if one is named."""
    if plan.source.made_by_rule:
        return bool(plan.settings.download or plan.settings.clutter)
    return bool(_entries(plan))


def listing(plan: Plan, wildcards: Wildcards) -> Uses:
    entries = _entries(plan) if plan.source.has_images else []
    files = digest_of_files(entry.path for entry in entries)
    return _place(plan) | {"files": f"{stable_hash(repr(entries), files):016x}"}


def screened(plan: Plan, wildcards: Wildcards) -> str:
    """This is where a collection without clutter is refused, before any job."""
    if not (plan.source.made_by_rule and is_expected(plan)):
        require_clutter([entry.role for entry in _entries(plan)])
    return "results/screened/clutter.tsv"


def count(plan: Plan) -> int:
    return UNSEEN if plan.source.made_by_rule else len(_entries(plan))


def _as_shard(s: Sizes) -> tuple[Sizes, float]:
    """The sizes of the largest shard, and how many of it the clutter makes."""
    sizes, shard = s.plan.source.shard_sizes, copy(s)
    shard.wildcards = SimpleNamespace(
        shard=sizes.index(max(sizes)), features=s.features, part="all"
    )
    return shard, count(s.plan) / max(sizes)


def screening(s: Sizes) -> Need:
    shard, times = _as_shard(s)
    need = NEEDS["reading"](shard) if s.plan.source.has_images else features.own_file(shard)
    return need._replace(seconds=need.seconds * times)


def describing(s: Sizes) -> Need:
    shard, times = _as_shard(s)
    need = features.describing(shard)
    return need._replace(seconds=need.seconds * times)


def encoding(s: Sizes) -> Need:
    need = features.encoding(_as_shard(s)[0])
    return need._replace(seconds=need.seconds * count(s.plan) / s.images)
