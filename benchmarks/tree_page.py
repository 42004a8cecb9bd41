"""The taxonomy page of 20,902 categories: a synthetic tree, with a real picture at each leaf."""

import runpy
from itertools import chain, cycle

import numpy as np
from harness import page_seconds, print_table, started, timed
from scipy import sparse

from vistax.pages.tree.page import leaf_pictures, write_page
from vistax.plots.dendrogram import draw_tree
from vistax.taxonomy.naming import named
from vistax.taxonomy.tree import Tree
from vistax.workflow.bundle import ROOT

CATEGORIES, RIVALS = 20_902, 20
TYPE = "const box = byId('search'); box.value = '%s'; box.dispatchEvent(new Event('input'))"
ACTIONS = {
    "unfold all": "byId('unfold').click()",
    "scroll far": "view.scrollTop = 700000; drawNearScreen()",
    "an arrow key": "treeBox.dispatchEvent(new KeyboardEvent('keydown', "
    "{key: 'ArrowDown', bubbles: true}))",
    "a letter that every name has": TYPE % "k",
    "a whole name": TYPE % "kind 12345",
}


def synthetic(count: int) -> tuple[Tree, sparse.csr_array]:
    """A random tree, and affinities between random categories."""
    rng = np.random.default_rng(0)
    children, free = [()] * count, list(range(count))
    while len(free) > 1:
        children.append(tuple(free.pop(rng.integers(len(free))) for _ in range(2)))
        free.append(len(children) - 1)
    support = np.append(np.full(count, np.nan), rng.random(count - 1).round(4))
    places = np.repeat(np.arange(count), RIVALS), rng.integers(count, size=count * RIVALS)
    affinity = sparse.csr_array((rng.random(count * RIVALS), places), (count, count))
    return Tree(tuple(f"kind {k}" for k in range(count)), tuple(children), None, support), affinity


def main() -> None:
    browser = runpy.run_path(str(ROOT / "tests" / "browser.py"))
    with started(__doc__) as bench, browser["start_chromium"]() as driver:
        tree, affinity = synthetic(CATEGORIES)
        paths = cycle(chain(*bench.categories("omniglot").values()))
        rows = [{"path": next(paths), "category": name} for name in tree.names]
        path = bench.scratch / "tree.html"
        seconds = {"name the groups": timed(named, tree, affinity)[0]}
        seconds["make the thumbnails"], pictures = timed(leaf_pictures, rows, tree.names)
        seconds["write the page"] = timed(write_page, tree, path, affinity, pictures, "", affinity)[
            0
        ]
        seconds["draw the PDF"] = timed(draw_tree, tree, path.with_suffix(".pdf"), "", affinity)[0]

        page = browser["Page"](driver, path)
        driver.execute_cdp_cmd("Performance.enable", {})
        seconds["open the page"] = page_seconds(driver)
        for name, script in ACTIONS.items():
            before = page_seconds(driver)
            page.run(script)
            seconds[name] = page_seconds(driver) - before
        print_table(
            f"{CATEGORIES:,} categories in a synthetic tree, with pictures from "
            f"{bench.title('omniglot')}. The page has {path.stat().st_size / 1e6:.0f} MB.",
            ["step", "CPU seconds"],
            [[name, f"{value:.2f}"] for name, value in seconds.items()],
        )


if __name__ == "__main__":
    main()
