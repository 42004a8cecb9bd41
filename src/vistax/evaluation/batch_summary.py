"""What a batch's answers come to, and whether the batch is unlike the collection."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from vistax.evaluation.chance import at_least
from vistax.model.calibration import UNFAMILIAR as LEAST_FAMILIAR
from vistax.model.calibration import UNUSUAL
from vistax.search.predictor import CLUTTER, UNFAMILIAR, Answer, Predictor

# A batch is unlike the collection if it has this many times the expected share of odd images, and
# chance would give so many this seldom.
EXCESS, SELDOM = 1.5, 0.005


class BatchSummary:
    """Only tallies are kept, however long the batch is."""

    def __init__(self, model: Predictor) -> None:
        self._model, self._images = model, 0
        self._outcomes = Counter[str | None]()  # by the answers' kinds, and by their reasons
        self._below = dict.fromkeys((LEAST_FAMILIAR, UNUSUAL), 0)  # by limit of familiarity
        self._odd_guesses = Counter[str]()

    def watch(self, answers: Iterable[Answer]) -> Iterator[Answer]:
        for answer in answers:
            self._images += 1
            self._outcomes.update((answer.kind, answer.reason))
            if answer.familiarity is not None and not answer.is_clutter:
                for limit in self._below:
                    self._below[limit] += answer.familiarity < limit
                if answer.familiarity < UNUSUAL or answer.kind == "unknown":
                    self._odd_guesses[answer.categories[0]] += 1
            yield answer

    def line(self) -> str:
        images, found = f"{self._images:,} image{'s' * (self._images != 1)}", self._outcomes
        if self._model.calibration is None:
            return f"classified {images}."
        causes = {UNFAMILIAR: "like nothing in the collection", CLUTTER: "clutter"}
        details = ", ".join(f"{found[key]:,} {text}" for key, text in causes.items() if found[key])
        return (
            f"{images}: {found['category']:,} with one category, {found['group']:,} with a group, "
            f"and {found['unknown']:,} unknown{f' ({details})' * bool(details)}."
        )

    def warning(self) -> str | None:
        if self._model.calibration is None:
            return None
        promise, clutter = self._model.calibration.promise, self._outcomes[CLUTTER]
        images, unknown = self._images - clutter, self._outcomes["unknown"] - clutter
        signs = [(unknown, promise.unknown_share(self._model.confidence), "are unknown")]
        signs += [
            (n, limit, f"have a familiarity below {limit:g}") for limit, n in self._below.items()
        ]
        for odd, share, words in signs:
            if share is not None and _is_too_many(odd, images, share, promise.images):
                guess, taken = self._odd_guesses.most_common(1)[0]
                return (
                    f"this batch is unlike the collection: {odd:,} of {images:,} images {words}, "
                    f"where {share:.0%} would be usual. It may hold a new kind, or be pictured in "
                    "another way, so check some answers"
                    + (f", first those taken for {guess!r}." if 3 * taken > odd else ".")
                )
        return None


def _is_too_many(odd: int, images: int, share: float, held_out: int) -> bool:
    """The expected `share` has an error of its own, as it was measured on `held_out` images."""
    share += math.sqrt(share * max(1 - share, 0) / held_out) + 1 / held_out
    return odd > EXCESS * share * images and at_least(odd, images, share) < SELDOM
