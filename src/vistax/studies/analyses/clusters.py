"""k-means on the rows of the match matrix: images that match the same others go together."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

STARTS = 4

Table = list[dict[str, Any]]


def cluster_table(
    images: Sequence[Mapping[str, str]], kernel: np.ndarray, count: int, rng: np.random.Generator
) -> Table:
    """Each image's cluster, numbered from the largest; its rank by nearness to that cluster's
    centre; and its coordinates along the rows' first two principal components."""
    seed = int(rng.integers(2**31))
    with warnings.catch_warnings(action="ignore"):  # identical images give fewer clusters
        kmeans = KMeans(count, n_init=STARTS, random_state=seed).fit(kernel)
        coordinates = PCA(2, random_state=seed).fit_transform(kernel)
    distances = kmeans.transform(kernel)[np.arange(len(kernel)), kmeans.labels_]
    rows = []
    for number, (cluster, _) in enumerate(Counter(kmeans.labels_).most_common(), 1):
        members = np.flatnonzero(kmeans.labels_ == cluster)
        for rank, image in enumerate(members[np.argsort(distances[members], kind="stable")], 1):
            identity = {key: images[image][key] for key in ("path", "category")}
            numbers = zip(
                ("distance", "x", "y"), [distances[image], *coordinates[image]], strict=True
            )
            formatted = {key: f"{value:.6g}" for key, value in numbers}
            rows.append({**identity, "cluster": number, "rank": rank, **formatted})
    return rows


def makeup_table(rows: Sequence[Mapping[str, Any]]) -> Table:
    """The categories in each cluster, commonest first."""
    sizes = Counter(row["cluster"] for row in rows)
    counts = Counter((row["cluster"], row["category"]) for row in rows)
    return [
        {"cluster": cluster, "category": name, "images": n, "share": round(n / sizes[cluster], 6)}
        for (cluster, name), n in sorted(counts.items(), key=lambda c: (c[0][0], -c[1], c[0][1]))
    ]
