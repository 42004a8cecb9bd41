"""How many images of each category a sample has, with an interval for each number."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vistax.collection.correcting.confirmations import Confirmations
from vistax.evaluation.seen import Seen
from vistax.search.predictor import CLUTTER, UNFAMILIAR, Predictor
from vistax.search.stages import Findings

COLUMNS = ("sample", "category", "count", "low", "high")
TABLE_COLUMNS = (*COLUMNS, "model")  # the last is the model's id
NORMAL_QUANTILE = 1.645  # for intervals of 90%


class Check(NamedTuple):
    """What a person has said of an image."""

    label: str = ""  # empty if nobody has looked, or nobody could tell
    rejected: tuple[str, ...] = ()  # the categories that it is not of


class Count(NamedTuple):
    sample: str
    category: str
    count: float  # type: ignore[assignment]  # named as the column, and so hides tuple.count
    low: int | None  # both are None for a model without probabilities
    high: int | None  # None too where the model lacks the category and some images are unchecked
    checked: int  # the images among them that a person has labelled
    kind: str  # "category", "group", "unfamiliar" or "clutter"
    members: list[str]  # its categories


def checks_of(seen: Seen, confirmations: Confirmations, source: str) -> list[Check]:
    """For each image of this folder, table or file of vectors; none if the table is empty."""

    def check(path: str, digest: str) -> Check:
        rows = confirmations.of(path, source, digest)
        label = rows[-1].to if rows and rows[-1].action == "label" else ""
        return Check(label, tuple(row.to for row in rows if row.action == "reject"))

    return list(map(check, seen.paths, seen.digests)) if confirmations else []


def count_samples(
    model: Predictor,
    seen: Seen,
    sample_of: dict[str, str],
    checks: Sequence[Check] = (),
    groups: bool = False,
    final_name: Callable[[str], str] = str,
    more_names: Iterable[str] = (),
) -> Iterator[Count]:
    """`sample_of` gives each path's sample. All samples get the same rows, in the same order."""
    rows: dict[str, list[int]] = {sample: [] for sample in sample_of.values()}
    for row, path in enumerate(seen.paths):
        rows[sample_of[path]].append(row)
    labels = {*more_names, *(check.label for check in checks)}
    for sample, own in rows.items():
        found, said = seen.findings.only(np.array(own, int)), [checks[k] for k in own if checks]
        yield from count_findings(model, sample, found, said, groups, final_name, labels)


def count_findings(
    model: Predictor,
    sample: str,
    found: Findings,
    checks: Sequence[Check] = (),
    groups: bool = False,
    final_name: Callable[[str], str] = str,
    more_names: Iterable[str] = (),
) -> list[Count]:
    """The rows of one sample, which add up to its number of images, but for those of `groups`.

    There are `checks` for every image, or none. A labelled image counts as it was labelled, even if
    the model lacks that category. `final_name` gives a category's name after any merges and
    renamings since the training. `more_names` get a row even where no image has them.
    """
    names, numbers = list(map(final_name, model.names)), defaultdict(list)
    for number, name in enumerate(names):
        numbers[name].append(number)
    checks = checks or [Check()] * len(found.interest)
    checked = Counter(check.label for check in checks if check.label)
    is_open = np.array([not check.label for check in checks], bool)
    is_clutter = is_open & (found.interest < 0)
    rows = np.flatnonzero(is_open & ~is_clutter)
    rejected = [
        (place, number)
        for place, row in enumerate(rows.tolist())
        for name in checks[row].rejected
        for number in numbers.get(name, ())
    ]
    known = np.array([checked[name] / len(numbers[name]) for name in names])
    unchecked = found.only(rows)
    make_up = model.make_up(unchecked, known, rejected) if model.calibration else None
    if make_up:
        *means, strangers = _in_tenths(np.append(make_up.mix.counts, make_up.unfamiliar[0]))
    else:
        *means, strangers = np.bincount(
            unchecked.candidates.best, minlength=len(names) + 1
        ).tolist()

    def row(name: str, kind: str, members: list[str], mean: float, variance: float | None) -> Count:
        sure = sum(checked[member] for member in members)
        low, high = _interval(round(mean, 1), variance, len(rows), sure)
        return Count(sample, name, round(float(sure + mean), 1), low, high, sure, kind, members)

    def of_categories(name: str, kind: str, members: list[str]) -> Count:
        own = [number for member in members for number in numbers.get(member, ())]
        variance = make_up.variance(np.array(own, int)) if make_up else None
        counted = row(name, kind, members, sum(means[number] for number in own), variance)
        if not own and is_open.any():  # the model cannot say how many more are among the unchecked
            return counted._replace(low=counted.checked, high=None)
        return counted

    every = [*numbers, *sorted({*checked, *more_names} - {*numbers, ""})]
    counts = [of_categories(name, "category", [name]) for name in every]
    variance = make_up.unfamiliar[1] if make_up else None
    counts.append(row(_apart_from(every, UNFAMILIAR), UNFAMILIAR, [], strangers, variance))
    if model.saved.gate:  # the detector has no probabilities, so this is a tally
        tally = float(is_clutter.sum())
        counts.append(Count(sample, _apart_from(every, CLUTTER), tally, None, None, 0, CLUTTER, []))
    tree = model.saved.taxonomy
    for node in range(tree.root - 1, len(names) - 1, -1) if groups else ():
        members = list(dict.fromkeys(names[k] for k in tree.leaves(node).tolist()))
        counts.append(of_categories(tree.labels[node] if tree.labels else "", "group", members))
    return counts


def _interval(
    mean: float, variance: float | None, images: int, sure: int
) -> tuple[int | None, int | None]:
    """For a count among these estimated images, plus the `sure` ones.

    Its error is skewed near 0 and near `images`, and about normal after Anscombe's arcsine.
    """
    if variance is None:
        return None, None
    padded = images + 3 / 4
    share = (mean + 3 / 8) / padded
    angle = math.asin(math.sqrt(share))
    reach = NORMAL_QUANTILE * math.sqrt(variance / (4 * share * (1 - share))) / padded
    low, high = (
        round(math.sin(end) ** 2 * padded - 3 / 8)
        for end in (max(angle - reach, 0), min(angle + reach, math.pi / 2))
    )
    return sure + min(low, math.floor(mean)), sure + max(high, math.ceil(mean))


def _in_tenths(means: np.ndarray) -> list[float]:
    """Rounded so that their sum stays: those with the largest remainders go up."""
    tenths, remainders = np.divmod(10 * means, 1)
    tenths[np.argsort(-remainders, kind="stable")[: round(remainders.sum())]] += 1
    return (tenths / 10).tolist()


def _apart_from(categories: Sequence[str], name: str) -> str:
    """The user may have a category of that name."""
    return _apart_from(categories, f"({name})") if name in categories else name
