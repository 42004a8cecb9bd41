"""The review page with 2,000 suspects: photographs drawn at random, with random suggestions."""

import runpy

import numpy as np
from harness import page_seconds, print_table, started, timed

from vistax.collection.correcting.corrections import Corrections, Screened
from vistax.pages.review.page import write_review
from vistax.pages.review.questions import Audit
from vistax.workflow.bundle import ROOT
from vistax.workflow.handover import next_run

SUSPECTS = 2000
PRESS = "dispatchEvent(new KeyboardEvent('keydown', {key: '%s'}));"
# All but the last few, in one go.
ANSWER_MOST = """
const questions = asked.labels.slice(0, -9);
store.commit(questions.flatMap(({image, suggested}) => labelling(image, suggested)));
go(firstOpen('labels'));
"""


def main() -> None:
    browser = runpy.run_path(str(ROOT / "tests" / "browser.py"))
    with started(__doc__) as bench:
        categories, rng = bench.categories("caltech256"), np.random.default_rng(0)
        names = list(categories)
        rows = [{"path": p, "category": c, "reason": ""} for c in names for p in categories[c]]
        labels = []
        for rank, number in enumerate(rng.permutation(len(rows))):
            other = names[names.index(rows[number]["category"]) - rng.integers(1, len(names))]
            doubt = {"suggested": other, "probability": "0.9", "suspect": str(int(rank < SUSPECTS))}
            labels.append(rows[number] | doubt)
        root, digests = str(bench.images("caltech256")), [f"{k:032x}" for k in range(len(rows))]
        screened = Screened.of(rows, digests, Corrections(), root)
        bench.work.mkdir(parents=True, exist_ok=True)
        path, audit = bench.work / "review.html", Audit(labels, [], [], [])
        seconds = {
            "write the page": timed(write_review, path, audit, screened, root, "", next_run(None))[
                0
            ]
        }

        with browser["start_chromium"]() as driver:

            def cost(script: str, times: int = 1) -> float:
                before = page_seconds(driver)
                for _ in range(times):
                    page.run(script)
                    after = page_seconds(driver)
                return (after - before) / times

            page = browser["Page"](driver, path)
            driver.execute_cdp_cmd("Performance.enable", {})
            seconds["open the page"] = page_seconds(driver)
            seconds["one of the first answers"] = cost(PRESS % "k", 5)
            page.run(ANSWER_MOST)
            seconds["one of the last answers"] = cost(PRESS % "k", 5)
            seconds["list every decision"] = cost("byId('tab-decisions').click()")
        print_table(
            f"{min(SUSPECTS, len(rows)):,} suspects in {len(names)} categories of "
            f"{bench.title('caltech256')}. The page has {path.stat().st_size / 1e6:.0f} MB.",
            ["step", "CPU seconds"],
            [[name, f"{value:.2f}"] for name, value in seconds.items()],
        )


if __name__ == "__main__":
    main()
