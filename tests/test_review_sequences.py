"""Seeded random sequences of answers, saves, edits and runs, against what the user meant."""

import random
from pathlib import Path

import pytest
from browser import chromium, visit  # noqa: F401
from reviewing import make  # noqa: F401

from vistax.collection.correcting.decisions import Decision, DecisionTable

pytestmark = pytest.mark.slow
NAMES = ("cat", "dog", "fox", "owl")
# Few subjects, so that decisions often meet.
IMAGES = ("cat/0.png", "cat/1.png", "dog/0.png", "fox/0.png")
# Each works the page's own controls, and waits for the store.
CONTROLS = """
const settled = () => new Promise((resolve) => setTimeout(resolve));
const press = (key) => dispatchEvent(new KeyboardEvent("keydown", { key }));
const pick = (name) => {
  byId("choice").value = name;
  byId("choice").oninput();
  byId("choice").onkeydown(new KeyboardEvent("keydown", { key: "Enter" }));
};
const listed = () => { go(LIST); return [...document.querySelectorAll(".decisions li")] };
const show = (path) => {
  const at = asked.labels.findIndex(({ image }) => image.path === path);
  const image = content.images.find((each) => each.path === path);
  go(at < 0 ? { ...LIST, key: keyAbout(image), row: { path } } : { tab: "labels", at });
};
const [control, one, other] = arguments[0];
({
  keep: () => (show(one), press("k")),
  drop: () => (show(one), press("d")),
  relabel: () => (show(one), press("o"), pick(other)),
  merge: () => (press("m"), pick(one), pick(other)),
  withdraw: () =>
    listed().find((li) => li.querySelector("span")?.textContent === one).lastChild.click(),
  press: () => press(one),
  look: () => {},
})[control]();
return settled().then(() => listed().filter((li) => li.querySelector("span")).map(
  (li) => [li.querySelector("span").textContent, li.querySelector("mark").textContent]));
"""


def described(subject, decision):
    action, to = decision
    if action == "merge":
        return f"Merge “{subject}” into “{to}”"
    return f"{action.capitalize()} {subject}" + f" as “{to}”" * bool(to)


class Meant:
    """The table that was last applied, and everything that the user has said since, in order.

    A decision is a pair of an action and a category; None withdraws one.
    """

    def __init__(self):
        self.table, self.said, self.applied = {}, [], 0
        self.done, self.undone = [], []

    def decisions(self):
        latest = self.table | dict(filter(None, self.said[self.applied :]))
        return {subject: decision for subject, decision in latest.items() if decision}

    def final(self, name):
        decisions = self.decisions()
        while name in decisions:
            name = decisions[name][1]
        return name

    def decide(self, subject, decision):
        self.done.append((subject, self.decisions().get(subject)))
        self.undone = []
        self.said.append((subject, decision))

    def retrace(self, source, target):
        if source:
            subject, decision = source.pop()
            target.append((subject, self.decisions().get(subject)))
            self.said.append((subject, decision))

    def edit(self, subject, decision):
        """An edit has the last word, but deleting a row leaves a pending decision pending."""
        if decision or self.decisions().get(subject) == self.table.get(subject):
            self.said = [None if each and each[0] == subject else each for each in self.said]
        self.table = {k: d for k, d in (self.table | {subject: decision}).items() if d}

    def category(self, path):
        action, to = self.decisions().get(path, ("keep", ""))
        return None if action == "drop" else self.final(to or path[:3])


