"""The tables of a run that never took place, for the report to read."""

from PIL import Image

from vistax.collection.inventory import SCREENED
from vistax.evaluation.accuracy import RELIABILITY_COLUMNS
from vistax.model.choices import Choice
from vistax.pages.report.advice.run import Decided, Run
from vistax.pages.report.page import Report, write_report
from vistax.tables import write_table

SETTINGS = {
    "largest_ntrain": "all",
    "has_images": True,
    "is_demo": False,
    "has_simple_features": False,
    "exclude": [],
    "clutter_found": [],
    "reading": [],
}


class MadeUpRun:
    def __init__(self, folder, with_files=False):
        self.folder, self.with_files = folder, with_files
        self.images, self.skipped, self.predictions, self.tables = [], [], [], {}
        self.decided, self.measured, self.choices = Decided(), {}, []

    def file(self, category):
        path = self.folder / "photos" / category / f"{len(self.images) + len(self.skipped)}.png"
        if self.with_files:
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.effect_noise((400, 300), 60).save(path, compress_level=0)
        return {"path": str(path), "category": category, "role": "", "group": "", "twin_of": ""}

    def add(self, category, count=1, taken_for=None, tested=True, probability=0.4, **cells):
        """Images that are answered rightly, or else with `taken_for`. Gives the last one's row."""
        for _ in range(count):
            self.images.append(row := self.file(category) | cells)
            answer = {"predicted": taken_for or category, "probability": probability}
            self.predictions += [row | answer] * tested
        return row

    def skip(self, category, reason):
        self.skipped.append(self.file(category) | {"reason": reason})

    def table(self, name, rows, columns=None):
        self.tables[name] = str(self.folder / f"{name.replace('/', '_')}.tsv")
        write_table(self.tables[name], rows, columns)

    def read(self, learned=None, **settings):
        right = [row["predicted"] == row["category"] for row in self.predictions]
        measured = {
            "strategy": "flat",
            "search_share": 1,
            "accuracy": sum(right) / len(right) if right else None,
            "image_accuracy": sum(right) / len(right) if right else None,
            **dict.fromkeys(("low_accuracy", "collection_image_accuracy", "group_column")),
            "tested_images": len(right),
            "measured_on": "test images",
            "training_images": learned or len(self.images),
        }
        cells = 0.95, *(0.96, 0.5, 0.1, 0.8), 50, 1, *(0.96, 0.7, 0.02, 0.8)
        shares = dict(zip(RELIABILITY_COLUMNS, cells, strict=True))
        self.table("model_accuracy", [measured | self.measured])
        self.table("model_choices", map(Choice._asdict, self.choices), Choice._fields)
        self.table("reliability", [shares] * bool(right), RELIABILITY_COLUMNS)
        self.table("images", self.images)
        self.table("skipped", self.skipped, ["path", "reason"])
        columns = ["path", "category", "predicted", "probability"]
        self.table("model_predictions", self.predictions, columns)
        screened = self.folder / "screened.tsv"
        tried = (
            {"digest": "", "reason": ""} | row | row.get("uncorrected", {})
            for row in self.images + self.skipped
        )
        write_table(screened, tried, SCREENED)
        return Run(self.tables, [str(screened)], self.decided, SETTINGS | settings)

    def page(self, figures=None, tree="<!doctype html><title>tree</title>", **settings):
        (self.folder / "taxonomy.html").write_text(tree)
        run, tree_page = self.read(**settings), str(self.folder / "taxonomy.html")
        report = Report("photos", run, figures or {}, tree_page, "upgma", True, {}, {})
        write_report(report, self.folder / "report.html")
        return self.folder / "report.html"
