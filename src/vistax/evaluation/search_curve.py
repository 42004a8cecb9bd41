"""Each option's accuracy and cost on test images."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from vistax.arrays import Rows
from vistax.classify.flat import Flat
from vistax.classify.metrics import accuracy
from vistax.classify.scoring.timing import speeds
from vistax.indexes.cost import Tally
from vistax.indexes.guided import Search
from vistax.indexes.options import Option, SearchOptions

COLUMNS = (
    *("strategy", "setting", "ntrain", "split", "accuracy", "classifiers_per_image"),
    *("images_per_second", "categories", "flat_accuracy", "flat_images_per_second"),
    *("validation_share", "validation_error", "validation_classifiers", "estimated_speed"),
    "chosen",
)


def search_curve(
    flat: Flat, searches: SearchOptions, keep: float, vectors: Rows, truth: np.ndarray
) -> Iterator[dict[str, Any]]:
    """One index is in memory at a time, so flat is timed again beside each."""
    categories, chosen = len(flat.model.bias), searches.choose(keep)
    flat_accuracy = round(accuracy(truth, flat.classify(vectors).best), 6)

    def row(option: Option, right: float, count: float, speed: float, flat_speed: float) -> dict:
        return {
            "strategy": option.strategy,
            "setting": option.setting,
            "accuracy": round(right, 6),
            "classifiers_per_image": round(count, 4),
            "images_per_second": speed,
            "categories": categories,
            "flat_accuracy": flat_accuracy,
            "flat_images_per_second": flat_speed,
            "validation_share": option.share,
            "validation_error": option.error,
            "validation_classifiers": option.classifiers,
            "estimated_speed": option.speed,
            "chosen": int(option == chosen),
        }

    yield row(searches.options[0], flat_accuracy, categories, *speeds([flat.classify], vectors) * 2)
    for number, index in searches.indexes.items():
        options = [option for option in searches.options if option.index_number == number]
        classify = Search(flat, index).classify
        contenders = [partial(classify, limit=option.limit) for option in options]
        flat_speed, *others = speeds([flat.classify, *contenders], vectors)
        for option, speed in zip(options, others, strict=True):
            tally = Tally(flat.engine, categories)
            right = accuracy(truth, classify(vectors, option.limit, tally).best)
            yield row(option, right, tally.classifiers, speed, flat_speed)
        del classify, contenders


def cascade_rows(leakage_curve: Sequence[Mapping[str, str]]) -> Iterator[dict[str, Any]]:
    """The deepest cascade's rows of a leakage curve, as rows of this one."""
    deepest = max(int(row["depth"]) for row in leakage_curve)
    for row in leakage_curve:
        if int(row["depth"]) == deepest and float(row["leakage"]) > 0:
            setting = f"{row['method']} depth={deepest} leakage={row['leakage']}"
            own = {"strategy": "cascade", "setting": setting, "chosen": 0}
            yield {column: row.get(column) for column in COLUMNS} | own
