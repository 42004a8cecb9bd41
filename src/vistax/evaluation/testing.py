"""Score a saved model on labelled images that it has not learned from."""

import os
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from vistax.collection.entry import Level
from vistax.collection.layouts.label_column import LabelColumn
from vistax.collection.survey import Selection
from vistax.errors import UserError
from vistax.evaluation import scores
from vistax.evaluation.labelled import Image, answers_for, labelled_images, require_suited_to
from vistax.evaluation.scores import Answered, Figures
from vistax.machine import cores
from vistax.model.calibration import DEFAULT_CONFIDENCE
from vistax.model.file import model_id, short_digests
from vistax.model.mix import MIXES
from vistax.search.predictor import Predictor
from vistax.tables.spelling import listed, matched

LEFT_OUT = ("training_part", "copies", "unreadable", "unlabelled", "excluded")


def evaluate(
    model: str | Path,
    images: str | Path,
    against: str | Path | None = None,
    *,
    confidence: float = DEFAULT_CONFIDENCE,
    mix: str = MIXES[0],
    keep: float | None = None,
    threads: int | None = None,
    labels: str | Path | None = None,
    label_column: str | None = None,
    label_bins: Iterable[float] = (),
    group_column: str | None = None,
    category_level: Level = "top",
    exclude: Iterable[str] = (),
    clutter: str | None = None,
    corrections: str | Path | None = None,
) -> Figures:
    """The object that `vistax evaluate --json` prints. `against` is a model to compare with.

    The arguments from `labels` on are the settings by which `vistax train` reads a collection.
    """
    source, threads = os.fspath(images), threads or cores()
    models = [Predictor.load(each, keep, confidence, mix) for each in (model, against) if each]
    column = LabelColumn(label_column, tuple(label_bins), group_column)
    selection = Selection(tuple(exclude), clutter, column, category_level)
    files = (os.fspath(file) if file else None for file in (labels, corrections))
    every, left_out = labelled_images(source, selection, next(files), next(files), threads)
    for each in models:
        require_suited_to(each, every, source)
    if not every:
        raise UserError(f"{source!r} has no labelled images: check the path, and the settings.")
    _require_shared_categories(models[0], every, source)
    new = _unseen_by(models[0], every)
    if not new:
        raise UserError(
            f"The model was trained on all {len(every):,} images of {source!r}: give others. Its "
            "accuracy on these, while they were held out, is in results/model_accuracy.tsv."
        )
    knows_its_own = models[0].saved.trained_on is not None
    left_out["training_part"] = 0 if knows_its_own else len(every) - len(new)

    with TemporaryDirectory(prefix="vistax") as folder:  # two models may share a network's outputs
        kept_in = folder if against else None
        answered = _answered(models[0], new, threads, kept_in)
        names = set(models[0].names)
        known = {image: each for image, each in answered.items() if each.category in names}
        if not known:
            raise UserError(
                f"{source!r} has no image that is new to the model, can be read, and is of one of "
                "its categories: give others."
            )
        compared = None
        if against:
            compared = {"model": model_id(against)} | _compared(known, models[1], threads, kept_in)
    left_out["unreadable"] = len(new) - len(answered)
    lacking = [each for each in answered.values() if each.category not in names]
    tested = list(known.values())
    return {
        "model": model_id(model),
        "images": len(tested),
        "mix": mix,
        **scores.overall(tested, confidence),
        "trained_on": len(every) - len(new) if knows_its_own else None,
        "left_out": {reason: left_out[reason] for reason in LEFT_OUT},
        "model_categories": len(names),
        "categories": scores.by_category(tested),
        "confusions": scores.confusions(tested),
        "lacking_images": len(lacking),
        "lacking_categories": scores.of_lacking(lacking),
        "against": compared,
    }


def _unseen_by(model: Predictor, images: Sequence[Image]) -> list[Image]:
    """A model that does not know its training images gets the test part, if there is one."""
    if (trained_on := model.saved.trained_on) is None:
        return [image for image in images if image.entry.role == "test"] or list(images)
    is_seen = np.isin(short_digests(image.digest or "0" for image in images), trained_on)
    return list(compress(images, ~is_seen))


def _spelling(model: Predictor, images: Iterable[Image]) -> dict[str, str]:
    """The model's name for each of the images' categories that it has."""
    found = matched(model.names, (image.entry.category for image in images))
    return {written: name for name, written in found.items()}


def _require_shared_categories(model: Predictor, images: Sequence[Image], source: str) -> None:
    if not _spelling(model, images):
        own = sorted({image.entry.category for image in images})
        raise UserError(
            f"The model has none of the categories of {source!r}: it has {listed(model.names, 3)}, "
            f"and not {listed(own, 3)}. Name them alike, or give the settings of the training in "
            "--config."
        )


def _answered(
    model: Predictor, images: Sequence[Image], threads: int, kept_in: str | None
) -> dict[Image, Answered]:
    """For those that can be read."""
    names, units, found = _spelling(model, images), dict[object, int](), {}
    for image, answer in zip(images, answers_for(model, images, threads, kept_in), strict=True):
        if answer:
            unit = units.setdefault(image.entry.group or image, len(units))
            found[image] = Answered(
                names.get(image.entry.category, image.entry.category), unit, answer
            )
    return found


def _compared(
    known: dict[Image, Answered], other: Predictor, threads: int, kept_in: str | None
) -> Figures:
    """On the images that neither model has learned from, of the categories that both know."""
    names = _spelling(other, known)
    shared = [image for image in known if image.entry.category in names]
    new = _unseen_by(other, shared)
    answered = _answered(other, new, threads, kept_in) if new else {}
    if not answered:
        cause = "was trained on all of these images" if shared else "has none of these categories"
        raise UserError(f"The model of --against {cause}: give other images, or drop --against.")
    trained_on = None if other.saved.trained_on is None else len(shared) - len(new)
    pairs = [(known[image], each) for image, each in answered.items()]
    return scores.comparison(pairs) | {"trained_on": trained_on}
