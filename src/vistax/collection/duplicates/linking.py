"""Link points to their twins, in groups that are whole but do not chain.

Each round compares groups by their centres alone, and merges those that match. So the many copies
of one picture soon become one point, while a slow drift, like the frames of a film, stops merging
once the centres no longer match each other.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from vistax.collection.duplicates.neighbours import nearest
from vistax.progress import mapped

QUERIES_AT_ONCE = 128
REACH = 3  # links from a centre to the farthest point that it gathers in one round

Link = tuple[int, int, float]  # two points and their match
Links = dict[tuple[int, int], float]
# From some queries and what `nearest` found for them, to those pairs that are twins.
Confirm = Callable[[np.ndarray, np.ndarray, np.ndarray], Iterable[Link]]


def link(views: np.ndarray, confirm: Confirm, threads: int, sizes: np.ndarray) -> Links:
    """The match of each linked pair of `views`, which is (points, views, length).

    `sizes` holds the size of the group of which each point is the centre, or else 0. It is updated,
    so that another search can go on from these groups.
    """
    links: Links = {}
    queries = np.flatnonzero(sizes)
    while len(queries) and np.count_nonzero(sizes) > 1:
        found = _confirmed(views, np.flatnonzero(sizes), queries, confirm, threads)
        centre_of = _gather(found, sizes)
        links |= {(a, b): match for (a, b), match in found.items() if centre_of[a] == centre_of[b]}
        for point, centre in centre_of.items():
            if point != centre:
                sizes[centre] += sizes[point]
                sizes[point] = 0
        # A point whose nearest was a twin may have more. One whose nearest was not is done.
        queries = np.array(sorted(set(centre_of.values())), int)
    return links


def _confirmed(
    views: np.ndarray, among: np.ndarray, queries: np.ndarray, confirm: Confirm, threads: int
) -> Links:
    others, distances = nearest(views, among, queries, threads)

    def confirm_part(start: int) -> list[Link]:
        part = slice(start, start + QUERIES_AT_ONCE)
        return list(confirm(queries[part], others[part], distances[part]))

    found: Links = {}
    starts = range(0, len(queries), QUERIES_AT_ONCE)
    for part in mapped(confirm_part, starts, threads, "batches of possible twins"):
        for a, b, match in part:
            pair = int(min(a, b)), int(max(a, b))
            found[pair] = max(found.get(pair, 0.0), float(match))
    return found


def _gather(pairs: Iterable[tuple[int, int]], sizes: np.ndarray) -> dict[int, int]:
    """The new centre of each point in a pair. Large groups, then much-linked points, go first."""
    linked = defaultdict(list)
    for a, b in pairs:
        linked[a].append(b)
        linked[b].append(a)
    centre_of: dict[int, int] = {}
    for centre in sorted(linked, key=lambda point: (-sizes[point], -len(linked[point]), point)):
        if centre not in centre_of:
            centre_of[centre], reached = centre, {centre}
            for _ in range(REACH):
                reached = {b for a in reached for b in linked[a] if b not in centre_of}
                centre_of |= dict.fromkeys(reached, centre)
    return centre_of
