"""The ways to classify that were validated, and the choice among them."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vistax.classify.held_out import CrossValidation
from vistax.indexes.index import Index, index_arrays, index_from

KEEPS = (0.998, 0.995, 0.99, 0.98, 0.97, 0.95, 0.9)  # that a model can follow closely


class Option(NamedTuple):
    """One way to classify, and how it did in validation."""

    strategy: str
    setting: str
    index_number: int  # -1 for flat
    limit: float  # a shortlist's lowest probability, or the cells that an inverted file visits
    share: float  # of flat accuracy
    error: float  # the margin for chance in the share
    classifiers: float  # for each image
    speed: float  # estimated, as a multiple of flat's
    # In a model of several stages: the probability at which each early one answers, and the share
    # of the images that each stage sees, the last one too.
    thresholds: tuple[float, ...] = ()
    arrivals: tuple[float, ...] = ()

    def __str__(self) -> str:
        if self.strategy == "flat":
            return "the whole model for every image, with no shortcuts"
        how = f"the search `{self.strategy}`, with {self.classifiers:,.0f} classifiers an image"
        if self.arrivals:
            how = f"quick looks first, and the full one for {self.arrivals[-1]:.0%} of the images"
        return f"{how}, which should keep {100 * self.stated_share:g}% of the accuracy"

    @property
    def sure_share(self) -> float:
        """The best of many options is partly luck, so an option gets no benefit of the doubt."""
        return 1.0 if self.strategy == "flat" else min(self.share - self.error, 0.999999)

    @property
    def stated_share(self) -> float:
        """`sure_share` as it is shown to a user: rounded down, to three decimals."""
        return math.floor(1000 * self.sure_share) / 1000


class SearchOptions(NamedTuple):
    options: list[Option]  # flat first
    indexes: dict[int, Index]
    held_out: dict[
        Option, CrossValidation
    ]  # what the searches that a model may use found in validation

    @classmethod
    def flat_alone(cls, categories: int) -> "SearchOptions":
        return cls([Option("flat", "", -1, 0.0, 1.0, 0.0, float(categories), 1.0)], {}, {})

    def choose(self, keep: float) -> Option:
        """The fastest option that keeps this share of flat accuracy."""
        return max((o for o in self.options if o.sure_share >= keep), key=lambda o: o.speed)

    def for_keeps(self, keep: float) -> list[Option]:
        """Flat, and the choices for this `keep` and for a few others: all that a model needs."""
        return list(dict.fromkeys(map(self.choose, sorted({1, keep, *KEEPS}, reverse=True))))

    def keep_for(self, option: Option, own: float) -> float:
        """A value of `keep` that chooses the option: 1, the model's `own`, or a round one."""
        choosing = (keep for keep in (1, own, *KEEPS) if self.choose(keep) == option)
        return next(choosing, option.stated_share)

    def held_out_by(self, option: Option, by_flat: CrossValidation) -> CrossValidation:
        """An index is validated on random folds alone, so flat stands in for it on the others."""
        found = self.held_out.get(option, by_flat)
        if option.index_number < 0:
            return found
        return by_flat._replace(random=found.random.with_small_categories_of(by_flat.random))

    def only(self, options: Sequence[Option]) -> "SearchOptions":
        """As a model stores them."""
        used = {option.index_number for option in options}
        return SearchOptions(list(options), {n: self.indexes[n] for n in sorted(used - {-1})}, {})

    def arrays(self) -> Iterator[tuple[str, np.ndarray]]:
        yield "options", np.array(json.dumps([option._asdict() for option in self.options]))
        for number, index in self.indexes.items():
            yield from index_arrays(index, f"index{number}_")
        for option, found in self.held_out.items():
            yield from found.arrays(f"held_out{self.options.index(option)}_")

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "SearchOptions":
        options = options_in(arrays["options"])
        numbers = sorted({option.index_number for option in options} - {-1})
        held_out = {
            option: CrossValidation.from_arrays(arrays, f"held_out{k}_")
            for k, option in enumerate(options)
            if f"held_out{k}_rows" in arrays
        }
        return cls(options, {n: index_from(arrays, f"index{n}_") for n in numbers}, held_out)


def options_in(text: np.ndarray) -> list[Option]:
    """From the JSON of the array `options`."""
    return [
        Option(**fields | {key: tuple(fields.get(key, ())) for key in ("thresholds", "arrivals")})
        for fields in json.loads(str(text))
    ]


def share_and_error(gain: float, squares: float, right: float) -> tuple[float, float]:
    """An option's share of flat accuracy, from the sum of its gains over flat on held-out images,
    that of their squares, and the number that flat gets right."""
    # The error counts one changed answer more than was seen. Otherwise a small sample in which no
    # answer changed would give an error of 0.
    return 1 + gain / right, float(np.sqrt(squares + 1)) / right


def pareto_front(options: Sequence[Option], by_speed: bool = True) -> list[Option]:
    """Those that no other option beats in both accuracy and speed (or classifiers)."""
    found: list[Option] = []
    for option in sorted(options, key=lambda o: -o.speed if by_speed else o.classifiers):
        if not found or option.sure_share > found[-1].sure_share:
            found.append(option)
    return found[::-1]
