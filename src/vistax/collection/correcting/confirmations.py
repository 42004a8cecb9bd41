"""The rows of a table of corrections that are about new images: `label` and `reject`.

Two further columns belong to them. `source` is the folder or the file of vectors that held the
image, and `chosen` says why a person saw it: to `check` a sample, or to `improve` the model.
"""

import os
from collections import defaultdict
from collections.abc import Iterable

from vistax.collection.correcting.corrections import Corrections, as_written
from vistax.collection.correcting.decisions import DIGEST_PREFIX, Decision

SOURCE, CHOSEN = "source", "chosen"
VECTOR_SUFFIXES = (".npz", ".npy")
Place = tuple[str, str]  # a file of vectors and a row's name; or nothing and a picture's path


def as_decision(
    path: str, category: str, is_right: bool, way: str, source: str, digest: str = ""
) -> Decision:
    digest = digest and DIGEST_PREFIX + digest.removeprefix(DIGEST_PREFIX)
    notes = {SOURCE: as_written(source), CHOSEN: way}
    action = "label" if is_right else "reject"
    return Decision(action, as_written(path), "", category, digest, notes=notes)


def is_vector_file(source: str) -> bool:
    return source.lower().endswith(VECTOR_SUFFIXES)


class Confirmations:
    """Paths start from `directory`, the working directory."""

    def __init__(self, decisions: Iterable[Decision], directory: str = "") -> None:
        self.decisions, self._directory = list(decisions), os.path.abspath(directory)
        self._by_place: dict[Place, list[Decision]] = defaultdict(list)
        self._by_digest: dict[str, list[Decision]] = defaultdict(list)
        for each in self.decisions:
            self._by_place[self.place(each.path, each.notes.get(SOURCE, ""))].append(each)
            if each.digest:
                self._by_digest[each.digest.removeprefix(DIGEST_PREFIX)].append(each)

    @classmethod
    def among(cls, decisions: Iterable[Decision], directory: str = "") -> "Confirmations":
        """Of a whole table's rows, with its merges and renamings applied to their categories. Where
        the review has since relabelled or dropped a picture, its label follows."""
        table = Corrections(decisions)
        reviewed = {
            each.digest: each.to if each.action == "relabel" else ""
            for each in table.decisions
            if each.digest and each.action in ("relabel", "drop")
        }

        def current(row: Decision) -> Decision:
            to = reviewed.get(row.digest, row.to) if row.action == "label" and row.to else row.to
            return row._replace(to=table.final_name(to))

        return cls((current(d) for d in table.decisions if d.concerns_new_image), directory)

    def __bool__(self) -> bool:
        return bool(self.decisions)

    def of(self, path: str, source: str, digest: str = "") -> list[Decision]:
        """An image's rejections, and then its last label. Where its content's `digest` is given,
        rows about another picture at its path do not count, and those about it elsewhere do."""
        digest = digest.removeprefix(DIGEST_PREFIX)
        at_path = self._by_place.get(self.place(path, source), [])
        rows = [
            each for each in at_path if not digest or each.digest in ("", DIGEST_PREFIX + digest)
        ]
        rows = rows or self._by_digest.get(digest, [])
        labels = [each for each in rows if each.action == "label"]
        return [each for each in rows if each.action == "reject"] + labels[-1:]

    def labels(self) -> list[Decision]:
        """Each image's last `label` row, in the table's order."""
        last: dict[int, Decision] = {}
        for rows in self._by_place.values():
            last |= {id(each): each for each in _last_of_each_picture(rows)}
        return [each for each in self.decisions if id(each) in last]

    def place(self, path: str, source: str) -> Place:
        """The same for an image, however the way to it is spelt."""
        if is_vector_file(source):
            return self._absolute(source), as_written(path)
        return "", self._absolute(path)

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._directory, as_written(path)))  # noqa: PTH118


def _last_of_each_picture(rows: list[Decision]) -> list[Decision]:
    """Several pictures may have had one path. A row without a digest is about any of them."""
    last: dict[str, Decision] = {}
    for each in rows:
        if each.action == "label":
            last = {key: row for key, row in last.items() if key and each.digest}
            last[each.digest] = each
    return list(last.values())
