"""Apply a table of corrections to the rows of a collection. No file is ever touched."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from vistax.collection.correcting.decisions import (
    COLUMNS,
    DIGEST_PREFIX,
    DROPPING_ACTIONS,
    RENAMING_ACTIONS,
    Decision,
    read_decisions,
)
from vistax.collection.inventory import CORRECTED, Row
from vistax.errors import UserError
from vistax.seeds import stable_hash
from vistax.tables.spelling import folded

NO_IMAGE = "no usable image has this path or this content"
OTHER_CONTENT = "what is at this path has changed: empty the row's digest to apply it anyway"
NO_CATEGORY = "the collection has no such category"


class Corrected(NamedTuple):
    rows: list[dict[str, str]]  # as given, with the new `category` or a `reason` for leaving it out
    decided: dict[int, Decision]  # the decision about each image, by the number of its row
    unmatched: list[tuple[Decision, str]]  # the decisions that match nothing, each with the cause
    new_categories: list[str]  # made by a relabelling or a merge, and so perhaps by a slip


class Corrections:
    """Decisions that do not contradict each other. `file` is for messages."""

    def __init__(self, decisions: Iterable[Decision] = (), file: str = "") -> None:
        self.decisions, self.file = list(decisions), file
        self._renamings: dict[str, Decision] = {}
        for each in self.decisions:
            if each.action in RENAMING_ACTIONS and each.category != each.to:
                other = self._renamings.setdefault(each.category, each)
                if other.to != each.to:
                    raise self._conflict(other, each, f"the category {each.category!r}")
        for name in self._renamings:
            self.successive_names(name)

    @classmethod
    def read(cls, path: str | Path | None) -> "Corrections":
        return cls(read_decisions(path), str(path)) if path else cls()

    def digest(self) -> str:
        """Of the decisions about the collection, whatever their order, their notes and the format
        of their file."""
        own = sorted(each[: len(COLUMNS)] for each in self.decisions if not each.concerns_new_image)
        return f"{stable_hash(ascii(own)):016x}"

    def successive_names(self, category: str) -> list[str]:
        """The category's name, and each that merging and renaming then give it."""
        names = [category]
        while step := self._renamings.get(names[-1]):
            if step.to in names:
                cycle = names[names.index(step.to) :]
                lines = ", ".join(str(self._renamings[name].line) for name in cycle)
                raise UserError(
                    f"{self.file}, lines {lines}: these merges or renamings go round in a circle, "
                    f"{' to '.join(map(repr, [*cycle, step.to]))}. Delete one of the rows."
                )
            names.append(step.to)
        return names

    def final_name(self, category: str) -> str:
        return self.successive_names(category)[-1]

    def targets(self) -> set[str]:
        """The categories that images are moved to, whether or not the collection has them."""
        moves = "label", "relabel", *RENAMING_ACTIONS
        return {each.to for each in self.decisions if each.action in moves} - {""}

    def unread(self, exclude: Iterable[str]) -> list[str]:
        """The excluded categories that need not be read, as no image is relabelled out of them."""
        moved = [each for each in self.decisions if each.action == "relabel"]
        sources = {name for each in moved for name in _possible_categories(each)}
        return [name for name in exclude if name not in sources]

    def spelled_as(self, categories: Collection[str]) -> "Corrections":
        """With the collection's own spelling of names that a spreadsheet or an editor altered.

        The new name of a renaming is left alone: a small difference may be its whole point.
        """
        known = {*categories, *(each.to for each in self.decisions if each.action == "rename")}
        alike = defaultdict(list)
        for name in known:
            alike[_unalterable(name)].append(name)

        def spelled(name: str) -> str:
            found = alike.get(_unalterable(name), [])
            return found[0] if len(found) == 1 and name not in known else name

        def respelled(each: Decision) -> Decision:
            to = each.to if each.action == "rename" else spelled(each.to)
            return each._replace(category=spelled(each.category), to=to)

        return Corrections(map(respelled, self.decisions), self.file)

    def apply(
        self,
        rows: Sequence[Row],
        digests: Sequence[str],
        root: str | None,
        keeps: Callable[[str], bool] = lambda category: True,
    ) -> Corrected:
        """Correct rows of `path`, `category` and `reason`. `keeps` refuses excluded categories.

        `digests` are of the rows' content, or empty where that is not known. `root` is the folder
        that paths start from, and None where the rows are vectors.
        """
        categories = {row["category"] for row in rows} - {""}
        own = self.spelled_as(categories)
        decided, unmatched = own._match_images(rows, digests, root)
        corrected = [dict(row) for row in rows]
        met = set(categories)
        for number, row in enumerate(corrected):
            if row["reason"] or not row["category"]:
                continue
            action, to = (d.action, d.to) if (d := decided.get(number)) else ("keep", "")
            names = own.successive_names(to if action == "relabel" else row["category"])
            row["category"] = names[-1]
            met.update(names)
            if action in DROPPING_ACTIONS:
                row["reason"] = f"{CORRECTED}: dropped"
            elif not all(map(keeps, names)):
                row["reason"] = f"{CORRECTED}: its category is excluded"
        unmatched += [
            (each, NO_CATEGORY)
            for each in own.decisions
            if each.action in RENAMING_ACTIONS and each.category not in met
        ]
        # An excluded category is not read, so the decisions about it cannot be checked.
        unmatched = [pair for pair in unmatched if all(map(keeps, _possible_categories(pair[0])))]
        unmatched.sort(key=lambda pair: pair[0].line)
        final = {row["category"] for row in corrected if row["category"] and not row["reason"]}
        renamed = {each.to for each in own.decisions if each.action == "rename"}
        return Corrected(corrected, decided, unmatched, sorted(final - categories - renamed))

    def _match_images(
        self, rows: Sequence[Row], digests: Sequence[str], root: str | None
    ) -> tuple[dict[int, Decision], list[tuple[Decision, str]]]:
        """Content identifies an image wherever it now lies. A path tells identical ones apart."""
        by_path, by_digest = defaultdict(list), defaultdict(list)
        for number, (row, digest) in enumerate(zip(rows, digests, strict=True)):
            if row["category"] and not row["reason"]:
                by_path[_path_key(row["path"], root)].append(number)
                by_digest[digest].append(number)
        claims: dict[int, list[tuple[bool, Decision]]] = defaultdict(list)
        unmatched = []
        for each in filter(lambda each: each.concerns_image, self.decisions):
            digest = each.digest.removeprefix(DIGEST_PREFIX)
            at_path = by_path.get(_path_key(each.path, root), []) if each.path else []
            named = [k for k in at_path if not digest or digests[k] in (digest, "")]
            # Identical files are one picture, but equal vectors may stand for different ones.
            copies = by_digest.get(digest, []) if digest and (root is not None or not named) else []
            if each.action == "drop_copy":
                named += [k for k in copies if rows[k]["category"] == each.category]
                copies = []
            for number in named:
                claims[number].append((True, each))
            if each.action == "keep" and named:  # its copies join it, whichever of them is used
                each = each._replace(action="relabel", to=rows[named[0]]["category"])
            for number in set(copies) - set(named):
                claims[number].append((False, each))
            if not (named or copies):
                unmatched.append((each, OTHER_CONTENT if at_path else NO_IMAGE))
        return {k: self._settle(own, rows[k]["path"]) for k, own in claims.items()}, unmatched

    def _settle(self, claims: list[tuple[bool, Decision]], path: str) -> Decision:
        """One image's decision. A row that names its path outranks one that is about a copy."""
        first, *others = [each for by_path, each in claims if by_path] or [d for _, d in claims]
        for other in others:
            # Before the files are read, two pictures that have had this path cannot be told apart.
            same_picture = len({first.digest, other.digest} - {""}) < 2
            if same_picture and self._effect(other) != self._effect(first):
                raise self._conflict(first, other, f"the image {path!r}")
        return first

    def _effect(self, decision: Decision) -> tuple[str, str]:
        if decision.action in DROPPING_ACTIONS:
            return "drop", ""
        return decision.action, self.final_name(decision.to) * (decision.action == "relabel")

    def _conflict(self, first: Decision, second: Decision, subject: str) -> UserError:
        one, other = (f"{d.action} to {d.to!r}" if d.to else d.action for d in (first, second))
        return UserError(
            f"{self.file}, lines {first.line} and {second.line} disagree about {subject} "
            f"({one}, or {other}): delete one of the rows."
        )


