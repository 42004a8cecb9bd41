"""A session's queue and its possible new kinds, as the rows of tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from vistax.classify.model import batches
from vistax.evaluation.seen import Seen
from vistax.labelling.screens import Screen
from vistax.labelling.session import Session
from vistax.search.predictor import Predictor

QUEUE_COLUMNS = ("path", "sample", "category", "probability", "familiarity")
KIND_COLUMNS = ("kind", "path", "nearest", "stands_out")


def queue_rows(
    session: Session, model: Predictor, seen: Seen, sample_of: Mapping[str, str]
) -> Iterator[dict[str, Any]]:
    """Every unchecked image, with the saved model's answer. `seen` has the session's images."""
    for images in batches(np.array(session.most_useful(len(session)), int)):
        some = seen.only(images)
        best, figures = some.findings.candidates.best, [(None, None)] * len(images)
        if verdicts := model.judge(some.findings):
            best, chances = (each[:, 0] for each in verdicts.probabilities[:2])
            figures = np.round([chances, verdicts.familiarity.astype(float)], 4).T.tolist()
        for path, category, own in zip(some.paths, best, figures, strict=True):
            cells = path, sample_of[path], model.names[category], *own
            yield dict(zip(QUEUE_COLUMNS, cells, strict=True))


def kind_rows(kinds: Sequence[Screen], paths: Sequence[str]) -> Iterator[dict[str, Any]]:
    for number, kind in enumerate(kinds, 1):
        for image in kind.images:
            cells = number, paths[image], kind.category, int(kind.stands_out)
            yield dict(zip(KIND_COLUMNS, cells, strict=True))
