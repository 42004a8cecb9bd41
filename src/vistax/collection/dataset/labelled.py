"""A list of labelled images, with its categories and its groups as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from vistax.collection.dataset.draws import NEVER, deal_folds, keep_trainable
from vistax.collection.dataset.splits import FITTED_TO_LABELS
from vistax.collection.entry import CONFIRMED
from vistax.seeds import step_generator
from vistax.tables import read_table

Row = Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Row i of any matrix that belongs to the dataset is the image `rows[i]`."""

    rows: Sequence[Row]  # `path` and `category`, and optionally `role` and `group`
    names: tuple[str, ...]  # of the categories, in the order of their numbers

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Dataset":
        """Categories are numbered in the sorted order of their names."""
        return cls(rows, tuple(sorted({row["category"] for row in rows})))

    @classmethod
    def read(cls, path: str | Path) -> "Dataset":
        return cls.of(read_table(path))

    def read_test(self, path: str | Path) -> "Dataset":
        """Other images, numbered as these are, whichever categories they lack."""
        return Dataset(read_table(path), self.names)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def paths(self) -> list[str]:
        return [row["path"] for row in self.rows]

    @cached_property
    def labels(self) -> np.ndarray:
        """(images,) category numbers."""
        number = {name: k for k, name in enumerate(self.names)}
        return np.array([number[row["category"]] for row in self.rows], int)

    @cached_property
    def sizes(self) -> np.ndarray:
        """(categories,) numbers of images."""
        return np.bincount(self.labels, minlength=len(self.names))

    @cached_property
    def groups(self) -> np.ndarray:
        """(images,) the first row of each image's group. Most images are a group of their own."""
        first: dict[str | int, int] = {}
        keys = (row.get("group") or k for k, row in enumerate(self.rows))
        return np.array([first.setdefault(key, k) for k, key in enumerate(keys)], int)

    @cached_property
    def is_confirmed(self) -> np.ndarray:
        """(images,) whether each is a new image that a person has labelled."""
        roles = (row.get("former_role", row.get("role")) for row in self.rows)
        return np.array([role == CONFIRMED for role in roles], bool)

    @cached_property
    def unfair(self) -> np.ndarray:
        """The rows that must not count in an accuracy or a mix: the confirmed ones, unless there
        are no others. They were picked for being hard, rare or typical."""
        return np.flatnonzero(self.is_confirmed & ~self.is_confirmed.all())

    @cached_property
    def fair_sizes(self) -> np.ndarray:
        """(categories,) the collection's mix. A category that it lacks counts as one image."""
        fair = np.delete(self.labels, self.unfair)
        return np.maximum(np.bincount(fair, minlength=len(self.names)), 1)

    def with_role(self, role: str) -> "Dataset":
        rows = [{**row, "role": role, "former_role": row.get("role", "")} for row in self.rows]
        return Dataset(rows, self.names)

    @cached_property
    def labels_were_seen(self) -> np.ndarray:
        """(images,) whether the features were fitted to an image's label. Its score would then be
        too good even where the classifier holds it out."""
        return np.array([row.get("role") == FITTED_TO_LABELS for row in self.rows], bool)

    def only(self, rows: np.ndarray) -> "Dataset":
        """These images in this order, with their categories numbered anew."""
        names = tuple(self.names[k] for k in np.unique(self.labels[rows]))
        return Dataset([self.rows[k] for k in rows], names)

    def rng(self, seed: int, step: str, split: int = 0, **place: str | int) -> np.random.Generator:
        """The stream for one step of a fit to these images, in the workflow and outside it."""
        ntrain = int(self.sizes[0]) if np.ptp(self.sizes) == 0 else "all"
        return step_generator(seed, step, split=split, ntrain=ntrain, **place)

    def folds(self, rng: np.random.Generator, left_out: int = 1) -> np.ndarray:
        """(images,) folds, any `left_out` of which can be held out without losing a category."""
        folds = deal_folds(self.labels, self.groups, rng)
        folds[np.isin(self.groups, self.groups[self.labels_were_seen])] = NEVER
        return keep_trainable(folds, self.labels, self.groups, left_out)
