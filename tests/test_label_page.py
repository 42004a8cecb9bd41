"""The labelling page and the served review, in Chromium and Firefox, with the real command."""

import re
from contextlib import ExitStack
from pathlib import Path

import pytest
from browser import DESKTOP, PHONE, Page, start_chromium, start_firefox
from reviewing import ENTER, RIGHT, Review
from serving import TABLE, label_some, save_week, saved, vistax_label

from vistax.collection.correcting.decisions import read_decisions
from vistax.server.review import PAGE

pytestmark = pytest.mark.slow
ESCAPE, LANDSCAPE = "\ue00c", PHONE[::-1]
MOUSE = "blink-settings=primaryHoverType=2,primaryPointerType=4"  # it hovers, and is fine
MARKUP = "<img src=x onerror=alert(1)>"
CONFIRM_AT_ONCE = """new MutationObserver(() => setTimeout(() => {
    document.querySelector('#view').dispatchEvent(
        new KeyboardEvent('keydown', {key: 'Enter', bubbles: true}));
    window.hasTried = true;
})).observe(document.querySelector('#view'), {childList: true})"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def driver(request):
    with start_firefox() if request.param == "firefox" else start_chromium(MOUSE) as started:
        yield started


class Labelling(Page):
    def __init__(self, driver, address, size=DESKTOP):
        super().__init__(driver, address, size)
        self.run("window.errors = []; onerror = onunhandledrejection = (e) => errors.push(`${e}`)")

    def settle(self):
        """Until every picture that is in view has been there long enough to count as seen."""
        script = """const tiles = [...document.querySelectorAll('.tile')];
            const isBelow = (tile) => tile.getBoundingClientRect().bottom > arguments[0];
            return document.body.ariaBusy === 'false' && tiles.length > 0 &&
                tiles.every((tile) => 'seen' in tile.dataset || isBelow(tile))"""
        self.until(lambda: self.run(script, self.box("#view")["bottom"]))
        return self.images()

    def images(self):
        script = "return [...document.querySelectorAll('.tile')].map((e) => +e.dataset.image)"
        return self.run(script)

    def check(self, category):
        """By its name among the counts."""
        self.says(" checked", "#figures")
        self.until(lambda: self.each(".tile"))
        self.click("#tab-counts")
        self.says("Checked", ".counts")
        self.click("tbody th button", self.each("tbody th button").index(category))
        self.says(category, ".run h2")

    def says(self, words, selector="#status"):
        self.until(lambda: words in "".join(self.each(selector) or ()))  # none between pages
        self.until(lambda: self.run("return document.body.ariaBusy !== 'true'"))

    def tap(self, selector, number=0, kind="touch"):
        from selenium.webdriver.common.actions.action_builder import ActionBuilder
        from selenium.webdriver.common.actions.pointer_input import PointerInput

        actions = ActionBuilder(self.driver, PointerInput(kind, kind), duration=0)
        target = self.driver.find_elements("css selector", selector)[number]
        actions.pointer_action.move_to(target).pointer_down().pointer_up()
        actions.perform()

    def click(self, selector, number=0):
        self.tap(selector, number, "mouse")


@pytest.fixture
def start(driver, tmp_path, monkeypatch):
    """Gives a page on the command's address, with its `server`."""
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:

        def start(*arguments, size=DESKTOP):
            server = stack.enter_context(vistax_label(*arguments))
            page = Labelling(driver, server.address, size)
            page.server = server
            return page

        yield start
        assert not driver.execute_script("return window.errors")
        driver.get("about:blank")


def week(labelled=True):
    truth = save_week("week1", {"a": 70, "b": 30, "c": 10}, pictures=True)
    return truth, set(saved()) if labelled and label_some("week1", truth) else set()


def test_by_keyboard_with_undo_and_redo(start):
    _, before = week()
    page = start("week1.npz")
    page.check("a")
    shown = page.settle()
    assert page.each("h2") == ["a"] and set(saved()) == before
    page.press(RIGHT, RIGHT, " ", RIGHT, "1", RIGHT, "0", RIGHT, "o")
    page.press(MARKUP, ENTER)
    page.says(MARKUP, ".mark")
    assert set(saved()) == before  # that Enter only chose the name
    page.press(ENTER)
    page.says("Saved")
    labels = saved()
    assert set(labels) == before | set(shown) - {shown[1]} and saved("reject") == {shown[1]: "a"}
    assert [labels[shown[k]] for k in (0, 3, 4)] == ["a", "", MARKUP] and labels[shown[2]] in "bc"
    assert set(page.settle()) & set(shown) <= {shown[1]}

    page.driver.refresh()  # which keeps the steps
    page.settle()
    page.press("u")
    page.says("Undone")
    assert set(saved()) == before and not saved("reject")
    assert page.settle() == shown and page.each(".mark")[4] == MARKUP
    page.press("y")
    page.says("Redone")
    assert saved() == labels
    page.click("#tab-counts")
    page.says(MARKUP, ".counts")
    assert not page.each("img[src=x]")


def test_by_mouse_down_to_here_and_a_second_look(start):
    _, before = week()
    page = start("week1.npz")
    page.check("a")
    shown = page.settle()
    page.click(".face", 1)
    page.press("e")
    page.until(lambda: len(page.each("aside section")) == 3)
    assert page.each("aside b")[0] == "a" and len(page.each("aside img")) == 9
    page.press(ESCAPE)
    page.until(lambda: not page.each("#enlarged"))
    page.click(".face", 12)
    page.click(".down", 12)
    page.says("Saved: 11 images as “a”, 2 odd")
    assert set(saved()) == before | set(shown[:12]) - {shown[1]}
    page.says("85% right of 13", "#figures")

    page.click("#tab-counts")
    page.says("Checked", ".counts")
    page.click("tbody td button")
    again = page.settle()
    page.click(".face", 4)
    page.press("b", ENTER)
    page.press(ENTER)
    page.says("Saved: 1 image as “b”")
    assert saved()[again[4]] == "b"


