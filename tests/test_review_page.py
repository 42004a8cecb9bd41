"""The review page in real Chromium: its answers, its draft, and the table that it saves."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from browser import DESKTOP, PHONE, chromium, visit  # noqa: F401
from PIL import Image
from workflows import result

from vistax.dataset.corrections import Corrections, Screened
from vistax.dataset.decisions import COLUMNS, read_decisions
from vistax.figures.review_page import write_review
from vistax.figures.review_questions import MAX_ASKED, Audit, questions_from
from vistax.tables import format_row
from vistax.workflow.handover import COMMAND, next_run

ENTER, RIGHT = "\ue007", "\ue014"
MAIN = "from vistax.cli.main import main; raise SystemExit(main())"
PETS = ("cat", "dog", "puppy")


class Review:
    """A collection of four pictures to a category, whose first two are suspect."""

    def __init__(self, folder, driver, visit, names=PETS, pictures=True):  # noqa: F811
        self.folder, self.driver, self.visit = folder, driver, visit
        self.root = str(folder / "pets") if pictures else None
        self.names, self.table, self.rows = names, folder / "corrections.tsv", []
        for number, name in enumerate(np.repeat(names, 4).tolist()):
            path = f"{name}/{number % 4}.png"
            if pictures:
                path = folder / "pets" / path
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.new("RGB", (600, 400), (20 * number, 90, 90)).save(path)
            self.rows.append({"path": str(path), "category": name, "reason": ""})

    def corrected(self):
        digests = [f"{k}e5" * bool(self.root) for k in range(len(self.rows))]
        corrections = Corrections.read(self.table if self.table.exists() else None)
        return Screened.of(self.rows, digests, corrections, self.root)

    def categories(self):
        return [
            None if row["reason"] else row["category"] for row in self.corrected().corrected.rows
        ]

    def open(self, size=DESKTOP):
        """As a run would build it, with the saved table in force."""
        screened = self.corrected()
        rows = [row for row in screened.corrected.rows if not row["reason"]]
        first, second, third = map(screened.corrections.final_name, self.names)
        labels = [
            row
            | {"suggested": second if row["category"] == first else first, "probability": "0.9"}
            | {"suspect": str(int(Path(row["path"]).stem in "01"))}
            for row in rows
        ]
        pair = {"category_a": second, "category_b": third, "verdict": "look-alike", "images": "3"}
        twin = labels[-1] | {"twin": rows[2]["path"], "twin_category": rows[2]["category"]}
        twin = {key: twin[key] for key in ("path", "category", "twin", "twin_category")}
        outlier = {"path": rows[-2]["path"], "category": third, "familiarity": "0"}
        audit = Audit(labels, [pair] * (second != third), [outlier], [twin])
        run = next_run(str(self.table)) | {"command": "vistax train pets"}
        write_review(self.folder / "review.html", audit, screened, self.root, "pets", run)
        self.page = self.visit(self.folder / "review.html", size)
        return self.page

    def save(self):
        download(self.page, self.folder / "downloads").replace(self.table)
        return [each[:4] for each in read_decisions(self.table)]


def download(page, folder):
    place = {"behavior": "allow", "downloadPath": str(folder)}
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", place)
    page.one("#save").click()
    page.until((folder / "corrections.tsv").exists)
    page.one("#close").click()
    return folder / "corrections.tsv"


@pytest.fixture
def make(tmp_path, chromium, visit):  # noqa: F811
    return lambda **options: Review(tmp_path, chromium, visit, **options)


def decisions(page):
    page.one("#tab-decisions").click()
    return sorted(page.each(".decisions span"))


@pytest.mark.parametrize("pictures", [True, False])
def test_every_answer_by_keyboard_reaches_the_collection(make, pictures):
    review = make(pictures=pictures)
    page = review.open()
    assert page.each("h2")[0] == "cat/0.png" and page.each("h3 b") == ["cat", "dog"]
    assert len(page.each("img")) == 4 * pictures  # neither suspects nor copies are typical
    page.press("rdk", "u", RIGHT, "o", "wolf", ENTER)
    page.press("1", "a", "m", "ca", ENTER, "lynx", ENTER)
    assert review.save() == [
        ("relabel", "cat/0.png", "cat", "dog"),
        ("drop", "cat/1.png", "cat", ""),
        ("relabel", "dog/1.png", "dog", "wolf"),
        ("merge", "", "puppy", "dog"),
        ("rename", "", "cat", "lynx"),
    ]
    assert review.categories() == ["dog", None, "lynx", "lynx", "dog", "wolf", *["dog"] * 6]
    assert page.each("#command") == ["vistax train pets"]
    assert page.each("#table") == [str(review.table)]


def test_on_a_phone_everything_is_in_view_and_answers_a_tap(make):
    review = make(names=("a very long name " * 4 + "1", "b" * 70, "c"))
    page = review.open(PHONE)
    assert page.run("return document.documentElement.scrollWidth") == PHONE[0]
    assert page.box("figure img")["height"] >= 180
    assert page.each("figure img", "naturalWidth") + page.each("figure img", "naturalHeight") == [
        512,
        341,
    ]
    assert page.box(".examples:last-child")["bottom"] <= page.box("footer")["top"]
    for button in ("#answer-r", "#answer-d", "#undo", "#answer-k"):
        box = page.box(button)
        assert box["height"] >= 40 and box["right"] <= PHONE[0] and box["bottom"] <= PHONE[1]
        point = {"x": box["left"] + 9, "y": box["top"] + 9}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            touch = {"type": kind, "touchPoints": points}
            page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
    page.until(lambda: page.each("#status")[0].startswith("Keep"))
    assert [row[0] for row in review.save()] == ["relabel", "keep"]


def test_a_later_review_adds_to_the_table_and_asks_nothing_twice(make):
    review = make()
    rows = [(*COLUMNS, "why"), ("drop", "gone.png", "", "", "", "=blurred"), ("keep", "cat/1.png")]
    review.table.write_text("".join(map(format_row, rows)))
    review.open().press("k", "1", "k")
    assert len(review.save()) == 4
    page = review.open()
    assert page.each("h2")[0] == "dog/0.png" and not page.each("#tab-pairs")
    assert "not applied" in page.each("#status")[0] and not page.one("#undo").is_enabled()
    page.press("d")
    assert [row[0] for row in review.save()] == ["drop", "keep", "keep", "apart", "drop"]
    assert read_decisions(review.table)[0].notes == {"why": "=blurred"}


def test_a_renaming_can_be_reversed_or_withdrawn_in_a_later_review(make):
    review = make()
    review.open().press("m", "dog", ENTER, "hound", ENTER, "r")
    review.save()
    page = review.open()
    page.press("m", "hound", ENTER, "dog", ENTER)
    assert decisions(page) == ["Relabel cat/0.png as “dog”"]
    page.press("u")
    page.one("#tab-decisions").click()
    page.one("button[aria-label*=Rename]").click()
    assert review.save() == [("relabel", "cat/0.png", "cat", "dog")]


def test_unsaved_decisions_outlive_a_reload_a_tab_and_a_new_build(make, chromium):  # noqa: F811
    review = make()
    review.open().press("kk")
    review.save()
    review.page.press("d")
    chromium.refresh()
    made = ["Drop dog/0.png", "Keep cat/0.png", "Keep cat/1.png"]
    assert decisions(review.page) == made
    first = chromium.current_window_handle
    chromium.switch_to.new_window("tab")
    review.visit(review.folder / "review.html").press("r")
    chromium.close()
    chromium.switch_to.window(first)
    made.append("Relabel dog/1.png as “cat”")
    review.page.until(lambda: decisions(review.page) == made)
    # A saved row that is deleted by hand stays deleted.
    review.table.write_text("".join(review.table.read_text().splitlines(True)[:-1]))
    assert decisions(review.open()) == [each for each in made if each != "Keep cat/1.png"]
    assert review.page.each("#save", "className") == ["due"]


@pytest.mark.parametrize("refused", [["setItem"], ["getItem", "setItem"]])
def test_storage_that_is_full_or_blocked_loses_nothing(make, chromium, refused):  # noqa: F811
    source = "".join(f"Storage.prototype.{name} = () => {{ throw Error() }};" for name in refused)
    added = chromium.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
    leaving = "return !dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    try:
        review = make()
        page = review.open()
        page.press("kd")
        assert page.one("#warning").is_displayed() and page.run(leaving)
        chromium.refresh()
        assert len(review.save()) == 2 and not page.run(leaving)
    finally:
        chromium.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", added)


def test_names_stay_text_in_the_page_and_in_the_table(make):
    names = ('=HYPERLINK("x")', "<img src=x onerror=alert(1)>\t$title\udce9", "__proto__")
    review = make(names=names)
    page = review.open()
    assert page.each("h3 b")[0] == names[0]
    page.press("r", "o", "-1", ENTER, "o", "@</script>", ENTER, "1", "b")
    review.save()
    saved = review.table.read_text(encoding="utf-8-sig")
    rows = [each[: len(COLUMNS)] for each in read_decisions(review.table)]
    assert saved == "".join(map(format_row, [COLUMNS, *rows])) and "\t'@</script>" in saved
    assert review.categories()[:6] == [names[2], "-1", *[names[0]] * 2, "@</script>", names[2]]
    assert "Relabel" in decisions(review.open())[-1]


def test_the_most_suspect_are_asked_first_and_the_rest_wait():
    limit = MAX_ASKED["labels"]
    row = {"category": "a", "suggested": "b", "suspect": "1"}
    audit = Audit([row | {"path": str(k)} for k in range(limit + 9)], [], [], [])
    questions = questions_from(audit, {"0", "1"}, set())
    assert questions.asked["labels"] == audit.labels[2 : limit + 2]
    assert questions.waiting["labels"] == 7


def test_what_to_type_next(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(COMMAND, raising=False)
    assert next_run(None)["setting"] == f"corrections={tmp_path}/corrections.tsv"
    assert next_run("own.tsv")["setting"] is None
    monkeypatch.setenv(COMMAND, "again")
    assert next_run(None)["command"] == next_run("corrections.tsv")["command"] == "again"
    assert next_run("own.xlsx")["command"] == f"again --config corrections={tmp_path}/own.tsv"
    Path("corrections.tsv").touch()
    assert next_run(None)["replaces_unread"] and not next_run("corrections.tsv")["replaces_unread"]


@pytest.mark.slow
def test_the_whole_loop_from_vistax_train(tmp_path, visit):  # noqa: F811
    colours = {"red": (200, 40, 40), "green": (40, 200, 40), "blue": (40, 40, 200)}
    rng = np.random.default_rng(0)
    for name, colour in colours.items():
        (tmp_path / "my pets" / name).mkdir(parents=True)
        for number in range(20):
            pixels = np.clip(colour + rng.normal(0, 40, (48, 48, 3)), 0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / "my pets" / name / f"{name}{number}.png")
    shutil.move(tmp_path / "my pets/red/red0.png", tmp_path / "my pets/blue")
    vistax = f'vistax() {{ "{sys.executable}" -c "{MAIN}" "$@"; }}; '

    def type_in(command):
        done = subprocess.run(
            ["bash", "-c", vistax + command], capture_output=True, text=True, cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    assert "review.html" in type_in("vistax train 'my pets' -d work --features colour_histogram")
    page = visit(tmp_path / "work/results/audit/review.html")
    assert page.each("h2")[0] == "blue/red0.png" and page.each("h3 b") == ["blue", "red"]
    page.press("r")
    download(page, tmp_path / "downloads").replace(page.each("#table")[0])
    features = next((tmp_path / "work/results/descriptors").rglob("shard0.npz"))
    computed = features.stat().st_mtime_ns
    assert "Applying the corrections" in type_in(f"cd / && {page.each('#command')[0]}")
    used = result(tmp_path / "work", "images.tsv")
    assert (
        all(Path(row["path"]).name.startswith(row["category"]) for row in used) and len(used) == 60
    )
    assert features.stat().st_mtime_ns == computed
    page.driver.refresh()
    assert "blue/red0.png" not in page.each("h2") and not page.one("#undo").is_enabled()
    assert decisions(page) == ["Relabel blue/red0.png as “red”"]
