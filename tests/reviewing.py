"""A small collection and its review page, built as a run builds it, but from a made-up audit."""

from pathlib import Path

import numpy as np
import pytest
from browser import DESKTOP
from PIL import Image

from vistax.collection.correcting.corrections import Corrections, Screened
from vistax.collection.correcting.decisions import read_decisions
from vistax.pages.review.page import write_review
from vistax.pages.review.questions import Audit
from vistax.workflow.handover import CORRECTIONS, next_run
from vistax.workflow.run.applied_tables import latest_save
from vistax.workflow.run.correcting import table_history

ENTER, RIGHT, DOWN = "\ue007", "\ue014", "\ue015"
PETS = ("cat", "dog", "puppy")


class Review:
    """Four pictures to a category, of which the first two are suspect."""

    def __init__(self, folder, visit, names=PETS, pictures=True, size=(600, 400)):
        self.folder, self.visit, self.title = folder, visit, "pets"
        self.root = str(folder / "pets") if pictures else None
        self.names, self.table, self.rows = names, folder / CORRECTIONS, []
        for number, name in enumerate(np.repeat(names, 4).tolist()):
            path = f"{name}/{number % 4}.png"
            if pictures:
                path = folder / "pets" / path
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.new("RGB", size, (20 * number % 256, 90, 90)).save(path)
            self.rows.append({"path": str(path), "category": name, "reason": ""})
        self.digests = [f"{k}e5" * pictures for k in range(len(self.rows))]

    def corrected(self):
        corrections = Corrections.read(latest_save(CORRECTIONS))
        return Screened.of(self.rows, self.digests, corrections, self.root)

    def categories(self):
        rows = self.corrected().corrected.rows
        return [None if row["reason"] else row["category"] for row in rows]

    def run(self):
        screened = self.corrected()
        rows = [row for row in screened.corrected.rows if not row["reason"]]
        first, second, third = map(screened.corrections.final_name, self.names[:3])
        labels = [
            row
            | {"suggested": second if row["category"] == first else first, "probability": "0.9"}
            | {"suspect": str(int(Path(row["path"]).stem in "01"))}
            for row in rows
        ]
        pair = {"category_a": second, "category_b": third, "verdict": "look-alike", "images": "3"}
        twin = {key: rows[-1][key] for key in ("path", "category")}
        twin |= {"twin": rows[2]["path"], "twin_category": rows[2]["category"]}
        outlier = {"path": rows[-2]["path"], "category": third, "familiarity": "0"}
        audit = Audit(labels, [pair] * (second != third), [outlier], [twin])
        run = next_run(str(self.table)) | {"command": "vistax train pets"}
        history = table_history(latest_save(CORRECTIONS))
        write_review("review.html", audit, screened, self.root, self.title, run, 1, history)

    def open(self, size=DESKTOP):
        """After a run."""
        self.run()
        self.page = self.visit(self.folder / "review.html", size)
        return self.page

    def download(self):
        return download(self.page, self.folder / "downloads")

    def save(self):
        self.download().replace(self.table)
        return [each[:4] for each in read_decisions(self.table)]


def download(page, folder):
    """Save, and note in `page.told` where the table is to go, and what to type."""
    place = {"behavior": "allow", "downloadPath": str(folder)}
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", place)
    page.run("byId('save').click()")
    page.until((folder / CORRECTIONS).exists)
    page.until(lambda: page.each("#close"))
    page.told = page.each("#table, #command")
    page.run("byId('close').click()")
    return folder / CORRECTIONS


def decisions(page):
    """Those that stand, whether applied or pending."""
    page.run("byId('tab-decisions').click()")
    return sorted(page.each(".decisions span"))


def states(page):
    """Of every line in the list of decisions. A withdrawn one has a minus in front."""
    page.run("byId('tab-decisions').click()")
    lines = zip(
        *(page.each(".decisions :is(span, s)", field) for field in ("tagName", "textContent")),
        strict=True,
    )
    marks = page.each(".decisions mark")
    return {"-" * (tag == "S") + text: mark for (tag, text), mark in zip(lines, marks, strict=True)}


@pytest.fixture
def make(tmp_path, visit, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda **options: Review(tmp_path, visit, **options)
