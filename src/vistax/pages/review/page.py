"""The review page: one file that needs no network, on which a person decides what to correct."""

import base64
import html
import io
import json
import math
import os
import re
import zlib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any, NamedTuple, TypedDict
from urllib.parse import quote

from PIL import Image

from vistax.collection.correcting.corrections import Screened, as_written
from vistax.collection.correcting.decisions import TableHistory
from vistax.collection.decoding.decode import UnreadableImage, read_picture
from vistax.collection.inventory import Row
from vistax.pages.review.questions import CATEGORY_COLUMNS, Audit, questions_from, typical_paths
from vistax.pages.review.table import ImageNames, collection_sample, table_content
from vistax.plots.text import visible
from vistax.progress import mapped

# Each script uses only those before it. Those that save come between the first and the last.
FIRST_SCRIPTS = (
    *("elements.js", "input.js", "chooser.js", "picture.js"),  # these know nothing of a review
    *("content.js", "table.js"),
)
SAVING_FROM_A_FILE = ("draft.js", "storage.js", "migration.js", "download.js", "store.js")
LAST_SCRIPTS = ("undo.js", "decisions.js", "questions.js", "cards.js", "list.js", "page.js")
STYLES = ("base.css", "page.css", "chooser.css", "picture.css")
CONTENT = re.compile(r'<script id="content" type="application/json">([^<]*)</script>')
MAX_DECIDED_PICTURES = 3000  # for the list of decisions, the latest first
QUALITY = 60


class Budget(NamedTuple):
    """Pictures shrink as they grow in number, but never so far that they cannot be judged."""

    pixels: float
    min_side: int
    max_side: int

    def side(self, pictures: int) -> int:
        return min(self.max_side, max(self.min_side, int(math.sqrt(self.pixels / (pictures or 1)))))


SUSPECTS, DECIDED, TYPICAL = Budget(100e6, 256, 512), Budget(30e6, 128, 384), Budget(20e6, 96, 192)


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
    history: TableHistory | None = None,
) -> None:
    """Write the page. `root` is where the images' paths start, and None for vectors alone."""
    names, history = ImageNames(screened, root), history or TableHistory()
    content = _questions(audit, screened, names, history, root, Path(path).parent, threads) | {
        "table": table_content(screened, names, history),
        "collection": collection_sample(screened, names),
        "filed": sorted(map(as_written, screened.categories())),
        "hasPictures": root is not None,
        "nextRun": next_run,
        "title": title,
    }
    page = review_html(content, title, map(asset, SAVING_FROM_A_FILE))
    Path(path).write_text(page, encoding="utf-8")


def review_html(
    content: dict[str, Any],
    title: str,
    saving: Iterable[str],
    present: dict[str, Any] | None = None,
) -> str:
    """`saving` has the scripts that make the store. A server gives it the `present` table."""
    of_the_run = _as_data(content)
    return filled(
        asset("page.html"),
        title,
        styles=map(asset, STYLES),
        scripts=[*map(asset, FIRST_SCRIPTS), *saving, *map(asset, LAST_SCRIPTS)],
        content=of_the_run if present is None else _as_data(content | {"present": present}),
        build=str(zlib.crc32(of_the_run.encode())),
        server="'none'" if present is None else "'self'",
    )


def read_review(path: Path) -> dict[str, Any]:
    """The content of a page that `write_review` wrote. Nothing, if it is not all there yet."""
    found = CONTENT.search(path.read_text(encoding="utf-8", errors="replace"))
    return json.loads(found[1]) if found else {}


def filled(
    template: str, title: str, styles: Iterable[str], scripts: Iterable[str], **others: str
) -> str:
    return Template(template).substitute(
        others,
        title=html.escape(visible(title)),
        style="\n".join(styles),
        script="\n".join(scripts),
    )


def _as_data(content: dict[str, Any]) -> str:
    # With no "<" left, no name can close the element that holds the data.
    return json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")


def _questions(
    audit: Audit,
    screened: Screened,
    names: ImageNames,
    history: TableHistory,
    root: str | None,
    folder: Path,
    threads: int,
) -> dict[str, Any]:
    """The questions, and the images that they and the decisions show.

    `asked` has the rows of the audit's tables, by kind. In them, `path` and `twin` are numbers in
    `images`, and a category is a number in `categories`. `typical` has numbers in `images` too.
    """
    corrections = screened.corrections
    apart = {
        frozenset(map(corrections.final_name, (each.category, each.to)))
        for each in corrections.decisions
        if each.action == "apart"
    }
    decided_paths = {screened.rows[number]["path"] for number in screened.corrected.decided}
    questions = questions_from(audit, decided_paths, apart)
    asked = [row for rows in questions.asked.values() for row in rows]
    suspects = dict.fromkeys(row[key] for row in asked for key in ("path", "twin") if key in row)
    subjects = names.subjects([*corrections.decisions, *history.lost])
    decided = [screened.rows[k]["path"] for k in subjects if k is not None][-MAX_DECIDED_PICTURES:]
    typical = [path for paths in questions.typical.values() for path in paths]
    typical = list(dict.fromkeys(typical + _typical_for_decisions(audit, screened)))
    pictures: dict[str, str | None] = {}
    for paths, budget in ((suspects, SUSPECTS), (decided, DECIDED), (typical, TYPICAL)):
        if root is not None:
            new = [path for path in paths if path not in pictures]
            pictures |= _pictures(new, budget.side(len(new)), threads)
    image_number = {
        path: k for k, path in enumerate(dict.fromkeys([*suspects, *decided, *typical]))
    }
    category_number = {name: number for number, name in enumerate(questions.sizes)}
    listed = {screened.rows[number]["path"]: number for number in names.usable}

    def image(path: str) -> dict[str, Any]:
        number = listed[path]
        return {
            "id": names.id(number),
            "path": names.path(number),
            "category": as_written(screened.rows[number]["category"]),
            "digest": names.digest(number),
            "hasCopyElsewhere": names.has_copy_elsewhere(number),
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
    return {
        "images": list(map(image, image_number)),
        "typical": [image_number[path] for path in typical],
        "categories": [
            {"name": as_written(first_names.get(name, name)), "size": size}
            for name, size in questions.sizes.items()
        ],
        "asked": {kind: list(map(question, rows)) for kind, rows in questions.asked.items()},
        "waiting": questions.waiting,
    }


def _typical_for_decisions(audit: Audit, screened: Screened) -> list[str]:
    """Images of the categories that decisions name, as they were filed before any merge."""
    named = {name for each in screened.corrections.decisions for name in (each.category, each.to)}
    decided = screened.corrected.decided
    filed = {row["path"]: row for k, row in enumerate(screened.rows) if k not in decided}
    beyond_doubt = (row["path"] for row in audit.labels[::-1] if row["suspect"] != "1")
    found = typical_paths((filed[path] for path in beyond_doubt if path in filed), named)
    return [path for paths in found.values() for path in paths]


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
    """Each picture as WebP in a data URL, at most `side` pixels either way."""

    def encoded(path: str) -> str | None:
        try:
            picture = Image.fromarray(read_picture(path, side, colour=True, quick=True))
        except UnreadableImage:  # it was removed during the run
            return None
        picture.save(webp := io.BytesIO(), "WEBP", quality=QUALITY, method=2)
        return "data:image/webp;base64," + base64.b64encode(webp.getvalue()).decode()

    paths = list(paths)
    return dict(zip(paths, mapped(encoded, paths, threads, "pictures"), strict=True))


def asset(name: str, package: str = "vistax.pages.review") -> str:
    return files(package).joinpath(name).read_text(encoding="utf-8")
