"""What the review page asks, from the audit's tables. Nothing that is decided is asked again."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from vistax.collection.inventory import Row

# Of each kind, the most suspect first. The rest move up once these are decided.
MAX_ASKED = {"pairs": 300, "labels": 2000, "twins": 500, "outliers": 500}
TYPICAL_EACH = 4
CATEGORY_COLUMNS = ("category", "suggested", "twin_category", "category_a", "category_b")


class Audit(NamedTuple):
    """The rows of the tables in results/audit/."""

    labels: Sequence[Row]
    categories: Sequence[Row]
    outliers: Sequence[Row]
    twins: Sequence[Row]


class Questions(NamedTuple):
    asked: dict[str, list[Row]]  # the audit's rows, by kind
    waiting: dict[str, int]  # how many more there are of each kind
    sizes: dict[str, int]  # of every category
    typical: dict[str, list[str]]  # paths, for each category that a question names


def questions_from(
    audit: Audit, decided: Collection[str], apart: Collection[frozenset[str]]
) -> Questions:
    """`decided` holds the paths of images, and `apart` the pairs of categories, already judged."""
    pairs = sorted(audit.categories, key=lambda row: row["verdict"] != "same")
    suspects = {
        "labels": [row for row in audit.labels if row["suspect"] == "1"],
        "twins": _both_ways(audit.twins),
        "outliers": audit.outliers,
    }
    still_open = {
        "pairs": [row for row in pairs if frozenset(_named(row)) not in apart],
        **{kind: [r for r in rows if r["path"] not in decided] for kind, rows in suspects.items()},
    }
    asked = {kind: rows[: MAX_ASKED[kind]] for kind, rows in still_open.items()}
    named = {name for rows in asked.values() for row in rows for name in _named(row)}
    doubtful = {row["path"] for rows in suspects.values() for row in rows}
    sizes = Counter(row["category"] for row in audit.labels)
    return Questions(
        asked,
        {kind: len(still_open[kind]) - len(rows) for kind, rows in asked.items()},
        {name: sizes[name] for name in sorted(named | sizes.keys())},
        typical_paths((row for row in audit.labels[::-1] if row["path"] not in doubtful), named),
    )


def _named(row: Row) -> list[str]:
    return [row[column] for column in CATEGORY_COLUMNS if row.get(column)]


def _both_ways(twins: Iterable[Row]) -> list[Row]:
    """One question for each image, since either of two twins may be the misfiled one."""
    by_path: dict[str, Row] = {}
    for row in twins:
        mirrored = {"path": row["twin"], "category": row["twin_category"]}
        mirrored |= {"twin": row["path"], "twin_category": row["category"]}
        by_path.setdefault(row["path"], row)
        by_path.setdefault(row["twin"], mirrored)
    return list(by_path.values())


def typical_paths(surest_first: Iterable[Row], categories: Collection[str]) -> dict[str, list[str]]:
    paths: dict[str, list[str]] = defaultdict(list)
    for row in surest_first:
        if row["category"] in categories and len(paths[row["category"]]) < TYPICAL_EACH:
            paths[row["category"]].append(row["path"])
    return dict(paths)
