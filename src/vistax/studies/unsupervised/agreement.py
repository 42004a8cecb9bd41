"""How well groups that were found without labels agree with the labels."""

from collections.abc import Sequence
from typing import Any

from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from vistax.studies.unsupervised.nodes import lineage


def agreement(labels: Sequence[Any], groups: Sequence[Any]) -> dict[str, Any]:
    """Purity is the share of images that have their group's commonest label."""
    table = contingency_matrix(labels, groups, sparse=True)
    return {
        "groups": table.shape[1],
        "adjusted_rand": adjusted_rand_score(labels, groups),
        "normalised_mutual_information": normalized_mutual_info_score(labels, groups),
        "purity": table.max(axis=0).sum() / len(labels),
    }


def agreement_by_level(labels: Sequence[str], leaves: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each level below the root."""
    _, *levels = zip(*map(lineage, leaves), strict=True)
    return [
        {"level": level, "images": len(labels), **agreement(labels, nodes)}
        for level, nodes in enumerate(levels, 2)
    ]
