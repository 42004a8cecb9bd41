"""The review page: one file that needs no network, on which a person decides what to correct."""

import base64
import html
import io
import json
import math
import os
import zlib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, NamedTuple, TypedDict
from urllib.parse import quote

from PIL import Image

from vistax.dataset.corrections import Screened, as_written, path_within
from vistax.dataset.decisions import COLUMNS, DIGEST_PREFIX
from vistax.figures.review_questions import CATEGORY_COLUMNS, Audit, Questions, questions_from
from vistax.figures.text import visible
from vistax.images.decode import UnreadableImage, read_picture
from vistax.images.inventory import Row
from vistax.progress import mapped
from vistax.tables.tsv import FORMULA

# Each uses those before it.
SCRIPTS = ("draft.js", "table.js", "dialogs.js", "questions.js", "cards.js", "js")
QUALITY = 60


class Budget(NamedTuple):
    """Pictures shrink as they grow in number, but never so far that they cannot be judged."""

    pixels: float
    min_side: int
    max_side: int

    def side(self, pictures: int) -> int:
        return min(self.max_side, max(self.min_side, int(math.sqrt(self.pixels / (pictures or 1)))))


SUSPECTS, TYPICAL = Budget(100e6, 256, 512), Budget(20e6, 96, 192)


class NextRun(TypedDict):
    """What the page tells the user to do with the table that it saves."""

    table: str  # where it belongs
    command: str | None  # the whole command, where that is known
    setting: str | None  # what to add to the --config of any other command
    replaces_unread: bool  # whether a table is there already that this page knows nothing of


def write_review(
    path: str | Path,
    audit: Audit,
    screened: Screened,
    root: str | None,
    title: str,
    next_run: NextRun,
    threads: int = 1,
) -> None:
    """Write the page. `root` is where the images' paths start, and None for vectors alone."""
    corrections = screened.corrections
    apart = {
        frozenset(map(corrections.final_name, (each.category, each.to)))
        for each in corrections.decisions
        if each.action == "apart"
    }
    decided = {screened.rows[number]["path"] for number in screened.corrected.decided}
    questions = questions_from(audit, decided, apart)
    content = _questions(questions, screened, root, Path(path).parent, threads) | _table(screened)
    content |= {"title": visible(title), "hasPictures": root is not None, "nextRun": next_run}
    page = Template(_asset("html")).substitute(
        title=html.escape(visible(title)),
        style=_asset("css"),
        script="\n".join(map(_asset, SCRIPTS)),
        # With no "<" left, no name can close the element that holds the data.
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )
    Path(path).write_text(page, encoding="utf-8")


def _table(screened: Screened) -> dict[str, Any]:
    """The decisions in force, and how to write them. review_page.table.js describes this."""
    decisions = screened.corrections.decisions
    problems = {each.line: why for each, why in screened.corrected.unmatched}
    rows = [{key: as_written(cell) for key, cell in each.cells().items()} for each in decisions]
    return {
        "columns": list(dict.fromkeys([*COLUMNS, *(key for row in rows for key in row)])),
        "inForce": rows,
        "problems": [problems.get(each.line) for each in decisions],
        "version": zlib.crc32(ascii(rows).encode()),
        "filed": sorted(map(as_written, screened.categories())),
        "formula": FORMULA.pattern.replace(r"\Z", "$").replace(r"\s", r"[ \t-\r]"),
    }


def _questions(
    questions: Questions, screened: Screened, root: str | None, folder: Path, threads: int
) -> dict[str, Any]:
    """The questions, and what they show. review_page.questions.js describes this."""
    suspects = dict.fromkeys(
        row[key]
        for rows in questions.asked.values()
        for row in rows
        for key in ("path", "twin")
        if key in row
    )
    typical = [path for paths in questions.typical.values() for path in paths]
    pictures = {}
    if root is not None:
        pictures = _pictures(typical, TYPICAL.side(len(typical)), threads)
        pictures |= _pictures(suspects, SUSPECTS.side(len(suspects)), threads)
    image_number = {path: number for number, path in enumerate([*suspects, *typical])}
    category_number = {name: number for number, name in enumerate(questions.sizes)}
    listed = {row["path"]: k for k, row in enumerate(screened.rows) if not row["reason"]}

    def image(path: str) -> dict[str, str | None]:
        digest, row = screened.digests[listed[path]], screened.rows[listed[path]]
        return {
            "path": as_written(path_within(path, root)),
            "category": as_written(row["category"]),
            "digest": digest and DIGEST_PREFIX + digest,
            "picture": pictures.get(path),
            "link": None if root is None else quote(os.fsencode(os.path.relpath(path, folder))),
        }

    def question(row: Row) -> dict[str, Any]:
        return {
            **row,
            **{key: image_number[row[key]] for key in ("path", "twin") if key in row},
            **{key: category_number.get(row[key]) for key in CATEGORY_COLUMNS if key in row},
        }

    first_names = _first_names(screened)
    categories = [
        {
            "name": as_written(first_names.get(name, name)),
            "size": size,
            "typical": [image_number[path] for path in questions.typical.get(name, ())],
        }
        for name, size in questions.sizes.items()
    ]
    return {
        "images": list(map(image, image_number)),
        "categories": categories,
        "asked": {kind: list(map(question, rows)) for kind, rows in questions.asked.items()},
        "waiting": questions.waiting,
    }


def _first_names(screened: Screened) -> Mapping[str, str]:
    """What each renamed category was first called, so that the page can withdraw a renaming."""
    decisions = screened.corrections.decisions
    renamed = {each.to: each.category for each in decisions if each.action == "rename"}
    first_names, filed = {}, screened.categories()
    for name in renamed:
        earlier = name
        while earlier not in filed and renamed.get(earlier, earlier) != earlier:
            earlier = renamed[earlier]
        first_names[name] = earlier
    return first_names


def _pictures(paths: Iterable[str], side: int, threads: int) -> dict[str, str | None]:
    """Each picture as WebP in base 64, at most `side` pixels either way."""

    def encoded(path: str) -> str | None:
        try:
            picture = Image.fromarray(read_picture(path, side, colour=True, quick=True))
        except UnreadableImage:  # it was removed during the run
            return None
        picture.save(webp := io.BytesIO(), "WEBP", quality=QUALITY, method=2)
        return base64.b64encode(webp.getvalue()).decode()

    paths = list(paths)
    return dict(zip(paths, mapped(encoded, paths, threads, "pictures"), strict=True))


def _asset(extension: str) -> str:
    return files("vistax.figures").joinpath(f"review_page.{extension}").read_text(encoding="utf-8")
