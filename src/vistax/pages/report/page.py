"""The report: one web page that needs no network, with its figures and tables inside."""

import base64
import io
import json
import platform
import re
from collections.abc import Mapping
from importlib.metadata import distributions
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from PIL import Image

from vistax.collection.decoding.thumbnails import thumbnail
from vistax.evaluation.scorecard import Row
from vistax.evaluation.summary import AnswerShares, cautious_answers, percent
from vistax.model.calibration import DEFAULT_CONFIDENCE
from vistax.pages.captions import CAPTIONS
from vistax.pages.catalogue import MAIN_FIGURES
from vistax.pages.report.advice import quality
from vistax.pages.report.advice.choices import choices
from vistax.pages.report.advice.fixes import fixes
from vistax.pages.report.advice.left_out import left_out
from vistax.pages.report.advice.run import Run
from vistax.pages.report.advice.weak_categories import confused_pairs, weak_categories
from vistax.plots.text import shortened, visible
from vistax.studies.experiments.findings import cascade_findings, experiment_findings

# In bytes, so that the page stays small enough to mail. Larger files are named and not carried.
MAX_TABLE, MAX_TREE_PAGE = 2_000_000, 6_000_000
MAX_PNG = 500_000  # a larger one is probably a sheet of photographs, and is tried as a JPEG
MAX_SETTING = 2000  # characters of one setting's value
SHARPNESS = 1.6  # pixels of a figure to one of the page
THUMBNAIL_SIDE = 320  # pixels, which is the size when it is enlarged
SHOWN_CONFIDENCES = (0.8, 0.9, DEFAULT_CONFIDENCE, 0.99)
LIBRARIES = (
    *("vistax", "snakemake", "numpy", "scipy", "numba", "scikit-learn", "opencv-python-headless"),
    *("pillow", "pandas", "matplotlib", "onnxruntime", "torch", "transformers"),
)


class Report(NamedTuple):
    title: str
    run: Run
    figures: Mapping[str, str]  # PNG files, by their names in the catalogue
    tree_page: str  # under results/
    tree_method: str
    is_models_tree: bool
    settings: Mapping[str, Any]
    defaults: Mapping[str, Any]


def write_report(report: Report, path: str | Path) -> None:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, finalize=_shown
    )
    environment.filters |= {
        "address": _address,
        "thumbnail": lambda path: _data_address("image/jpeg", thumbnail(path, THUMBNAIL_SIDE)),
        "width": _width,
        "json": lambda value: shortened(json.dumps(value, ensure_ascii=False), MAX_SETTING),
        "breakable": _breakable,
        "percent": percent,
        "number": "{:,}".format,
    }
    run, tree = report.run, Path(report.tree_page)
    carries_tree = tree.stat().st_size <= MAX_TREE_PAGE
    page = environment.from_string(_asset("page.html")).render(
        report._asdict(),
        style=Markup(_asset("page.css")),
        script=Markup(_asset("page.js")),
        overview=quality.overview(run),
        method=quality.method(run),
        answers=[
            _answers(r) for r in run.reliability if float(r["confidence"]) in SHOWN_CONFIDENCES
        ],
        cautious=cautious_answers(run.reliability),
        choices=list(choices(run)),
        default_confidence=DEFAULT_CONFIDENCE,
        fixes=list(fixes(run)),
        weak=list(weak_categories(run)),
        pairs=list(confused_pairs(run)),
        left_out=list(left_out(run)),
        tree=Markup.escape(tree.read_text(encoding="utf-8")) if carries_tree else None,
        tree_link=report.tree_page.removeprefix("results/"),
        captions=CAPTIONS,
        cascade_figures=[name for name in report.figures if name in MAIN_FIGURES],
        cascade_findings=list(cascade_findings(run.tables)),
        other_figures=[name for name in report.figures if name not in MAIN_FIGURES],
        other_findings=list(experiment_findings(run.tables)),
        downloads={k: v for k, v in run.tables.items() if Path(v).stat().st_size <= MAX_TABLE},
        versions=_versions(),
    )
    Path(path).write_text(page, encoding="utf-8")


def _answers(row: Row) -> dict[str, Any]:
    """A row of reliability.tsv, as the page draws it."""
    return {
        "confidence": float(row["confidence"]),
        "shares": AnswerShares.of(row, "image_"),
        "is_supported": row["supported"] == "1",
    }


def _versions() -> dict[str, str]:
    """Of those that are installed."""
    found = {name: each.version for name in LIBRARIES for each in distributions(name=name)}
    return found | {"Python": platform.python_version()}


def _shown(value: Any) -> Any:
    """A file's name may hold control characters, or bytes that are no text."""
    return visible(value) if type(value) is str else value


def _breakable(text: str) -> Markup:
    """A long name may then be broken after an underscore or a slash, and not within a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[_/])", visible(text)))


def _address(path: str) -> Markup:
    kind, content = "text/tab-separated-values", Path(path).read_bytes()
    if path.endswith(".png"):
        kind, jpeg = "image/png", io.BytesIO()
        if len(content) > MAX_PNG:
            with Image.open(path) as picture:
                picture.convert("RGB").save(jpeg, "JPEG", quality=80)
            if jpeg.tell() < len(content) / 2:
                kind, content = "image/jpeg", jpeg.getvalue()
    return _data_address(kind, content)


def _data_address(kind: str, content: bytes) -> Markup:
    return Markup(f"data:{kind};base64,{base64.b64encode(content).decode()}")


def _width(path: str) -> int:
    with Image.open(path) as picture:
        return round(picture.width / SHARPNESS)


def _asset(name: str) -> str:
    return files("vistax.pages.report").joinpath(name).read_text(encoding="utf-8")
