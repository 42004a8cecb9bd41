"""The inputs, settings and needs of the rules that learn a taxonomy without labels."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vistax.collection.survey import file_state
from vistax.errors import UserError
from vistax.seeds import stable_hash
from vistax.settings.model import Settings
from vistax.studies.unsupervised.listing import labels_by_path, require_labels
from vistax.workflow.plan.file_changes import digest_of_files
from vistax.workflow.plan.notes import found_once
from vistax.workflow.plan.plan import Plan, Wildcards, one_line_errors
from vistax.workflow.plan.resources import MAX_THREADS, JobSize, Need
from vistax.workflow.plan.source import selection_of

FOLDER = "results/unsupervised"
CHAIN = FOLDER + "/chains/levels{tax_levels}/{start}{chain}"
PLOTS = {
    "tree": "vistax.studies.unsupervised.plots.image_tree:draw",
    "likelihood": "vistax.studies.unsupervised.plots.likelihood:draw",
    "description_length": "vistax.studies.unsupervised.plots.description_length:draw",
}


class Pictures(NamedTuple):
    path: str
    title: str
    digest: str  # changes when a file is added, removed, relabelled or replaced
    images: int
    volume: int  # bytes
    labels: int


def look_at(path: str, settings: Settings) -> Pictures:
    labels = labels_by_path(path, selection_of(settings))
    digest = f"{stable_hash(ascii(labels), digest_of_files(labels)):016x}"
    volume = sum(file_state(file)[0] for file in labels)
    named = len(set(labels.values()) - {""})
    return Pictures(path, Path(os.path.abspath(path)).name, digest, len(labels), volume, named)


class Unlabelled:
    """What those rules ask. The collection is listed only once the DAG reaches one of them."""

    def __init__(self, plan: Plan, first_process: bool) -> None:
        self.plan, self.settings = plan, plan.settings
        self.first_process = first_process

    @cached_property
    @one_line_errors()
    def pictures(self) -> Pictures:
        if self.settings.images is None:
            made = self.plan.source
            if not made.has_images:
                raise UserError("A taxonomy without labels needs pictures: set images.")
            sizes = made.category_sizes
            return Pictures(made.path, made.title, "", sum(sizes), 0, len(sizes))
        path, key = self.plan.collection, f"pictures {self.settings!r}"
        return Pictures(*found_once(key, self.first_process, lambda: look_at(path, self.settings)))

    def collection(self, wildcards: Wildcards) -> list[str]:
        """The user's own images are no input: their digest is among the settings."""
        path = self.pictures.path  # a useless folder is refused here, before any job
        return [path] if self.settings.images is None else []

    @one_line_errors()
    def labelled_list(self, wildcards: Wildcards) -> str:
        require_labels(self.pictures.labels)
        return f"{FOLDER}/images.tsv"

    def chains(self, *depths: int) -> list[str]:
        return [
            f"{CHAIN}.npz".format(tax_levels=levels, start=start, chain=chain)
            for levels in depths
            for start in self.settings.tax_starts
            for chain in range(self.settings.tax_chains)
        ]

    def files(self, plan: Plan, wildcards: Wildcards) -> dict[str, Any]:
        return {"source": self.pictures.path, "files": self.pictures.digest}

    def plot(self, plan: Plan, wildcards: Wildcards) -> dict[str, Any]:
        draw = PLOTS[wildcards.plot]
        return {"title": self.pictures.title, "draw": draw, "modules": [draw]}

    def reading(self, sizes: JobSize) -> Need:
        """A pass over every image."""
        images, volume = self.pictures.images, self.pictures.volume
        unpacked = 30 * MAX_THREADS * volume / images
        seconds = images * 1e-6 * sizes.patches + 3e-8 * volume
        return Need(3000 * images + unpacked + 1e6 * self.settings.words, seconds, True)

    def sampling(self, sizes: JobSize) -> Need:
        """One chain. There are seldom more nodes on a level than a tenth of the images."""
        settings, levels = self.settings, int(sizes.wildcards.tax_levels)
        images = min(self.pictures.images, settings.tax_images)
        steps = images * settings.tax_detections * settings.tax_topics * levels
        seconds = 30 + settings.tax_sweeps * steps * 1e-9 * (1 + images / 2000)
        held = 50 * settings.tax_detections + 60 * settings.words + 40 * settings.tax_topics
        return Need(3000 * self.pictures.images + images * held, seconds)

    def table(self, sizes: JobSize) -> Need:
        return Need(4e8 + 3000 * self.pictures.images, 30 + 1e-4 * self.pictures.images)