class Screened(NamedTuple):
    """A collection's screened files, before and after the corrections."""

    rows: list[dict[str, str]]  # as the collection has them
    digests: list[str]  # of their content
    corrections: Corrections  # with names spelt as they are in the rows
    corrected: Corrected

    @classmethod
    def of(
        cls,
        rows: list[dict[str, str]],
        digests: list[str],
        corrections: Corrections,
        root: str | None,
        keeps: Callable[[str], bool] = lambda category: True,
    ) -> "Screened":
        """The arguments are those of `Corrections.apply`."""
        own = corrections.spelled_as({row["category"] for row in rows} - {""})
        return cls(rows, digests, own, own.apply(rows, digests, root, keeps))

    def categories(self) -> set[str]:
        """The collection's own, before any correction."""
        return {row["category"] for row in self.rows} - {""}


def root_of(collection: str) -> str:
    """The folder in which a collection's paths start: itself, or that of its label table."""
    return os.path.dirname(collection) if Path(collection).is_file() else collection  # noqa: PTH120


def path_within(path: str, root: str | None) -> str:
    """An image's path from the collection's root, which stays the same when the root is moved."""
    if root is None:
        return path
    start = os.path.abspath(root) if os.path.isabs(path) else root  # noqa: PTH117
    return path.removeprefix(os.path.join(start, ""))  # noqa: PTH118


def as_written(name: str) -> str:
    """How a UTF-8 table spells a file's name that holds other bytes."""
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def _path_key(path: str, root: str | None) -> str:
    return path_within(as_written(path).replace("\\", "/"), root).removeprefix("./")


def _unalterable(name: str) -> str | float:
    """What survives of a name in a spreadsheet, which saves 007 as 7, and true as TRUE."""
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", name):
        return float(name)
    return name.upper() if name.upper() in ("TRUE", "FALSE") else folded(as_written(name))


def _possible_categories(decision: Decision) -> list[str]:
    """Where the collection files a decision's subject. A row typed by hand may give only a path."""
    return [decision.category] if decision.category else decision.path.split("/")[:-1]
