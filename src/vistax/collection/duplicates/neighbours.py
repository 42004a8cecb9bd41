"""Each point's nearest other point, approximately, in time near linear in the points.

A tree halves the points at the median of a random direction until few are left, and only points in
one leaf are compared. Leaves are of even size however the points crowd together, which the buckets
of a hash table are not. A close pair that one tree parts is met in another.
"""

import numpy as np

from vistax.progress import mapped
from vistax.seeds import generator

TREES = 8
LEAF_SIZE = 1024
ROWS_AT_ONCE = 1024


def nearest(
    views: np.ndarray, among: np.ndarray, queries: np.ndarray, threads: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each view of each query, the other point of `among` whose first view is nearest.

    `views` is (points, views, length). `among` and `queries` are sorted numbers of points, and
    `among` includes the queries. Returns the points found and their squared distances, both
    (queries, views). With int8 views all the arithmetic is exact.
    """
    per_point = views.shape[1]
    points, rows = views[:, 0], views.reshape(-1, views.shape[2])
    query_rows = (queries[:, None] * per_point + np.arange(per_point)).ravel()

    def search_tree(tree: int) -> tuple[np.ndarray, np.ndarray]:
        random = generator("twins", tree)
        found = np.zeros(len(query_rows), np.int32)
        distances = np.full(len(query_rows), np.inf, np.float32)
        nodes = [(among, np.arange(len(query_rows)))]
        while nodes:
            members, asking = nodes.pop()
            if len(members) <= LEAF_SIZE:
                found[asking], distances[asking] = _search_leaf(views, members, query_rows[asking])
                continue
            # The line through two members follows the directions in which the members vary.
            ends = points[random.choice(members, 2, replace=False)].astype(np.float32)
            heights = _project(rows, members * per_point, ends[0] - ends[1])
            order = np.argsort(heights, kind="stable")
            half = len(members) // 2
            asked, median = query_rows[asking], heights[order[half]]
            asked_heights = _project(rows, asked, ends[0] - ends[1])
            # Ties at the median are divided by number, as the sort divided the members.
            below = (asked_heights < median) | (
                (asked_heights == median) & (asked // per_point < members[order[half]])
            )
            for part, side in ((order[:half], below), (order[half:], ~below)):
                if side.any():
                    nodes.append((members[np.sort(part)], asking[side]))
        return found, distances

    best = np.zeros(len(query_rows), np.int32)
    best_distances = np.full(len(query_rows), np.inf, np.float32)
    trees = range(TREES if len(among) > LEAF_SIZE else 1)
    # Two at a time at most, since each tree holds several arrays as long as the queries.
    for found, distances in mapped(search_tree, trees, min(threads, 2), "searches for twins"):
        closer = distances < best_distances
        best[closer], best_distances[closer] = found[closer], distances[closer]
    return best.reshape(-1, per_point), best_distances.reshape(-1, per_point)


def _project(points: np.ndarray, chosen: np.ndarray, direction: np.ndarray) -> np.ndarray:
    heights = np.empty(len(chosen), np.float32)
    for start in range(0, len(chosen), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        some = points.take(chosen[part], axis=0).astype(np.float32)
        heights[part] = np.einsum("ij,j->i", some, direction)
    return heights


def _search_leaf(
    views: np.ndarray, members: np.ndarray, query_rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    # Measured from one member, so that close points keep their precision in float32.
    origin, rows = views[members[0], 0].astype(np.float32), views.reshape(-1, views.shape[2])
    points = views[members, 0] - origin
    # With a 1 after each query, one product also takes off half of each point's square.
    table = np.vstack([points.T, np.einsum("ij,ij->i", points, points) / -2])
    found, distances = np.empty(len(query_rows), int), np.empty(len(query_rows), np.float32)
    for start in range(0, len(query_rows), ROWS_AT_ONCE // 4):
        part = slice(start, start + ROWS_AT_ONCE // 4)
        owners = query_rows[part] // views.shape[1]
        queries = rows.take(query_rows[part], axis=0) - origin
        closeness = np.column_stack([queries, np.ones(len(queries), np.float32)]) @ table
        own_place = np.minimum(np.searchsorted(members, owners), len(members) - 1)
        present = np.flatnonzero(members[own_place] == owners)
        closeness[present, own_place[present]] = -np.inf
        best = closeness.argmax(axis=1)
        found[part] = members[best]
        norms = np.einsum("ij,ij->i", queries, queries)
        distances[part] = norms - 2 * closeness[np.arange(len(best)), best]
    return found, distances
