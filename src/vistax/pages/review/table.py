"""What the review page is told of the table of corrections, and of the collection."""

import heapq
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

from vistax.collection.correcting.corrections import Screened, as_written, path_within
from vistax.collection.correcting.decisions import COLUMNS, DIGEST_PREFIX, Decision, TableHistory
from vistax.tables.tsv import FORMULA

SAMPLED = 512  # images by which a browser knows the collection again


class ImageNames:
    """How the table and the page name each usable image, by the number of its screened row."""

    def __init__(self, screened: Screened, root: str | None) -> None:
        self._screened, self._root = screened, root
        self.usable = [k for k, row in enumerate(screened.rows) if not row["reason"]]
        self._copies = Counter(screened.digests[k] for k in self.usable)
        filings = {(screened.digests[k], screened.rows[k]["category"]) for k in self.usable}
        self._filings = Counter(digest for digest, _ in filings)
        self._by_path = {self.path(k): k for k in self.usable}
        self._by_digest = {self.digest(k): k for k in self.usable[::-1] if screened.digests[k]}

    def path(self, number: int) -> str:
        return as_written(path_within(self._screened.rows[number]["path"], self._root))

    def digest(self, number: int) -> str:
        digest = self._screened.digests[number]
        return digest and DIGEST_PREFIX + digest

    def id(self, number: int) -> str:
        """A picture is known by its content, wherever it lies. Equal vectors are not one image."""
        is_shared = self._root is None and self._copies[self._screened.digests[number]] > 1
        return self.path(number) if is_shared else self.digest(number) or self.path(number)

    def has_copy_elsewhere(self, number: int) -> bool:
        """Whether an identical file is filed under another category."""
        digest = self._screened.digests[number]
        return bool(self._root is not None and digest) and self._filings[digest] > 1

    def subjects(self, decisions: Sequence[Decision]) -> list[int | None]:
        """The image that each decision is about, if there is one."""
        applied_to = {each.path: k for k, each in self._screened.corrected.decided.items()}

        def subject(decision: Decision) -> int | None:
            at_path = self._by_path.get(as_written(decision.path))
            if at_path is not None and self.digest(at_path) in (decision.digest, ""):
                return at_path
            if decision.digest:
                return self._by_digest.get(decision.digest)
            return applied_to.get(decision.path) if at_path is None else at_path

        return [subject(each) if each.concerns_image else None for each in decisions]


def table_content(screened: Screened, names: ImageNames, history: TableHistory) -> dict[str, Any]:
    """`inForce` and `lost` list entries: a `row` of cells, the `id` of the image that it is about,
    and the `problem` that kept it from being applied."""
    problems = {each.line: why for each, why in screened.corrected.unmatched}

    def entries(decisions: Sequence[Decision]) -> list[dict[str, Any]]:
        return [
            {
                "row": {key: as_written(cell) for key, cell in each.cells().items()},
                "id": each.digest or as_written(each.path) if number is None else names.id(number),
            }
            for each, number in zip(decisions, names.subjects(decisions), strict=True)
        ]

    decisions = screened.corrections.decisions
    in_force, lost = entries(decisions), entries(history.lost)
    for entry, decision in zip(in_force, decisions, strict=True):
        entry["problem"] = problems.get(decision.line)
    headings = (key for entry in in_force + lost for key in entry["row"])
    return {
        "columns": list(dict.fromkeys([*COLUMNS, *headings])),
        "inForce": in_force,
        "lost": lost,
        "checksum": history.checksum,
        "applied": dict(history.applied),
        # By this, a draft of the first format tells whether the table has changed.
        "version": zlib.crc32(ascii([entry["row"] for entry in in_force]).encode()),
        "formula": FORMULA.pattern.replace(r"\Z", "$").replace(r"\s", r"[ \t-\r]"),
    }


def collection_sample(screened: Screened, names: ImageNames) -> dict[str, Any]:
    """The lowest hashes of the images' content: a sample that two states of a collection share.

    It holds every hash up to `reach`. A vector that has a name is hashed by that and its label.
    """
    contents = {
        screened.digests[k] or ascii((names.path(k), screened.rows[k]["category"]))
        for k in names.usable
    }
    sample = heapq.nsmallest(SAMPLED, (zlib.crc32(content.encode()) for content in contents))
    return {"sample": sample, "reach": sample[-1] if len(contents) > SAMPLED else 2**32}
