"""What the rules ask while the DAG is built: which files, and with which settings."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, cast

import numpy as np

from vistax.classify.methods import MAX_UNREDUCED, are_embeddings, can_blend, pick_classifier
from vistax.collection.dataset.splits import TEST_SHARE
from vistax.collection.inventory import summary
from vistax.disk import lack_of_room
from vistax.encoders.methods import TAKE_VIEWS
from vistax.encoders.names import CHOSEN
from vistax.errors import UserError
from vistax.features.methods import members, single
from vistax.features.options import FeatureSettings, VectorSource
from vistax.progress import EVENTS
from vistax.settings.check import check_settings
from vistax.slices import keys_of
from vistax.tables import read_table
from vistax.workflow.plan.code import code_digest
from vistax.workflow.plan.notes import saved
from vistax.workflow.plan.paths import Run
from vistax.workflow.plan.source import find_source, source_without_labels
from vistax.workflow.run.provenance import Task

Wildcards = Any
JobSettings = dict[str, Any]
# Part of a job's settings: a slice, one config key, or a function of the plan and the job's
# wildcards. Such a function lists, under "modules", the modules that it picks from a table.
Part = type | str | Callable[["Plan", Wildcards], JobSettings]


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Snakemake would wrap the message in a traceback."""
    try:
        yield
    except UserError as error:
        print(f"vistax: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"vistax: {lack_of_room(str(error), Path()) or error}", file=sys.stderr)
        sys.exit(2)


class Plan:
    def __init__(
        self,
        config: Mapping[str, Any],
        typed_in: str,
        first_process: bool,
        refusal: UserError | None = None,
    ) -> None:
        """With a `refusal` of the collection, only the rules that need no labels can be used."""
        typed, self._refusal = check_settings(config), refusal
        find = source_without_labels if refusal else find_source
        self.source = find(typed, typed_in, first_process)
        self.collection, self.user_files = self.source.path, self.source.user_files()
        # From here on, a feature goes by the name of its folder, and a file by where it was found.
        names = self.source.features
        compare = list(dict.fromkeys(names[each] for each in typed.compare))
        found = {"features": names[typed.features], "compare": compare, **self.source.files}
        self.settings = typed.model_copy(update=found | {"shards": len(self.source.digests)})
        self.typed_shards = typed.shards  # which may be `auto`
        self.categories = len(self.source.category_sizes)
        self._first_process = first_process and not refusal
        self._said: set[str] = set()
        self._values: JobSettings = self.settings.model_dump() | {
            "vector_file": self.source.vector_file
        }
        self.feature_settings = cast(FeatureSettings, self._values)
        self.ntrain, self.classifier = self.settings.ntrain[-1], self.settings.classifier
        if self.classifier == "auto":
            images = self.training_images(self.ntrain)
            wants_svm = self.settings.asks_for_svm()
            self.classifier = pick_classifier(images, self._are_embeddings() and not wants_svm)
        if self.settings.corrections and not typed.corrections:
            self.say(f"Applying the corrections in {Path(self.settings.corrections).absolute()}.")
        # The first split at the largest ntrain, and the run that the model and taxonomy come from.
        self.main = Run(self.settings.features, self.classifier, self.ntrain, 0)
        self.model = self._model_run()
        if self.settings.classifier == "auto":
            chosen = self.model.classifier
            if chosen != self.classifier and EVENTS not in os.environ:  # `vistax train` runs none
                chosen += f" for the model and {self.classifier} for the experiments"
            self.say(f"The classifier is {chosen}, as classifier=auto chose.")

    def _model_run(self) -> Run:
        """A fixed `ntrain` is the notebook's protocol, and its model is the experiments' own, as is
        one with a clutter gate. Any other model is the best that the collection can choose."""
        settings, run, is_whole = self.settings, self.main, self.ntrain == "all"
        if is_whole and not self.source.has_own_split:
            run = run.but(split="none")
        if settings.clutter_gate:
            return run
        if run.features in TAKE_VIEWS and (is_whole or settings.pins_views()):
            run = run.but(features=run.features + CHOSEN)
        is_free = is_whole and settings.classifier == "auto" and not settings.asks_for_svm()
        return run.but(classifier="blend") if is_free and self._can_blend() else run

    def own_vectors(self, features: str) -> VectorSource | None:
        """The user's file, if these features are read from it and not from the pictures."""
        return self.source.vector_file if features == "precomputed" else None

    def _can_blend(self) -> bool:
        if file := self.own_vectors(self.settings.features):
            return can_blend(file["parts"], file["length"], self.categories)
        return self._are_embeddings() and self.categories <= MAX_UNREDUCED

    def _are_embeddings(self) -> bool:
        if file := self.own_vectors(self.settings.features):
            return are_embeddings(file["parts"], file["length"])
        return all(single(name).pretrained for name in members(self.settings.features))

    def say(self, message: str) -> None:
        if self._first_process and message not in self._said:
            self._said.add(message)
            print(f"vistax: {message}", file=sys.stderr)

    def say_what_was_used(self) -> None:
        tables = [Path("results/images.tsv"), Path("results/skipped.tsv")]
        is_watched = EVENTS in os.environ  # by a command that ends with words of its own
        if not is_watched and all(table.exists() for table in tables):
            self.say(summary(*map(read_table, tables)))

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.array(self.source.category_sizes)

    def training_images(self, ntrain: int | str) -> int:
        """At most."""
        return int(self._sizes.clip(0, None if ntrain == "all" else int(ntrain)).sum())

    def test_images(self) -> int:
        """At most."""
        share = TEST_SHARE if self.ntrain == "all" and not self.source.has_own_split else 1
        count = int(np.round(share * self._sizes).clip(0, self._values["ntest"]).sum())
        return min(count, self.source.given_tests or count)

    def values(self, *keys: str | type) -> JobSettings:
        """The settings with these keys, and those of these slices."""
        names = (name for key in keys for name in ([key] if isinstance(key, str) else keys_of(key)))
        return {name: self._values[name] for name in names}

    def uses(self, wildcards: Wildcards, *parts: Part) -> JobSettings:
        found: JobSettings = {"modules": []}
        for part in parts:
            more = self.values(part) if isinstance(part, str | type) else part(self, wildcards)
            found |= more | {"modules": found["modules"] + more.get("modules", [])}
        return found

    def stage(self, script: str, *parts: Part) -> dict[str, Callable[..., Any]]:
        """A rule's params: the settings that its script gets, with a digest of its code; and the
        file that tells the job all this."""

        @one_line_errors()
        def settings(wildcards: Wildcards) -> JobSettings:
            found = self.uses(wildcards, *parts)
            code = code_digest(script, found.pop("modules"))
            return found | {"code": code}

        @one_line_errors()
        def task(wildcards: Wildcards, input: Any, output: Any) -> str:
            named = dict(wildcards.items()), dict(input.items()), dict(output.items())
            told = Task(script, settings(wildcards), *named, self.collection, self.user_files)
            return saved(json.dumps(told), ".json")

        return {"settings": settings, "vistax_task": task}

    def files(self, function: Callable[["Plan", Wildcards], Any]) -> Callable[[Wildcards], Any]:
        """An input function from one that takes the plan too."""

        @one_line_errors()
        def files(wildcards: Wildcards) -> Any:
            if self._refusal:  # every rule that needs labels descends from such an input
                raise self._refusal
            return function(self, wildcards)

        return files

    def shards(self, pattern: str) -> list[str]:
        count = len(self.source.digests)
        return [pattern.replace("{shard}", str(shard)) for shard in range(count)]

    def runs(self, pattern: str) -> list[str]:
        """The pattern for each method, training size and split."""
        values: dict[str, Any] = {
            "features": [self.settings.features],
            "classifier": [self.classifier],
            "method": self.settings.methods,
            "ntrain": self.settings.ntrain,
            "split": range(self.settings.splits),
        }
        combinations = (dict(zip(values, c, strict=True)) for c in product(*values.values()))
        return list(dict.fromkeys(pattern.format(**each) for each in combinations))

    def each_split(self, pattern: str) -> list[str]:
        """The pattern in every split, at the largest `ntrain`."""
        return self.runs(pattern.replace("{ntrain}", str(self.ntrain)))
