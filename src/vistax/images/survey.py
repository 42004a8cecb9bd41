"""What a workflow must know of a collection before it starts: sizes, and what has changed."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import Literal, TypedDict

from vistax.errors import UserError, did_you_mean
from vistax.images.collection import list_images
from vistax.images.entry import Entry, Level
from vistax.images.label_column import USUAL_COLUMN, LabelColumn
from vistax.seeds import stable_hash

USUAL_CLUTTER = ("BACKGROUND_Google", "257.clutter")
# Under shards=auto. A job takes a second to start, and works on its shard with several threads.
IMAGES_PER_SHARD, BYTES_PER_SHARD = 8000, 4e9
MAX_SHARDS, MAX_SHARDS_PER_CATEGORY = 256, 4

ShardCount = int | Literal["auto"]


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

    def clutter_among(self, names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if not self.keeps(name) and name not in self.exclude)


@dataclass(frozen=True)
class Survey:
    digests: list[str]  # per shard; changes when a file is added, removed, relabelled or replaced
    counts: dict[str, dict[str, int]]  # category -> role -> files, before any is found unreadable
    shard_sizes: list[int]  # files per shard
    shard_bytes: list[int]
    clutter: list[str]  # the categories that were found, and set aside as clutter
    entries: list[Entry]


def count_shards(shards: ShardCount, categories: int, images: int, volume: int = 0) -> int:
    """The number of shards for a collection whose files hold `volume` bytes.

    `auto` gives a power of two: a new number makes every shard anew, so it should seldom change as
    the collection grows. A category is never divided, so few categories get few shards.
    """
    if shards != "auto":
        return shards
    wanted = max(1, images / IMAGES_PER_SHARD, volume / BYTES_PER_SHARD)
    return 2 ** math.ceil(math.log2(min(wanted, MAX_SHARDS_PER_CATEGORY * categories, MAX_SHARDS)))


def shard_of(category: str, shards: int) -> int:
    return stable_hash("shard", category) % shards


def list_shard(source: str, selection: Selection, shard: int, shards: int) -> list[Entry]:
    """The entries of one shard, found without walking the folders of the others."""
    return selection.entries(source, lambda c: selection.keeps(c) and shard_of(c, shards) == shard)


def survey(
    source: str, selection: Selection, shards: ShardCount, new_names: Iterable[str] = ()
) -> Survey:
    """Look at every file's name, size and date, but decode none.

    `new_names` are categories that the corrections make, which the settings may name too.
    """
    names: set[str] = set()

    def keep(category: str) -> bool:
        names.add(category)
        return selection.keeps(category)

    entries = selection.entries(source, keep)
    check_names(source, selection, {*names, *new_names} - {""})
    digests: dict[str, bytes] = {}
    volumes: Counter[str] = Counter()
    counts: dict[str, dict[str, int]] = {}
    for category, members in groupby(entries, attrgetter("category")):
        digest = hashlib.blake2b(digests.get(category, b""), digest_size=16)
        roles = counts.setdefault(category, {})
        for path, _, role, group, reason in members:
            size, modified, readable = file_state(path)
            record = f"{path}\0{category}\0{role}\0{size}\0{modified}\0{readable}\0"
            digest.update(f"{record}{group}\0{reason}\0".encode("utf-8", "surrogatepass"))
            volumes[category] += size
            roles[role] = roles.get(role, 0) + 1
        digests[category] = digest.digest()
    sizes = {category: sum(roles.values()) for category, roles in counts.items()}
    counts.pop("", None)
    if len(counts) < 2:
        found = f"only one category, {next(iter(counts))!r}" if counts else "no category"
        dropped = sorted(name for name in names if not selection.keeps(name))
        fix = f"add one, or bring back one of {dropped}" if dropped else "add another"
        raise UserError(f"{source!r} gives {found}, and at least two categories are needed: {fix}.")
    count = count_shards(shards, len(counts), len(entries), volumes.total())
    parts: list[list[str]] = [[] for _ in range(count)]
    for category in digests:
        parts[shard_of(category, count)].append(category)
    return Survey(
        [hashlib.sha256(b"".join(digests[c] for c in part)).hexdigest()[:32] for part in parts],
        counts,
        [sum(sizes[category] for category in part) for part in parts],
        [sum(volumes[category] for category in part) for part in parts],
        selection.clutter_among(names),
        entries,
    )


def digest_of_files(paths: Iterable[object]) -> str:
    """Changes with the files' names, sizes and dates. They are too large to hash in a dry run."""
    return f"{stable_hash(ascii([(str(path), file_state(str(path))) for path in paths])):016x}"


def file_state(path: str) -> tuple[int, int, int]:
    """Size, date and read permissions: mending the last must bring a skipped file back."""
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib would double the time)
    except OSError:
        return 0, -1, 0
    return status.st_size, status.st_mtime_ns, status.st_mode & 0o444


def check_names(source: str, selection: Selection, names: set[str]) -> None:
    settings = [("exclude", name) for name in selection.exclude]
    if selection.clutter:
        settings.append(("clutter", selection.clutter))
    for setting, name in settings:
        if name not in names:
            advice = did_you_mean(name, sorted(names)) or " Correct or remove the name."
            raise UserError(f"{setting}: {name!r} is not a category of {source!r}.{advice}")