class User:
    def __init__(self, review, seed):
        self.review, self.random, self.meant = review, random.Random(seed), Meant()
        self.page, self.files, self.is_stale = review.open(), [], False
        self.build = self.page.run("return BUILD")

    def work(self, *control):
        shown = dict(self.page.run(CONTROLS, control))
        decisions = self.meant.decisions()
        assert shown.keys() == {described(*each) for each in decisions.items()}
        for subject, decision in decisions.items():
            state = shown[described(subject, decision)]
            if self.meant.table.get(subject) != decision:
                assert state.startswith("Pending") or self.is_stale
            elif subject not in dict(filter(None, self.meant.said[self.meant.applied :])):
                assert state == "Applied" or self.is_stale

    def categories(self):
        return sorted(set(map(self.meant.final, NAMES)))

    def answer(self):
        path, name = self.random.choice(IMAGES), self.random.choice([*self.categories(), "yak"])
        action = self.random.choice(["keep", "drop", "relabel"])
        is_relabelled = action == "relabel" and name != path[:3]
        self.meant.decide(
            path, (action, name) if is_relabelled else (action.replace("relabel", "keep"), "")
        )
        self.work(action, path, name)

    def merge(self):
        if len(self.categories()) > 2:
            one, other = self.random.sample(self.categories(), 2)
            self.meant.decide(one, ("merge", other))
            self.work("merge", one, other)

    def withdraw(self):
        if decisions := sorted(self.meant.decisions().items()):
            subject, decision = self.random.choice(decisions)
            self.meant.decide(subject, None)
            self.work("withdraw", described(subject, decision))

    def undo(self):
        self.meant.retrace(self.meant.done, self.meant.undone)
        self.work("press", "u")

    def redo(self):
        self.meant.retrace(self.meant.undone, self.meant.done)
        self.work("press", "y")

    def save(self):
        file = self.review.download()
        self.files.append((file.read_bytes(), self.meant.decisions(), len(self.meant.said)))
        file.unlink()
        self.after_loading()

    def apply(self, number=None):
        """Any save that is later than the table, under the usual name or a numbered one."""
        if not self.files:
            return
        number = self.random.randrange(len(self.files)) if number is None else number
        text, decisions, said = self.files[number]
        del self.files[: number + 1]
        is_news = any(self.meant.said[self.meant.applied : said])
        numbered = is_news and not self.review.table.exists() and self.random.random() < 0.5
        self.clear_folder()
        Path("corrections (1).tsv" if numbered else "corrections.tsv").write_bytes(text)
        self.meant.table, self.meant.applied = decisions, said
        self.review.run()
        self.is_stale = True  # the user goes on in the old tab
        if self.random.random() < 0.5:
            self.reload()

    def clear_folder(self):
        for file in Path().glob("corrections*.tsv"):
            file.unlink()

    def edit(self):
        file = next(Path().glob("corrections*.tsv"), None)
        table, path = DecisionTable.read(file), self.random.choice(IMAGES)
        decision = self.random.choice([None, ("drop", ""), ("relabel", "yak")])
        if decision != self.meant.table.get(path):
            rows = [each for each in table.decisions if each.path != path]
            rows += [Decision(decision[0], path, "", decision[1], "")] if decision else []
            self.random.shuffle(rows)
            (file or self.review.table).write_text(table._replace(decisions=rows).text())
            self.run_after_editing({path: decision})

    def delete_table(self):
        if self.random.random() < 0.4:
            self.clear_folder()
            self.run_after_editing(dict.fromkeys(self.meant.table))

    def run_after_editing(self, edits):
        for subject, decision in edits.items():
            self.meant.edit(subject, decision)
        self.files = []
        self.review.run()
        self.random.choice([self.reload, self.save])()  # a save from the tab of before the run

    def reload(self):
        self.page.driver.refresh()
        self.after_loading()

    def after_loading(self):
        if (build := self.page.run("return BUILD")) != self.build:
            self.build, self.meant.done, self.meant.undone = build, [], []
        self.is_stale = False
        self.work("look")


WEIGHTS = {User.answer: 8, User.merge: 2, User.withdraw: 3, User.undo: 4, User.redo: 1}
WEIGHTS |= {User.save: 3, User.apply: 4, User.edit: 2, User.delete_table: 1, User.reload: 1}


@pytest.mark.parametrize("seed", range(4))
def test_the_page_and_the_collection_follow_what_the_user_meant(make, seed):  # noqa: F811
    review = make(names=NAMES, pictures=seed % 2 == 0, size=(8, 8))
    user = User(review, seed)
    for action in user.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=60):
        print(action.__name__, user.meant.decisions())
        action(user)
    user.save()
    user.apply(len(user.files) - 1)
    paths = [f"{name}/{number}.png" for name in NAMES for number in range(4)]
    assert review.categories() == list(map(user.meant.category, paths))
