"""Classify images with a saved model, and print a table with a row for each.

category is the best guess, and probability the chance that it is right. answer is that category
where it is sure enough, or else a group of categories, or unknown.
"""

import argparse
import logging
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from vistax.cli.options import add_answer_arguments, add_speed_arguments, require_positive
from vistax.cli.output import print_rows
from vistax.errors import UserError

if TYPE_CHECKING:
    from vistax.search.predictor import Answer, Predictor

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="results/model.vistax")
    add("paths", nargs="+", metavar="PATH", help="images, folders or tables; or files of vectors")
    add("-k", "--top", "--top-k", type=int, default=1, metavar="K", help="the K best categories")
    add("--taxonomy", action="store_true", help="add each category's path down the taxonomy")
    add("--json", action="store_true", help="print a JSON list instead of TSV")
    add_answer_arguments(parser)
    add_speed_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from vistax.evaluation.batch_summary import BatchSummary
    from vistax.model.calibration import DEFAULT_CONFIDENCE
    from vistax.search.answer_rows import answer_rows
    from vistax.search.predictor import Predictor

    require_positive(args, "top", "threads")
    confidence = DEFAULT_CONFIDENCE if args.confidence is None else args.confidence
    predictor = Predictor.load(args.model, args.keep, confidence, args.mix)
    way_out = "" if predictor.option.strategy == "flat" else " (--keep 1 keeps it all)"
    log.info("using %s%s", predictor.option, way_out)
    if predictor.option.strategy == "flat" and (args.keep or 1) < 1:
        log.info("no search that keeps %g of its accuracy is expected to be faster.", args.keep)
    if predictor.calibration is None:
        log.info("this model has no probabilities: train it again, with several images a category.")
    elif not predictor.calibration.promise.supports(confidence):
        log.warning(
            "too few training images could be held out (%d) to promise a confidence of %g.",
            predictor.calibration.promise.images,
            confidence,
        )
    summary = BatchSummary(predictor)
    answers = summary.watch(_answers(predictor, args))
    rows = answer_rows(predictor, answers, args.json, args.top > 1, args.taxonomy)
    if (first := next(rows, None)) is None:
        raise UserError("Found no image that can be read: check the paths.")
    print_rows(chain([first], rows), args.json)
    log.info("%s", summary.line())
    if warning := summary.warning():
        log.warning("%s", warning)
    return 0


def _answers(predictor: "Predictor", args: argparse.Namespace) -> Iterator["Answer"]:
    from vistax.cli.pictures import pictures_in, readable
    from vistax.cli.workers import predict
    from vistax.machine import cores
    from vistax.progress import tracked

    if not predictor.saved.takes_pictures:
        return chain.from_iterable(predictor.predict_vectors(p, args.top) for p in args.paths)
    paths = pictures_in(args.paths)
    answers = predict(predictor, paths, args.top, args.threads or cores())
    return readable(tracked(answers, len(paths), "images"))
