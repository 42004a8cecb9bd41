"""Share a collection's images among shards, evenly, and so that a change concerns few shards."""

import math
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from typing import Literal

from vistax.collection.entry import Entry
from vistax.seeds import stable_hash

# Under shards=auto. A job takes a second to start, and works on its shard with several threads.
IMAGES_PER_SHARD, BYTES_PER_SHARD = 8000, 4e9
MAX_SHARDS = 256
# A file under this size takes less time, and counts as part of an image: down to an eighth.
SMALL_BYTES, SMALLEST_PART = 16_000, 1 / 8
# A category is divided among all shards if it has more images, and fills more of a shard.
WHOLE_IMAGES, WHOLE_SHARE = 64, 1 / 32

ShardCount = int | Literal["auto"]


def count_shards(shards: ShardCount, images: int, volume: int | None = None) -> int:
    """The number of shards for a collection whose files hold `volume` bytes, if that is known.

    `auto` gives a power of two: a new number makes every shard anew, so it should seldom change as
    the collection grows.
    """
    if shards != "auto":
        return shards
    volume = SMALL_BYTES * images if volume is None else volume
    work = min(images, max(volume / SMALL_BYTES, SMALLEST_PART * images))
    wanted = max(1, work / IMAGES_PER_SHARD, volume / BYTES_PER_SHARD)
    return 2 ** math.ceil(math.log2(min(wanted, MAX_SHARDS)))


def shard_of(name: str, shards: int) -> int:
    """Of a whole category by its name, or of a divided category's image by its path."""
    return stable_hash("shard", name) % shards


def share_out(entries: Sequence[Entry], shards: int) -> list[list[int]]:
    """For each shard, its places among the entries, which are sorted by category."""
    largest = max(WHOLE_IMAGES, WHOLE_SHARE * len(entries) / shards)
    parts: list[list[int]] = [[] for _ in range(shards)]
    start = 0
    for category, members in groupby(entries, attrgetter("category")):
        places = range(start, start := start + len(list(members)))
        if len(places) <= largest or shards == 1:
            parts[shard_of(category, shards)] += places
        else:
            for place in places:
                parts[shard_of(entries[place].path, shards)].append(place)
    return parts
