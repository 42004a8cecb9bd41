"""Each sample's counts, in which a checked image counts as it was labelled."""

from collections.abc import Iterable

import numpy as np

from vistax.collection.correcting.corrections import as_written
from vistax.errors import UserError
from vistax.evaluation.counts import TABLE_COLUMNS, Check, Count, count_samples
from vistax.evaluation.seen import Seen
from vistax.search.stages import Findings
from vistax.server.desk import Desk
from vistax.server.work import Work
from vistax.tables.tsv import format_row


def counts_of(desk: Desk, sample: str | None) -> list[Count]:
    """Of one sample, or of all together."""
    return _counts(desk, sample, is_pooled=True)


def table_of_counts(desk: Desk) -> str:
    """Of every sample, as in results/new/counts.tsv."""
    if not desk.is_read or desk.problem:
        raise UserError("The counts are not complete until all the images have been read.")
    model = {"model": desk.images.model_id}
    rows = (each._asdict() | model for each in _counts(desk, None, is_pooled=False))
    return "".join(map(format_row, [TABLE_COLUMNS, *(map(row.get, TABLE_COLUMNS) for row in rows)]))


def _counts(desk: Desk, sample: str | None, is_pooled: bool) -> list[Count]:
    """The desk is free again while the model estimates, which may take seconds."""
    with desk.turn():
        work, model = desk.work, desk.images.model
        numbers = [k for k, image in enumerate(work.images) if sample in (None, image.sample)]
        if not numbers:
            return []
        if model is None:
            work.session.pool.score(work.session.pool.open_rows)
            return _tallies(work, [sample] if is_pooled else work.sizes)
        checks = [_check(work, number) for number in numbers]
        findings, final_name = Findings.join(work.findings), work.renamings.final_name
    images = [work.images[number] for number in numbers]
    seen = Seen([image.path for image in images], [], findings.only(np.array(numbers)), [])
    sample_of = {image.path: "" if is_pooled else image.sample for image in images}
    return list(
        count_samples(model, seen, sample_of, checks, False, lambda k: final_name(as_written(k)))
    )


def _check(work: Work, number: int) -> Check:
    rejected = (each.category for each in work.verdicts.get(number, ()) if not each.is_right)
    return Check(work.session.label_of(number) or "", tuple(rejected))


def _tallies(work: Work, samples: Iterable[str | None]) -> list[Count]:
    """With no saved model there are only the session's guesses, and no intervals."""
    return [
        Count(sample or "", name, round(checked + rest, 1), None, None, checked, "category", [name])
        for sample in samples
        for name, (checked, rest) in work.session.tally(sample).items()
    ]
