"""A finished run's tables, each read once and reduced to what the advice needs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from os.path import commonprefix
from typing import NamedTuple, TypedDict

from vistax.collection.correcting.corrections import Screened
from vistax.collection.dataset.splits import Size, leaking
from vistax.collection.duplicates.grouping import copies_under_two_labels
from vistax.collection.entry import CONFIRMED
from vistax.collection.inventory import COPY
from vistax.evaluation.scorecard import Mistake, Row, Scorecard
from vistax.tables import read_table

Tables = Mapping[str, str]  # paths, by their names under results/ without .tsv


class AdviceSettings(TypedDict):
    largest_ntrain: Size
    has_images: bool
    is_demo: bool
    has_simple_features: bool  # vistax made them from the images, with no pretrained network
    exclude: list[str]
    clutter_found: list[str]  # the categories that were set aside as clutter
    reading: list[str]  # the lines that told the user how the collection was read


class Decided(NamedTuple):
    """What the user's corrections have settled, so that the report does not raise it again."""

    images: frozenset[str] = frozenset()  # paths
    apart: frozenset[frozenset[str]] = frozenset()  # pairs of categories that are not the same

    @classmethod
    def of(cls, screened: Screened) -> "Decided":
        corrections = screened.corrections
        pairs = ((d.category, d.to) for d in corrections.decisions if d.action == "apart")
        return cls(
            frozenset(screened.rows[number]["path"] for number in screened.corrected.decided),
            frozenset(frozenset(map(corrections.final_name, pair)) for pair in pairs),
        )


class Run:
    def __init__(
        self, tables: Tables, screened: Sequence[str], decided: Decided, settings: AdviceSettings
    ) -> None:
        """`screened` are the tables of every file that was tried, with its category."""
        self.tables, self.decided, self.settings = tables, decided, settings
        self.has_audit = "audit/labels" in tables
        self.skipped = read_table(tables["skipped"])
        self._take_stock(read_table(tables["images"]))
        self.lost = self._lost_categories(screened)
        (self.measured,) = read_table(tables["model_accuracy"])
        self.search_share = float(self.measured["search_share"])
        self.reliability = read_table(tables["reliability"])
        self.choices = read_table(tables["model_choices"])
        self.scores = Scorecard(read_table(tables["model_predictions"]))
        self.untested = sorted(self.sizes.keys() - self.scores.tested)
        self.forecasts = read_table(tables["more_images"]) if "more_images" in tables else []
        # The audit's doubts that the user has yet to settle, the gravest first.
        self.suspects = [
            Mistake(row["path"], row["category"], row["suggested"], float(row["probability"]))
            for row in (read_table(tables["audit/labels"]) if self.has_audit else ())
            if row["suspect"] == "1" and row["path"] not in decided.images
        ]

    def _take_stock(self, images: Sequence[Row]) -> None:
        self.sizes = Counter(row["category"] for row in images)
        # The images that the model could learn from: all but the test part of a given split.
        self.available = Counter(row["category"] for row in images if row["role"] != "test")
        self.confirmed = sum(row["role"] == CONFIRMED for row in images)  # with `vistax label`
        self.has_own_split = self.available != self.sizes
        self.copies_under_two_labels = copies_under_two_labels(images, self.skipped)
        self.leaks = leaking(images)
        paths = [row["path"] for rows in (images, self.skipped) for row in rows]
        start = commonprefix(paths) if self.settings["has_images"] else ""  # noqa: RUF071
        self.folder = start[: start.rfind("/") + 1]  # that holds every file

    def _lost_categories(self, screened: Sequence[str]) -> dict[str, list[str]]:
        """The categories of which no file was used, each with its files' reasons."""
        reasons = {row["path"]: row["reason"] for row in self.skipped}
        lost: dict[str, list[str]] = {}
        for table in screened if reasons else ():
            for row in read_table(table):
                if row["category"] and row["category"] not in self.sizes:
                    lost.setdefault(row["category"], []).append(reasons.get(row["path"], ""))
        # A file with no reason was used, under a label that the corrections gave it.
        return {name: lost[name] for name in sorted(lost) if all(lost[name])}

    def file_name(self, path: str) -> str:
        return path.removeprefix(self.folder)

    def reason(self, reason: str) -> str:
        """A skipped file's reason, with the name of its copy shortened as others are."""
        return reason.replace(f"{COPY} {self.folder}", f"{COPY} ", 1)
