"""The HTML that `vistax label` serves. It holds its own scripts and styles."""

from typing import Any

from vistax.pages.review import page as review

# Each script uses only those before it, until the last one starts the page.
SHARED_SCRIPTS = ("elements.js", "input.js", "chooser.js", "picture.js", "storage.js")
SCRIPTS = ("server.js", "grid.js", "compare.js", "overviews.js", "controls.js", "page.js")
SHARED_STYLES = ("base.css", "chooser.css", "picture.css")


def labelling_page(title: str) -> str:
    return review.filled(
        _asset("page.html"),
        title,
        styles=[*map(review.asset, SHARED_STYLES), _asset("page.css")],
        scripts=[*map(review.asset, SHARED_SCRIPTS), *map(_asset, SCRIPTS)],
    )


def served_review(content: dict[str, Any], title: str, present: dict[str, Any]) -> str:
    """The review of a run, with a store that saves each decision through the server.

    `present` is the table as it is now, which the run may not have seen.
    """
    saving = [review.asset("storage.js"), _asset("server.js"), _asset("review_store.js")]
    return review.review_html(content, title, saving, present)


def _asset(name: str) -> str:
    return review.asset(name, "vistax.pages.label")
