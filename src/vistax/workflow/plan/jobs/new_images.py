"""The inputs, settings and needs of the rules that answer and count new images."""

import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vistax.collection.entry import Entry
from vistax.collection.files import content_digest
from vistax.collection.sharing import ShardCount, count_shards, share_out
from vistax.collection.survey import file_state
from vistax.errors import UserError
from vistax.features.methods import members, single
from vistax.features.new_images import holds_vectors, list_new, require_suited
from vistax.seeds import stable_hash
from vistax.workflow.plan.file_changes import digest_of_files
from vistax.workflow.plan.jobs import features, model
from vistax.workflow.plan.notes import found_once, saved
from vistax.workflow.plan.plan import JobSettings, Plan, Wildcards, one_line_errors
from vistax.workflow.plan.resources import MAX_THREADS, JobSize, Need
from vistax.workflow.plan.source import existing_path
from vistax.workflow.run.settings_file import SETTINGS_FILE, read_settings_file

DRAW = "vistax.plots.make_up:draw"
SEEN_BYTES = 3000  # for each image: its path, its candidates, and their probabilities


class Listed(NamedTuple):
    path: str
    title: str
    are_vectors: bool
    samples: int
    listing: str  # the file that lists all images and their samples
    # By shard:
    listings: list[str]
    digests: list[str]  # these change when a file is replaced
    sizes: list[int]
    volumes: list[int]  # in bytes


class NewImages:
    """What those rules ask. The images are listed only once the DAG reaches one of them."""

    def __init__(self, plan: Plan, typed_in: str, first_process: bool) -> None:
        self.plan, self._typed_in, self._first_process = plan, typed_in, first_process

    @cached_property
    @one_line_errors()
    def listed(self) -> Listed:
        if (typed := self.plan.settings.new_images) is None:
            raise UserError("This target needs new images: add --config new_images=FOLDER.")
        key = f"new images {typed!r} {self.plan.typed_shards} {self.plan.settings.features}"
        return Listed(*found_once(key, self._first_process, lambda: self._look_at(typed)))

    def _look_at(self, typed: str) -> Listed:
        # A remembered path starts from the working directory, wherever the command was typed.
        is_remembered = typed == read_settings_file(Path(SETTINGS_FILE)).get("new_images")
        path = existing_path("new_images", typed, "" if is_remembered else self._typed_in)
        require_suited(self.plan.settings.features != "precomputed", path)
        if Path.cwd().resolve().is_relative_to(Path(path).resolve()):
            raise UserError(
                f"Results would be written inside the folder of new images {path!r}: "
                "run from another folder, or give one with --directory."
            )
        paths, samples, notes = list_new(path)
        if not paths:
            raise UserError(f"new_images: {path!r} holds no pictures. Check the path.")
        for note in notes:
            self.plan.say(f"New images: {note}")
        entries, are_vectors = list(map(Entry, paths, samples)), holds_vectors(path)
        by_sample = sorted(entries, key=lambda entry: entry.category)
        # No picture is read here. Where only its inode has changed, its job runs no network.
        states = np.array([] if are_vectors else [file_state(e.path) for e in by_sample], np.int64)
        parts = share_out(by_sample, self._count_shards(self.plan.typed_shards, states))
        if are_vectors:
            digests = [digest_of_files([path])] * len(parts)
            volumes = [file_state(path)[0]] * len(parts)
        else:
            digests = [f"{stable_hash(states[part].tobytes().hex()):016x}" for part in parts]
            volumes = [int(states[part, 0].sum()) for part in parts]
        listings = [_listing([by_sample[k] for k in part]) for part in parts]
        about = path, Path(path).absolute().name, are_vectors, len(set(samples)), _listing(entries)
        return Listed(*about, listings, digests, list(map(len, parts)), volumes)

    def _count_shards(self, shards: ShardCount, states: np.ndarray) -> int:
        """A file of vectors is read whole by each job, and has no `states`. A network takes as long
        for a small picture as for a large one."""
        volume = None if self.has_network or not len(states) else int(states[:, 0].sum())
        return count_shards(shards, len(states), volume)

    @property
    def has_network(self) -> bool:
        return any(single(name).pretrained for name in members(self.plan.settings.features))

    def shards(self, pattern: str) -> Callable[[Wildcards], list[str]]:
        """An input function."""
        return lambda wildcards: [
            pattern.replace("{shard}", str(shard)) for shard in range(len(self.listed.sizes))
        ]

    def shard(self, plan: Plan, wildcards: Wildcards) -> JobSettings:
        listed, number = self.listed, int(wildcards.shard)
        if number >= len(listed.sizes):
            raise UserError(f"The new images have no shard {number}: ask for a lower one.")
        own = {"listing": listed.listings[number], "files": listed.digests[number]}
        return {"source": listed.path} | own

    def whole(self, plan: Plan, wildcards: Wildcards) -> JobSettings:
        return {"source": self.listed.path, "listing": self.listed.listing}

    def checks(self, plan: Plan, wildcards: Wildcards) -> JobSettings:
        table = plan.settings.corrections
        return {"corrections": table, "table": table and content_digest(table)}

    def plot(self, plan: Plan, wildcards: Wildcards) -> JobSettings:
        return {"title": self.listed.title, "draw": DRAW, "modules": [DRAW]}

    def seeing(self, s: JobSize) -> Need:
        """One shard, from its files to the model's scores."""
        number = int(s.wildcards.shard)
        images, volume = self.listed.sizes[number], self.listed.volumes[number]
        held = model.of_model(model.assembling)(s).bytes + SEEN_BYTES * images
        scoring = images * (1e-3 + 2e-10 * s.length * s.categories)
        if self.listed.are_vectors:
            return Need(held + 24 * s.length * sum(self.listed.sizes), scoring + 1e-8 * volume)
        # A compressed picture unpacks to some 30 times its size, on each thread.
        held += 30 * MAX_THREADS * volume / max(images, 1) + 3e8
        seconds = scoring + images * 3e-6 * s.patches + 3e-8 * volume
        if self.has_network:
            network = features.network(s, s.features, images)
            held, seconds = held + network.bytes, seconds + features.MOST_PASSES * network.seconds
        return Need(held, seconds, True)

    def joining(self, s: JobSize) -> Need:
        """A job that reads the model and every shard."""
        images, rows = sum(self.listed.sizes), self.listed.samples * s.categories
        held = model.of_model(model.assembling)(s).bytes + SEEN_BYTES * images + 1e8
        return Need(held, 3e-4 * images + 2e-4 * rows)

    def drawing(self, s: JobSize) -> Need:
        rows = self.listed.samples * s.categories
        return Need(4e8 + 1000 * rows, 5 + 2e-5 * rows)


def _listing(entries: list[Entry]) -> str:
    return saved(json.dumps([[e.path for e in entries], [e.category for e in entries]]), ".json")