@pytest.mark.parametrize("size", [PHONE, LANDSCAPE])
def test_by_touch_from_no_labels(start, size):
    week(labelled=False)
    page = start("week1.npz", size=size)
    shown = page.settle()
    page.tap(".face", 1)
    assert page.each(".mark")[1] == "✕"
    assert page.run("return document.documentElement.scrollWidth") <= size[0]
    for selector in ("#confirm", "#down", "#undo", "#tab-counts", ".tile"):
        box = page.box(selector)
        assert box["right"] <= size[0] and box["bottom"] <= size[1] and box["height"] >= 34
    assert page.each("#confirm-label") == [f"Name {len(shown) - 1}"]  # so all are in view
    page.tap("#confirm")
    page.press("copepod")
    page.tap("#option0")
    page.says("Saved")
    assert saved() == dict.fromkeys(set(shown) - {shown[1]}, "copepod")


def test_only_what_was_seen_and_saved_counts(start):
    _, before = week()
    page = start("week1.npz")
    page.check("a")
    page.run(CONFIRM_AT_ONCE)
    page.press("s")
    page.until(lambda: page.run("return window.hasTried"))
    page.settle()
    assert set(saved()) == before
    page.press(RIGHT)
    page.server.process.kill()
    page.press("d")
    page.says("Not saved", "#warning")
    page.driver.execute_async_script("poll().then(arguments[0])")
    assert "Not saved" in page.each("#warning")[0]
    assert page.each(".tile") and "Saved" not in page.each("#status")[0]
    assert set(saved()) == before


def test_pictures_below_the_view_are_shown_before_they_are_confirmed(start):
    _, before = week()
    page = start("week1.npz")
    page.settle()
    page.press("+", "+", "+")  # the largest pictures, of which a screen's do not all fit
    page.check("a")
    page.settle()
    assert page.each("#confirm-label") == ["See the rest"]
    page.press(ENTER)
    page.until(lambda: page.run("return document.querySelector('#view').scrollTop > 0"))
    assert set(saved()) == before


def test_a_picture_that_cannot_be_shown_is_not_confirmed(start):
    truth, before = week()
    broken = [k for k, own in enumerate(truth) if own == "a" and k % 2]
    for k in broken:
        Path(f"week1/haul1/{k}.png").write_bytes(b"damaged")
    page = start("week1.npz")
    page.check("a")
    shown = set(page.images())
    page.says(f"Confirm {len(shown - set(broken))}", "#confirm")
    page.press(ENTER)
    page.says("Saved")
    assert shown & set(broken) and set(saved()) == before | shown - set(broken)


def test_naming_a_grid_does_not_confirm_it(start):
    _, before = week()
    page = start("week1.npz")
    page.check("a")
    shown = page.settle()
    page.press("n")
    page.press("b", ENTER)
    page.says("b", ".run h2")
    assert page.settle() == shown and set(saved()) == before
    page.press(ENTER)
    page.says("Saved")
    assert {saved()[image] for image in shown} == {"b"}
    page.says("0% right", "#figures")


def test_a_new_kind_is_named_and_the_queue_is_worked(start):
    truth = save_week("week1", {"a": 70, "b": 30, "z": 25}, pictures=True)
    label_some("week1", truth, each=20)
    TABLE.write_text(re.sub(r".*\tz\t.*\n", "", TABLE.read_text()))
    page = start("week1.npz")
    page.settle()
    page.click("#tab-kinds")
    page.says("Nearest known", ".kind")
    page.click(".kind")
    shown = page.settle()
    page.press(ENTER)
    page.press("zoea", ENTER)
    page.says("as “zoea”")
    assert {saved()[image] for image in shown} == {"zoea"}
    page.click("#tab-improve")
    page.until(lambda: page.each("#tab-improve", "ariaCurrent") == ["true"])
    page.settle()
    page.press(RIGHT, "d")
    page.says("Saved: 1 image ")
    assert read_decisions(TABLE)[-1].notes["chosen"] == "improve"


@pytest.mark.parametrize("has_new_images", [False, True])
def test_the_review_needs_no_download(start, tmp_path, has_new_images):
    def decided():
        return [each[:2] for each in read_decisions(TABLE) if not each.concerns_new_image]

    _, before = week() if has_new_images else (None, set())
    Review(tmp_path, None).run()
    PAGE.parent.mkdir(parents=True)
    Path("review.html").replace(PAGE)
    page = start(*["week1.npz"] * has_new_images)
    if has_new_images:
        page.settle()
        page.click("#tab-review")
    page.says("saved as you make it")
    assert page.each("#save", "hidden") == [True] and len(page.each("#back")) == has_new_images
    page.press("k")
    page.says("Keep")
    ((_, first),) = decided()
    with TABLE.open("a") as file:  # by hand, while the page is open
        file.write("drop\tpuppy/3.png\n")
    page.press("d")
    page.says("Drop")
    assert [action for action, _ in decided()] == ["keep", "drop", "drop"]
    page.press("u")
    page.says("Undone")
    assert decided() == [("keep", first), ("drop", "puppy/3.png")] and set(saved()) == before
    page.driver.refresh()
    page.says("Decisions 2", "#tab-decisions")
