"""A learning session that follows the table of corrections, and knows its images by path."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vistax.collection.correcting.confirmations import CHOSEN, Confirmations
from vistax.collection.correcting.corrections import Corrections, as_written
from vistax.collection.correcting.decisions import DIGEST_PREFIX, Decision
from vistax.labelling.screens import CHECK, Verdict
from vistax.labelling.session import Session
from vistax.search.stages import Findings
from vistax.server.collection import Collection
from vistax.server.images import Batch

PROPOSED = "proposed"  # the table's column for what the page took an image to be


class NewImage(NamedTuple):
    path: str
    sample: str
    digest: str


class Work:
    """All goes by the session's numbers for images. The table is the only source of truth: the
    session is told of a verdict only once it has been read from there."""

    def __init__(self, collection: Collection, source: str) -> None:
        self.collection, self.source = collection, source
        self.session = Session(collection.vectors, collection.labels, collection.parts)
        self.images: list[NewImage] = []
        self.findings: list[Findings] = []  # the saved model's, for each batch
        self.verdicts: dict[int, list[Verdict]] = {}  # the latest last
        self.proposed: dict[int, str] = {}  # what the page first proposed for those with a verdict
        self.renamings = Corrections()
        self.sizes, self.checked = Counter[str](), Counter[str]()  # of each sample
        self._names = {name: name for name in collection.labels}  # as they are now
        self._confirmations: Confirmations | None = None  # of the whole table, if it is up to date

    def add(self, batch: Batch, decisions: Sequence[Decision]) -> None:
        numbers = self.session.add(batch.vectors, batch.samples)
        self.images += map(NewImage, batch.paths, batch.samples, batch.digests)
        self.findings += [batch.findings] if batch.findings else []
        self.sizes.update(batch.samples)
        if self._confirmations is None:
            self._confirmations = self._among(decisions)
        self._update(numbers, self._confirmations)

    def follow(self, decisions: Sequence[Decision]) -> None:
        """Learn all that the table now says."""
        own = Corrections(each for each in decisions if not each.path)
        self.renamings = own.spelled_as(self._names)
        names = {name: self.renamings.final_name(name) for name in self._names}
        if names != self._names:
            self._names = names
            self.session.rename_collection([names[name] for name in self.collection.labels])
        self._confirmations = self._among(decisions)
        self._update(range(len(self.images)), self._confirmations)

    def follow_for(self, numbers: Sequence[int], decisions: Sequence[Decision]) -> None:
        """The same where only these images' rows have changed, which is quick in a long table."""
        names = {as_written(self.images[k].path).rpartition("/")[2] for k in numbers} | {""}
        digests = {DIGEST_PREFIX + self.images[k].digest for k in numbers} - {DIGEST_PREFIX}
        rows = (d for d in decisions if d.digest in digests or d.path.rpartition("/")[2] in names)
        copies = (k for k, own in enumerate(self.images) if DIGEST_PREFIX + own.digest in digests)
        self._update({*numbers, *copies}, self._among(rows))
        self._confirmations = None

    def accuracy(self, sample: str | None) -> tuple[int, int]:
        """How many of the page's first proposals were right, and how many have been judged."""
        right = judged = 0
        for number, name in self.proposed.items():
            last = self.verdicts[number][-1]
            if last.category and sample in (None, self.images[number].sample):
                judged += 1
                right += last.is_right and last.category == name
        return right, judged

    def _among(self, decisions: Iterable[Decision]) -> Confirmations:
        """A spreadsheet may have respelt the names of the collection's categories."""
        return Confirmations.among(Corrections(decisions).spelled_as(self._names).decisions)

    def _update(self, numbers: Iterable[int], confirmations: Confirmations) -> None:
        gone, new = [], []
        for number in numbers:
            path, sample, digest = self.images[number]
            rows = confirmations.of(path, self.source, digest)
            now, before = [_verdict(number, row) for row in rows], self.verdicts.get(number, [])
            self.proposed.pop(number, None)
            if proposed := next(filter(None, (row.notes.get(PROPOSED) for row in rows)), None):
                self.proposed[number] = self.renamings.final_name(proposed)
            if now != before:
                gone += before
                new += now
                self.checked[sample] += _is_checked(now) - _is_checked(before)
                self.verdicts.pop(number, None)
                self.verdicts |= {number: now} if now else {}
        if gone:
            self.session.forget(gone)
        if new:
            self.session.record(new)


def _verdict(number: int, row: Decision) -> Verdict:
    return Verdict(number, row.to, row.action == "label", row.notes.get(CHOSEN) or CHECK)


def _is_checked(verdicts: Sequence[Verdict]) -> bool:
    return any(each.is_right for each in verdicts)
