"""What the jobs that describe images make of their inputs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from vistax.encoders.hub import read_fetched
from vistax.features.kept_batch import OUTPUTS, describe_keeping
from vistax.features.methods import Description, single
from vistax.features.pictures import all_readable
from vistax.features.pixel_scale import read_scale
from vistax.features.storage.kept_outputs import KeptOutputs
from vistax.features.storage.reuse import Describe
from vistax.features.storage.shards import Shard
from vistax.features.viewing import KEY, Viewing, further_views
from vistax.workflow.run.job import Job


def chosen_views(job: Job) -> dict[str, Any]:
    """What the rule `views` wrote; nothing for features that have no such rule."""
    return json.loads(Path(files[0]).read_text()) if (files := job.input.get("views")) else {}


def feature_settings(job: Job) -> Any:
    """The job's settings, with the network, the pixel scale and the views that its inputs give."""
    settings = {**job.settings, **read_fetched(job.input.encoder), **read_scale(job.input.scale)}
    settings |= {key: value for key, value in chosen_views(job).items() if key == KEY}
    if settings.get("early"):
        viewing = Viewing.within(settings)
        settings[KEY] = str(viewing._replace(views=further_views(viewing.views)))
    return settings


def describer(job: Job, settings: Any, digests: Mapping[str, str]) -> Describe:
    """The pictures that the views were tried on have been described already, and so have those
    that were confirmed as new images."""
    files = [] if settings.get("early") else job.input.get("views", [])[1:]
    tried = {digest: (s, k) for s in map(Shard, files) for k, digest in enumerate(s.images)}
    feature = single(job.wildcards["features"])
    kept = KeptOutputs(OUTPUTS, settings) if feature.pretrained and Path(OUTPUTS).exists() else None
    views = Viewing.within(settings).views

    def describe(paths: Sequence[str]) -> Iterator[Description]:
        places = [tried.get(digests[path]) for path in paths]
        new = [path for path, place in zip(paths, places, strict=True) if not place]
        if kept and any(kept.has(view, digests[path]) for view in views for path in new):
            found = describe_keeping(new, settings, job.threads, kept)
        else:
            found = feature.describe(new, settings, job.threads)
        fresh = all_readable(found)
        return (place[0][place[1]] if place else next(fresh) for place in places)

    return describe
