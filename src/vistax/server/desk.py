"""What the server holds while it runs: the table, the session, and the thread that feeds it."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from vistax.collection.correcting.confirmations import SOURCE, as_decision
from vistax.collection.correcting.decisions import RENAMING_ACTIONS, Decision
from vistax.errors import UserError
from vistax.features.own_vectors.confirmed_rows import place_of
from vistax.server.collection import Collection
from vistax.server.images import Images
from vistax.server.journal import Change
from vistax.server.questions import GivenVerdict
from vistax.server.table import SharedTable
from vistax.server.work import PROPOSED, Work
from vistax.workflow.plan.moved_images import at_present_places

log = logging.getLogger(__name__)


class Desk:
    """It is used only inside `with desk.turn()`."""

    def __init__(self, table: SharedTable, images: Images) -> None:
        self.table, self.images = table, images
        self.work = Work(Collection(), images.source)
        self.is_read = False
        self.problem = ""  # why the images could not all be read
        self.notices: list[str] = []  # that no page has been told yet
        self._followed: int | None = None  # the edition of the table that the work knows

    def start_reading(self) -> threading.Thread:
        reader = threading.Thread(target=self._read, daemon=True)
        reader.start()
        return reader

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Sole use of the desk, with the table as it now is on disk."""
        with self.table.turn():
            self._follow_table()
            yield

    def picture(self, kind: str, number: int) -> tuple[str, str | None]:
        """The path and the file of a `new` image or a `known` one. It needs no turn."""
        if kind == "new":
            path = self.work.images[number].path
            return path, self.images.file_of(path)
        path = self.work.collection.paths[number]
        return path, self.images.file_of(path, is_known=True)

    def save(self, verdicts: Sequence[GivenVerdict], way: str, is_undo: bool = False) -> None:
        rows = [self._row(each, way, is_undo) for each in verdicts]
        self.table.change(lambda _: Change(remove=rows) if is_undo else Change(add=rows))
        if self._followed == self.table.edition - 1:  # no editor came in between
            self.work.follow_for([each.image for each in verdicts], self.table.decisions)
            self._followed = self.table.edition
        self._follow_table()

    def renaming(self, old: str, new: str) -> Change:
        """To go back to an earlier name, the row that took that name away must go."""
        if self.work.renamings.final_name(new) != old:
            self._require_current(new)
        action = "merge" if new in self.work.session.categories else "rename"
        earlier = [
            each
            for each in self.table.decisions
            if each.action in RENAMING_ACTIONS and each.category == new
        ]
        return Change([Decision(action, "", old, new, "")], earlier)

    def change(self, change: Change) -> None:
        self.table.change(lambda _: change)
        self._follow_table()

    def _row(self, verdict: GivenVerdict, way: str, is_undo: bool) -> Decision:
        if not 0 <= verdict.image < len(self.work.images):
            raise UserError(f"There is no image {verdict.image}.")
        if not (verdict.category or verdict.is_right):
            raise UserError("Name the category that the image is not of.")
        if not is_undo and verdict.category != verdict.proposed:
            self._require_current(verdict.category)
        path, _, digest = self.work.images[verdict.image]
        row = as_decision(path, verdict.category, verdict.is_right, way, self.images.source, digest)
        proposed = self.work.proposed.get(verdict.image, verdict.proposed)
        return row._replace(notes={**row.notes, PROPOSED: proposed}) if proposed else row

    def _require_current(self, name: str) -> None:
        """The table would take a name that has been given up for the one that replaced it."""
        if (final := self.work.renamings.final_name(name)) != name:
            raise UserError(f"“{name}” has become “{final}”: choose that, or another name.")

    def _follow_table(self) -> None:
        if self._followed != self.table.edition:
            self.work.follow(self.table.decisions)
            self._followed = self.table.edition

    def _note_unlearned(self) -> None:
        """Labels of other weeks reach the page only through the model."""
        rows = (each for each in self.table.decisions if each.action == "label" and each.to)
        found = at_present_places(rows, self.images.source)
        if places := {place_of(each.path, each.notes.get(SOURCE, "")) for each in found}:
            places -= self.images.places | set(map(place_of, self.work.collection.paths))
        if places:
            self.notices.append(
                f"The model has not learned from {len(places):,} of the images that you labelled "
                "elsewhere. To have their help here, run vistax train, and start again."
            )

    def _read(self) -> None:
        """It does not look at the table's file, where a slip of the user's must not stop it."""
        try:
            work = Work(self.images.collection(), self.images.source)
            with self.table.in_use:
                self.work, self._followed = work, None
                self._note_unlearned()
            for batch in self.images.batches():
                with self.table.in_use:
                    self._follow_table()
                    work.add(batch, self.table.decisions)
        except (UserError, OSError) as error:
            log.error("%s", error)
            self.problem = str(error)
        except Exception:
            self.problem = "Reading the images failed: see the terminal."
            raise
        finally:
            with self.table.in_use:  # not in the middle of a reply
                self.is_read = True
