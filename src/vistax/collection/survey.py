"""What a workflow must know of a collection before it starts: sizes, and what has changed."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, TypedDict

import numpy as np

from vistax.collection.entry import Entry, Level, Listing, Origin
from vistax.collection.layouts.label_column import USUAL_COLUMN, LabelColumn
from vistax.collection.layouts.listing import list_images, read_collection
from vistax.collection.lfs import refuse_pointers
from vistax.collection.sharing import ShardCount, count_shards, shard_of, share_out
from vistax.errors import UserError, did_you_mean

USUAL_CLUTTER = ("BACKGROUND_Google", "257.clutter")


class ReadingSettings(TypedDict):
    clutter: str | None
    category_level: Level
    label_column: str | None
    label_bins: list[float]
    group_column: str | None


@dataclass(frozen=True)
class Selection:
    """How a collection is read, and the categories to classify: not the excluded, nor clutter."""

    exclude: tuple[str, ...] = ()
    clutter: str | None = None
    column: LabelColumn = USUAL_COLUMN
    level: Level = "top"

    @classmethod
    def of(cls, settings: ReadingSettings, exclude: Iterable[str] = ()) -> "Selection":
        bins = tuple(settings["label_bins"])
        column = LabelColumn(settings["label_column"], bins, settings.get("group_column"))
        return cls(tuple(exclude), settings["clutter"], column, settings["category_level"])

    def entries(self, source: str, keep: Callable[[str], bool]) -> list[Entry]:
        return list_images(source, keep, self.column, self.level)

    def keeps(self, category: str) -> bool:
        clutter = USUAL_CLUTTER if self.clutter is None else (self.clutter,)
        return not category or (category not in self.exclude and category not in clutter)


class Selected(NamedTuple):
    """What a selection leaves of a collection of images or of vectors."""

    entries: list[Entry]
    counts: dict[str, dict[str, int]]  # category -> role -> files, before any is found unreadable
    clutter: list[str]  # the categories that were found, and set aside as clutter
    origin: Origin


@dataclass(frozen=True)
class Survey:
    selected: Selected
    listings: list[str]  # per shard, its entries as `read_listing` takes them
    digests: list[str]  # per shard; changes when a file is added, removed, relabelled or replaced
    shard_sizes: list[int]  # files per shard
    shard_bytes: list[int]
    inodes: list[str]  # per shard, each file's inode and change time, in hexadecimal


def list_shard(source: str, selection: Selection, shard: int, shards: int) -> list[Entry]:
    """One shard of whole categories, for images that did not exist when the run was planned."""
    return selection.entries(source, lambda c: selection.keeps(c) and shard_of(c, shards) == shard)


def select(
    source: str,
    read: Callable[[Callable[[str], bool]], Listing],
    selection: Selection,
    new_names: Iterable[str] = (),
) -> Selected:
    """Apply a selection. `read` lists those of the categories that its argument accepts.

    `new_names` are categories that the corrections make, which the settings may name too.
    """
    names: set[str] = set()

    def keep(category: str) -> bool:
        names.add(category)
        return selection.keeps(category)

    entries, origin = read(keep)
    check_names(source, selection, {*names, *new_names, *origin.non_labels} - {""})
    counts: dict[str, dict[str, int]] = {}
    for (category, role), files in Counter(map(itemgetter(1, 2), entries)).items():
        counts.setdefault(category, {})[role] = files
    counts.pop("", None)
    dropped = sorted(name for name in names if not selection.keeps(name))
    if len(counts) < 2:
        found = f"only one category, {next(iter(counts))!r}" if counts else "no category"
        fix = f"add one, or bring back one of {dropped}" if dropped else "add another"
        if unlabelled := [entry for entry in entries if entry.is_unlabelled]:
            example = f"{unlabelled[0].path!r} {unlabelled[0].reason}"
            fix = f"label more of the images ({len(unlabelled):,} are like this one: {example})"
        raise UserError(f"{source!r} gives {found}, and at least two categories are needed: {fix}.")
    clutter = [name for name in dropped if name not in selection.exclude]
    return Selected(entries, dict(sorted(counts.items())), clutter, origin)


def survey(
    source: str, selection: Selection, shards: ShardCount, new_names: Iterable[str] = ()
) -> Survey:
    """Look at every selected file's name, size and date, but decode none."""
    read = partial(read_collection, source, column=selection.column, level=selection.level)
    selected = select(source, read, selection, new_names)
    entries = selected.entries
    states = np.fromiter(chain.from_iterable(file_state(e.path) for e in entries), np.int64)
    states, inodes = np.hsplit(states.reshape(-1, 5), [3])
    refuse_pointers(entries, states[:, 0].tolist())
    parts = share_out(entries, count_shards(shards, len(entries), int(states[:, 0].sum())))
    listings = [json.dumps([*zip(*map(entries.__getitem__, part), strict=True)]) for part in parts]
    contents = (
        text.encode() + states[p].tobytes() for text, p in zip(listings, parts, strict=True)
    )
    return Survey(
        selected,
        listings,
        [hashlib.sha256(content).hexdigest()[:32] for content in contents],
        list(map(len, parts)),
        [int(states[part, 0].sum()) for part in parts],
        [inodes[part].tobytes().hex() for part in parts],
    )


def read_listing(text: str) -> list[Entry]:
    return [Entry(*fields) for fields in zip(*json.loads(text), strict=True)]


def file_state(path: str) -> tuple[int, int, int, int, int]:
    """Size, date, read permissions, inode and change time.

    Mending the permissions must bring a skipped file back.
    """
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib would double the time)
    except OSError:
        return 0, -1, 0, 0, 0
    inode = status.st_ino % 2**63  # some network shares use all 64 bits
    return status.st_size, status.st_mtime_ns, status.st_mode & 0o444, inode, status.st_ctime_ns


def check_names(source: str, selection: Selection, names: set[str]) -> None:
    settings = [("exclude", name) for name in selection.exclude]
    if selection.clutter:
        settings.append(("clutter", selection.clutter))
    for setting, name in settings:
        if name not in names:
            advice = did_you_mean(name, sorted(names)) or " Correct or remove the name."
            raise UserError(f"{setting}: {name!r} is not a category of {source!r}.{advice}")
