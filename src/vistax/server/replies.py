"""The replies to the labelling page's questions, as JSON holds them."""

import time
from collections.abc import Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from vistax.collection.correcting.corrections import as_written
from vistax.collection.correcting.decisions import Decision
from vistax.errors import UserError
from vistax.labelling.screens import GROUP, MIXED, Guess, Screen
from vistax.server import review
from vistax.server.desk import Desk
from vistax.server.journal import Change
from vistax.server.questions import MAX_SCREEN, Question, Renaming

Json = Mapping[str, Any]
EXAMPLES = 8
HELD_SECONDS = 120  # for this long, one tab's images are not shown in another


class Replies:
    """Each method in `QUESTIONS` takes the page's question. `command` is the one that trains."""

    QUESTIONS = ("standing", "screen", "kinds", "checked", "examples", "verdicts", "rename")

    def __init__(self, desk: Desk, command: str) -> None:
        self._desk, self._command = desk, command
        self._held: dict[str, tuple[float, list[int]]] = {}  # by tab: since when, and which images
        self._restored = 0

    def reply(self, name: str, question: Question) -> Json:
        """Every reply also says how the work stands."""
        desk, sample = self._desk, question.sample
        with desk.turn():
            if sample and desk.work.sizes[sample] < desk.images.sizes[sample]:
                desk.images.first_sample = sample
            return {**getattr(self, name)(question), "standing": self._standing(sample)}

    def standing(self, question: Question) -> Json:
        return {}

    def screen(self, question: Question) -> Json:
        session, now = self._desk.work.session, time.monotonic()
        if not len(session) or question.category not in (None, *session.categories):
            return {"screen": None}
        self._held = {
            tab: held
            for tab, held in self._held.items()
            if tab != question.tab and now - held[0] < HELD_SECONDS
        }
        elsewhere = [image for _, images in self._held.values() for image in images]
        without = [k for k in (*question.without, *elsewhere) if 0 <= k < len(session)]
        wanted = question.way, question.sample, question.category, question.size
        screen = session.next_screen(*wanted, without)
        if screen is None and without and question.category is None:  # only those are left
            screen = session.next_screen(*wanted)
        if screen:
            self._held[question.tab] = now, screen.images
        return {"screen": screen and self._screen(screen)}

    def kinds(self, question: Question) -> Json:
        session = self._desk.work.session
        screens = session.new_kinds() if len(session) else []
        return {"screens": [self._screen(screen, question.size) for screen in screens]}

    def checked(self, question: Question) -> Json:
        """The images that were given a category, the latest first."""
        work = self._desk.work
        labelled = (
            number
            for number in reversed(work.verdicts)
            if work.session.label_of(number) == question.category
            and question.sample in (None, work.images[number].sample)
        )
        if not (images := list(islice(labelled, question.size))):
            return {"screen": None}
        screen = Screen("checked", question.category, images, work.session.guesses(images))
        return {"screen": self._screen(screen)}

    def examples(self, question: Question) -> Json:
        return {"examples": list(map(self._examples, question.categories))}

    def verdicts(self, question: Question) -> Json:
        if question.verdicts:
            self._desk.save(question.verdicts, question.way, question.is_undo)
        return {}

    def rename(self, question: Question) -> Json:
        """By two `names`, or by rows to `add` and `remove`. Gives the question that undoes it."""
        change = Change(_decisions(question.add), _decisions(question.remove))
        if question.names:
            change = self._desk.renaming(*question.names)
        if not any(change):
            raise UserError("Name the category to rename.")
        self._desk.change(change)
        add, remove = ([row.cells() for row in rows] for rows in change)
        return {"undoing": {"add": remove, "remove": add}}

    def _standing(self, sample: str | None) -> Json:
        desk, work, images = self._desk, self._desk.work, self._desk.images
        progress, (right, judged) = work.session.progress(sample), work.accuracy(sample)
        samples = (
            {"name": name, "images": size, "checked": work.checked[name]}
            for name, size in (work.sizes if desk.is_read else images.sizes).items()
        )
        return {
            "progress": progress._asdict() | {"right": right, "judged": judged},
            "samples": list(samples),
            "categories": sorted(work.session.categories, key=str.casefold),
            "reading": {
                "described": len(work.images),
                "total": len(images.paths) - images.unreadable,
                "unreadable": images.unreadable,
                "isDone": desk.is_read,
            },
            "problem": desk.problem,
            "notice": self._notice(),
            "hasReview": review.PAGE.exists(),
            "command": self._command,
        }

    def _notice(self) -> str:
        """What has happened outside the page. Each thing is told once."""
        total = self._desk.table.restored
        restored, self._restored = total - self._restored, total
        if restored:
            return f"The table was saved from an older copy. Later changes put back: {restored:,}."
        if self._desk.images.has_new_model():
            return "A new model has been trained. Start vistax label again to work with it."
        return self._desk.notices.pop() if self._desk.notices else ""

    def _screen(self, screen: Screen, size: int = MAX_SCREEN) -> Json:
        """Its images in runs, each under one proposed category or under none."""

        def proposal(image: tuple[int, Sequence[Guess]]) -> str | None:
            if screen.kind == MIXED:
                return image[1][0][0] if image[1] else None
            return None if screen.kind == GROUP else screen.category

        shown = islice(zip(screen.images, screen.guesses, strict=True), size)
        runs = [
            {
                "category": category,
                "proposed": category if screen.kind != "checked" else None,
                "examples": self._examples(category or screen.category),
                "images": [{**self._image("new", number), "guesses": own} for number, own in run],
            }
            for category, run in groupby(shown, proposal)
        ]
        about = {"size": len(screen.images), "standsOut": bool(screen.stands_out)}
        return {"kind": screen.kind, "nearest": screen.category, "runs": runs, **about}

    def _examples(self, category: str | None) -> list[Json]:
        session = self._desk.work.session
        if category is None or category not in session.categories:
            return []
        rows, numbers = session.typical(category, EXAMPLES)
        return [*(self._image("known", k) for k in rows), *(self._image("new", k) for k in numbers)]

    def _image(self, kind: str, number: int) -> Json:
        path, file = self._desk.picture(kind, number)
        picture = f"/pictures/{kind}/{number}" if file else None
        short = "/".join(Path(path).parts[-2:])
        return {"id": number, "path": as_written(short), "picture": picture}


def _decisions(rows: Sequence[Renaming]) -> list[Decision]:
    return [Decision(row.action, "", row.category, row.to, "") for row in rows]
