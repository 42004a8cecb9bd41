"""The result of a chain, its file, and the choice of the best among several chains."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vistax.arrays import read_archive, write_archive
from vistax.studies.unsupervised.fitted import Fitted

Table = list[dict[str, Any]]


class Outcome(NamedTuple):
    fitted: Fitted
    trace: Table  # by iteration: the number of leaves, and the four likelihoods
    bits: dict[str, float]  # the description length of the last state

    @property
    def levels(self) -> int:
        return self.fitted.branches.shape[1] + 1


def write_outcome(path: str | Path, outcome: Outcome, name: Mapping[str, Any]) -> None:
    """`name` identifies the chain, and becomes the first columns of each row of its trace."""
    notes = json.dumps([[{**name, **row} for row in outcome.trace], outcome.bits])
    arrays = outcome.fitted._asdict() | {"notes": np.frombuffer(notes.encode(), np.uint8)}
    write_archive(path, arrays.items())


def read_outcome(path: str | Path) -> Outcome:
    arrays = read_archive(path)
    trace, bits = json.loads(arrays.pop("notes").tobytes())
    return Outcome(Fitted(**arrays), trace, bits)


def best(outcomes: Iterable[Outcome]) -> Outcome:
    """The chain with the shortest description, which is the most probable state.

    The held-out likelihood would not do: a needless node costs it nothing.
    """
    return min(outcomes, key=lambda outcome: outcome.bits["total"])


def likelihood_table(outcomes: list[Outcome]) -> Table:
    chosen = best(outcomes)
    return [row | {"chosen": int(each is chosen)} for each in outcomes for row in each.trace]


def length_table(outcomes: list[Outcome]) -> Table:
    """The bits of the best chain at each number of levels."""
    depths = sorted({outcome.levels for outcome in outcomes})
    chosen = (best(each for each in outcomes if each.levels == levels) for levels in depths)
    return [
        {"levels": each.levels, "leaves": len(each.fitted.branches)}
        | {part: round(bits, 1) for part, bits in each.bits.items()}
        for each in chosen
    ]
