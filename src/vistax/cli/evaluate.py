"""Score a saved model on labelled images.

  vistax evaluate results/model.vistax new_photos
  vistax evaluate results/model.vistax labels.csv --config label_column=species
  vistax evaluate results/model.vistax new_photos --against earlier.vistax

Images that the model was trained on are set aside, and categories that it lacks are counted apart.
"""

import argparse
import json
from typing import Any

from vistax.cli.options import add_answer_arguments, add_speed_arguments, require_positive
from vistax.cli.output import print_text
from vistax.errors import UserError, did_you_mean

SETTINGS = (
    *("labels", "label_column", "label_bins", "group_column"),
    *("category_level", "exclude", "clutter", "corrections"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL IMAGES [OPTION ...] [--config KEY=VALUE ...]"
    add = parser.add_argument
    add("model", metavar="MODEL", help="results/model.vistax")
    add("images", metavar="IMAGES", help="a folder, a table of labels, or a file of vectors")
    add("--against", metavar="MODEL", help="say what MODEL fixes and breaks, beside this other one")
    add("--json", action="store_true", help="print one JSON object")
    reading = f"how IMAGES is read, as in `vistax train`: {', '.join(SETTINGS)}"
    add("--config", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help=reading)
    add_answer_arguments(parser)
    add_speed_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from vistax.evaluation.testing import evaluate
    from vistax.evaluation.testing_text import as_text

    require_positive(args, "threads")
    options = {name: getattr(args, name) for name in ("confidence", "mix", "keep", "threads")}
    given = {name: value for name, value in options.items() if value is not None}
    settings = _settings(args.config, args.images) if args.config else {}
    found = evaluate(args.model, args.images, args.against, **given, **settings)
    print_text(json.dumps(found, indent=1) + "\n" if args.json else as_text(found))
    return 0


def _settings(entries: list[str], images: str) -> dict[str, Any]:
    from vistax.features.new_images import holds_vectors
    from vistax.settings.check import check_settings

    typed: dict[str, Any] = {}
    for entry in entries:
        key, is_pair, value = entry.partition("=")
        if not is_pair:
            raise UserError(f"--config takes KEY=VALUE, not {entry!r}. Put IMAGES before it.")
        if key not in SETTINGS:
            advice = did_you_mean(key, SETTINGS) or f" It takes {', '.join(SETTINGS)}."
            raise UserError(f"--config: vistax evaluate has no setting {key!r}.{advice}")
        is_list = key in ("exclude", "label_bins") and value.startswith("[") and value.endswith("]")
        typed[key] = (
            [each.strip(" '\"") for each in value[1:-1].split(",") if each] if is_list else value
        )
    vectors = {"vectors": images, "features": "precomputed"}
    checked = check_settings(typed | (vectors if holds_vectors(images) else {"images": images}))
    return {key: getattr(checked, key) for key in typed}
