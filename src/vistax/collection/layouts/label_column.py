"""Which columns of a table hold the labels and the groups, and how numbers become classes."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from vistax.errors import UserError

NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
# 3,5 and 0,125 have a decimal comma. 1,250 may be either of two numbers.
DECIMAL_COMMA = re.compile(r"[+-]?(?![1-9]\d{0,2},\d{3}$)\d+,\d+")
FOLDERS = ("folder", "folders")  # as label_column: the folders give the labels, and no table does


@dataclass(frozen=True)
class LabelColumn:
    heading: str | None = None  # None: any of the usual ones
    bins: tuple[float, ...] = ()  # ascending edges, each of which belongs to the class below it
    group: str | None = None  # the heading of the column of patients, specimens or bursts

    @property
    def asks_for_folders(self) -> bool:
        return self.heading in FOLDERS and not (self.bins or self.group)

    def group_words(self) -> str:
        return f"images with the same value in the column {self.group!r}" if self.group else ""

    def require_unset(self, folder: str) -> None:
        values = {"label_column": self.heading, "label_bins": self.bins, "group_column": self.group}
        for setting in filter(values.get, values):
            raise UserError(
                f"{setting} is for a table of labels, and {folder!r} is a folder: "
                "set images to a table of paths and labels, or leave it unset."
            )

    def category(self, cell: str, where: str) -> str:
        """The cell itself, or the name of its number's class. Names sort as the numbers do."""
        if not self.bins:
            return cell
        text = cell.replace("\N{MINUS SIGN}", "-")
        if not (NUMBER.fullmatch(text) or DECIMAL_COMMA.fullmatch(text)):
            raise UserError(
                f"{where}: label_bins needs a number, and the label is {cell!r}. Write it as in "
                "4.5 or 1250, or set label_column to the column of numbers."
            )
        index = bisect_left(self.bins, float(text.replace(",", ".")))
        edges = [f"{edge:.15g}" for edge in self.bins[max(0, index - 1) : index + 1]]
        start = {0: "up to ", len(self.bins): "over "}.get(index, "")
        return f"{index + 1:0{len(str(len(self.bins) + 1))}} ({start}{' to '.join(edges)})"


USUAL_COLUMN = LabelColumn()
