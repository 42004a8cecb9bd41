"""The new images that a person has confirmed, as further shards of the collection.

They are read where they lie. Since they have shards of their own, more of them leave the
collection's shards as they are.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from vistax.collection.correcting.confirmations import SOURCE, Confirmations, is_vector_file
from vistax.collection.correcting.corrections import Corrections, as_written
from vistax.collection.correcting.decisions import DIGEST_PREFIX, Decision
from vistax.collection.entry import CONFIRMED, Entry
from vistax.collection.sharing import count_shards, shard_of
from vistax.collection.survey import file_state
from vistax.features.options import VectorSource
from vistax.features.own_vectors.confirmed_rows import Places, confirmed_path, vector_digests
from vistax.features.own_vectors.vector_file import check_values, open_vectors, row_names
from vistax.seeds import stable_hash
from vistax.tables.spelling import listed
from vistax.workflow.handover import NOT_LEARNING
from vistax.workflow.plan.file_changes import contents_of
from vistax.workflow.plan.notes import saved

NAMED = 10  # places that have lost confirmed images
GONE = "{!r} has gone. Put it back, or open its new place with `vistax label` and train again."
MISSING = "they are no longer in {!r}. Put them back, or correct those rows' paths."
CHANGED = "{!r} now has others under their names. Put them back, and give each batch its own place."
OTHER_KIND = "those of {!r} are not of the collection's kind, which is {}."


class Found(NamedTuple):
    """A `label` row whose image is still there."""

    entry: Entry
    content: str  # a digest
    place: tuple[str, int] | None = None  # for a vector, its file and its row


class Shard(NamedTuple):
    listing: str  # a file, as `survey.read_listing` takes it
    digest: str
    images: int
    bytes: int


class Confirmed(NamedTuple):
    found: list[Found]
    lost: Counter[str]  # the images that cannot be learned from, by the cause in words

    @classmethod
    def pictures(cls, rows: Sequence[Decision]) -> "Confirmed":
        """A vector's name may be the path of its picture."""
        paths, confirmed = [_on_disk(each.path) for each in rows], cls([], Counter())
        for each, path, content in zip(rows, paths, contents_of(paths), strict=True):
            source = each.notes.get(SOURCE) or str(Path(each.path).parent)
            if not Path(path).is_file():
                confirmed.lost[_why_missing(Path(path), source)] += 1
            elif is_vector_file(source) or each.digest in ("", DIGEST_PREFIX + content):
                confirmed.found.append(Found(Entry(path, each.to, CONFIRMED), content))
            else:
                confirmed.lost[CHANGED.format(source)] += 1
        return confirmed

    @classmethod
    def vectors(cls, rows: Sequence[Decision], like: VectorSource) -> "Confirmed":
        by_source, confirmed = defaultdict(list), cls([], Counter())
        for each in rows:
            by_source[each.notes.get(SOURCE) or str(Path(each.path).parent)].append(each)
        for source, own in by_source.items():
            if like["folder"] is not None or not is_vector_file(source):
                kind = "vectors" if like["folder"] is None else "pictures with your own vectors"
                confirmed.lost[OTHER_KIND.format(source, kind)] += len(own)
            elif not Path(source).is_file():
                confirmed.lost[GONE.format(source)] += len(own)
            else:
                confirmed._add_rows(source, own, like)
        return confirmed

    def _add_rows(self, source: str, rows: Sequence[Decision], like: VectorSource) -> None:
        file = open_vectors(source)
        vectors = file.vectors()
        if vectors.shape[1] != like["length"]:
            kind = f"vectors of {like['length']:,} numbers"
            self.lost[OTHER_KIND.format(source, kind)] += len(rows)
            return
        names = row_names(file, len(vectors))
        check_values(source, vectors, names, like["parts"])
        numbers = {as_written(name): number for number, name in enumerate(names)}
        for each in rows:
            if (number := numbers.get(each.path)) is None:
                self.lost[MISSING.format(source)] += 1
                continue
            (content,) = vector_digests([vectors[number]])
            if each.digest in ("", DIGEST_PREFIX + content):
                entry = Entry(confirmed_path(source, each.path), each.to, CONFIRMED)
                self.found.append(Found(entry, content, (source, number)))
            else:
                self.lost[CHANGED.format(source)] += 1

    def shards(self) -> list[Shard]:
        count = count_shards("auto", len(self.found))
        parts = defaultdict(list)
        for each in sorted(self.found):
            parts[shard_of(each.entry.path, count)].append(each)
        return [_shard(part) for _, part in sorted(parts.items())]

    def places(self) -> Places:
        return {each.entry.path: each.place for each in self.found if each.place}

    def reading(self, table: str, new_categories: Iterable[str]) -> list[str]:
        """Lines for the user."""
        causes = self.lost.most_common(NAMED)
        if others := self.lost.total() - sum(count for _, count in causes):
            causes.append(("they have gone or changed in other places.", others))
        lines = [
            f"{NOT_LEARNING} {count:,} of the images confirmed in {table}: {cause}"
            for cause, count in causes
        ]
        if self.found:
            new = f" New categories: {listed(names)}." if (names := sorted(new_categories)) else ""
            lines.insert(0, f"Learning from {len(self.found):,} images confirmed in {table}.{new}")
        return lines


def label_rows(corrections: Corrections, categories: Iterable[str]) -> list[Decision]:
    """Each new image's label, spelt as among these categories, before any merge or renaming."""
    rows = corrections.spelled_as(set(categories)).decisions
    labels = Confirmations(each for each in rows if each.concerns_new_image).labels()
    return [each for each in labels if each.to]


def first_vector_file(corrections: Corrections) -> str | None:
    """Of those that rows name, the first that is still there."""
    sources = dict.fromkeys(each.notes.get(SOURCE, "") for each in label_rows(corrections, ()))
    return next((each for each in sources if is_vector_file(each) and Path(each).is_file()), None)


def _shard(found: Sequence[Found]) -> Shard:
    listing = json.dumps([*zip(*(each.entry for each in found), strict=True)])
    digest = stable_hash(listing, *(each.content for each in found))
    size = sum(file_state(each.entry.path)[0] for each in found if not each.place)
    return Shard(saved(listing, ".json"), f"{digest:016x}", len(found), size)


def _why_missing(picture: Path, source: str) -> str:
    if is_vector_file(source):
        is_there = Path(source).exists()
        return OTHER_KIND.format(source, "pictures") if is_there else GONE.format(source)
    gone = [folder for folder in picture.parents if not folder.exists()]
    return GONE.format(str(gone[-1])) if gone else MISSING.format(source)


def _on_disk(path: str) -> str:
    """A table spells a byte that is not UTF-8 as \\xNN."""
    if "\\x" not in path or Path(path).exists():
        return path
    first, *others = path.split("\\x")
    try:
        return first + "".join(chr(0xDC00 + int(each[:2], 16)) + each[2:] for each in others)
    except ValueError:
        return path
