"""The review page in real Chromium: its answers, its draft, and the table that it saves."""

# ruff: noqa: F811

import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from browser import DESKTOP, PHONE, chromium, visit  # noqa: F401
from PIL import Image
from reviewing import DOWN, ENTER, RIGHT, decisions, download, make, states  # noqa: F401
from workflows import result

from vistax.collection.correcting.decisions import COLUMNS, DecisionTable, read_decisions
from vistax.tables import format_row

pytestmark = pytest.mark.slow
MAIN = "from vistax.cli.main import main; raise SystemExit(main())"
LANDSCAPE = (780, 360)


def tap(page, selector, times=1):
    """Taps in quick succession, with their own clock, which starts well after any earlier tap."""
    box = page.box(selector)
    point = {"x": box["left"] + 9, "y": box["top"] + 9}
    page.clock = max(getattr(page, "clock", 0) + 1, time.time())
    for number in range(times):
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            touch = {"type": kind, "touchPoints": points, "timestamp": page.clock + 0.2 * number}
            page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
    page.run("return new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))")


def hold(page, key, code):
    for number in range(4):
        down = {"type": "keyDown", "key": key, "text": chr(code), "windowsVirtualKeyCode": code}
        page.driver.execute_cdp_cmd("Input.dispatchKeyEvent", down | {"autoRepeat": number > 0})
    page.driver.execute_cdp_cmd("Input.dispatchKeyEvent", down | {"type": "keyUp", "text": ""})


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
    assert page.told == [str(review.table), "vistax train pets"]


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
        tap(page, button)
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


def test_the_rows_about_new_images_are_saved_as_they_were(make):
    review = make()
    rows = [
        (*COLUMNS, "source", "chosen"),
        ("reject", "row0", "", "cat", "", "one.npz", "check"),
        ("reject", "row0", "", "dog", "", "one.npz", "check"),
        ("label", "row0", "", "fox", "", "one.npz", "check"),
        ("label", "row0", "", "owl", "", "two.npz", "improve"),
        ("label", "row0", "", "", "", "one.npz", "check"),
        ("label", "cat/0.png", "", "dog", "sha256:0e5", "cat", "check"),
    ]
    review.table.write_text("".join(map(format_row, rows)))
    before, page = read_decisions(review.table), review.open()
    page.press("d")
    assert decisions(page) == ["Drop cat/0.png"]
    review.save()
    assert read_decisions(review.table)[:-1] == before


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


def test_unsaved_decisions_outlive_a_reload_a_tab_and_a_new_build(make, chromium):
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
def test_storage_that_is_full_or_blocked_loses_nothing(make, chromium, refused):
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


def test_applying_the_first_of_two_saves_leaves_the_later_decisions_pending(make):
    review = make()
    page = review.open()
    page.press("kk")
    review.save()
    page.press("d", "5")
    page.one("button[aria-label='Withdraw: Keep cat/1.png']").click()
    second = review.download()
    assert states(review.open()) == {
        "Keep cat/0.png": "Applied",
        "-Keep cat/1.png": "Pending: needs a run",
        "Drop dog/0.png": "Pending: needs a run",
    }
    second.rename("corrections (1).tsv")
    assert states(review.open()) == {"Keep cat/0.png": "Applied", "Drop dog/0.png": "Applied"}


def test_a_table_that_is_deleted_stays_deleted_though_the_page_never_saw_it_applied(make):
    review = make()
    review.open().press("kd")
    review.save()
    review.run()
    review.table.unlink()
    assert decisions(review.open()) == []


def test_a_tab_from_before_a_run_saves_what_that_run_applied(make):
    review = make()
    review.open().press("k")
    review.table.write_text("action\tpath\ndrop\tdog/3.png\n")
    review.run()
    assert review.save() == [("drop", "dog/3.png", "", ""), ("keep", "cat/0.png", "cat", "")]


def test_what_a_table_from_an_older_page_took_away_can_be_restored(make):
    review = make()
    review.open().press("k")
    older = review.download()
    review.table.write_text("action\tpath\ndrop\tdog/3.png\n")
    review.run()
    older.replace(review.table)
    page = review.open()
    assert "1 decision lost" in page.each("#status")[0]
    assert states(page)["-Drop dog/3.png"].startswith("Lost")
    page.one("button[aria-label^=Restore]").click()
    assert [row[0] for row in review.save()] == ["keep", "drop"]


def test_a_draft_belongs_to_the_images_and_not_to_their_folders_name(make):
    review = make()
    review.open().press("1", "a")
    own = review.digests
    review.digests = [f"{digest}ff" for digest in own]
    assert decisions(review.open()) == []
    review.title, review.digests = "renamed", [*own[:-3], "a1", "a2", "a3"]
    assert decisions(review.open()) == ["Merge “puppy” into “dog”"]


def test_a_double_tap_acts_once(make):
    page = make().open(PHONE)
    tap(page, "#answer-d", times=2)
    tap(page, "#answer-m")
    tap(page, "#option0", times=2)
    assert page.each("#choice-title")[0].startswith("A new name for “cat”")
    tap(page, "#chooser form button")
    assert decisions(page) == ["Drop cat/0.png"]


def test_a_held_key_or_a_space_answers_nothing_unseen_and_shift_redoes(make):
    page = make().open()
    page.run("byId('answer-d').focus()")
    hold(page, "Enter", 13)
    page.one("#answer-k").click()
    page.press(" ", ENTER)
    page.press("m", "cat")
    hold(page, "Enter", 13)
    page.press("\ue00c")
    page.press("\ue009", "z")
    assert page.each("#status") == ["Undone: Keep cat/1.png"]
    page.press("\ue009", "\ue008", "z")
    assert decisions(page) == ["Drop cat/0.png", "Keep cat/1.png"]


def test_dropping_a_misfiled_copy_spares_the_original(make):
    review = make()
    review.digests[0] = review.digests[7]
    review.open().press("d")
    assert review.save() == [("drop_copy", "cat/0.png", "cat", "")]
    assert review.categories()[0] is None and review.categories()[7] == "dog"


def test_a_chosen_label_holds_after_a_merge_is_withdrawn(make):
    review = make()
    review.table.write_text("action\tcategory\tto\nmerge\tcat\tpuppy\n")
    page = review.open()
    page.press("o", "puppy", ENTER, "5")
    page.one("button[aria-label^='Withdraw: Merge']").click()
    page.press("2")
    assert page.each("h3 b")[0] == "cat"
    page.press("o", "puppy", ENTER)
    review.save()
    assert review.categories()[:4] == ["puppy", "puppy", "cat", "cat"]


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [
        (["fish", ENTER], "fish"),
        (["Crayfish", ENTER], "crayfish"),
        (["Crayfish", DOWN, ENTER], "Crayfish"),
        (["cray", ENTER], None),
        (["cray", DOWN, ENTER], "crayfish"),
        (["cray", DOWN, DOWN, ENTER], "cray"),
    ],
)
def test_enter_takes_the_name_that_was_typed(make, keys, chosen):
    page = make(names=("cat", "crayfish", "dog"), pictures=False).open()
    page.press("o", *keys)
    assert decisions(page) == [f"Relabel cat/0.png as “{chosen}”"] * bool(chosen)


def test_the_chooser_lists_and_counts_every_category(make):
    page = make(names=[f"kind {k}" for k in range(30)], pictures=False).open(PHONE)
    page.press("o")
    assert len(page.each("#choices > *")) == 30
    assert page.each("#choice-count") == ["30 categories. Scroll for more, or type."]


def test_a_decision_has_its_picture_and_leads_back_to_its_question(make):
    review = make()
    review.open().press("d", "1", "a")
    review.save()
    page = review.open()
    page.press("k")
    for number, heading in enumerate([["cat/1.png"], [], ["cat/0.png"]], 1):
        page.run("byId('tab-decisions').click()")
        assert len(page.each(f".decisions li:nth-child({number}) img")) == (1 if heading else 2)
        page.run(f"document.querySelector('.decisions li:nth-child({number}) .revisit').click()")
        assert page.each("h2") == heading and page.each("main img")
    page.press("e")
    assert page.box("#enlarged img")["height"] > 600
    page.press(ENTER)
    page.press("k")
    assert states(page)["Keep cat/0.png"] == "Pending: not saved"


@pytest.mark.parametrize("size", [PHONE, LANDSCAPE, (568, 320)])
def test_each_question_starts_with_its_whole_picture_and_the_whole_status(make, size):
    page = make(names=("a very long name " * 4 + "1", "b" * 70, "c")).open(size)
    page.run("byId('view').scrollTop = 99")
    page.press("r")
    assert page.each("#view", "scrollTop") == [0]
    view, picture = page.box("#view"), page.box("figure img")
    assert view["top"] <= picture["top"] and picture["bottom"] <= view["bottom"]
    assert picture["height"] >= 150 and page.box("#answer-d")["bottom"] <= size[1]
    for side in ("Width", "Height"):
        assert page.each("#status", f"scroll{side}") == page.each("#status", f"client{side}")


def test_names_stay_text_in_the_page_and_in_the_table(make):
    names = ('=HYPERLINK("x")', "<img src=x onerror=alert(1)>\t$title\udce9", "__proto__")
    review = make(names=names)
    page = review.open()
    assert page.each("h3 b")[0] == names[0]
    page.press("r", "o", "-1", ENTER, "o", "@</script>", ENTER, "1", "b")
    review.save()
    saved = review.table.read_text(encoding="utf-8-sig")
    rows = [each[: len(COLUMNS)] for each in read_decisions(review.table)]
    assert saved.partition("\n")[2] == "".join(format_row([*row, ""]) for row in rows)
    assert "\t'@</script>" in saved
    table = DecisionTable.read(review.table)
    assert table.checksum() == table.record.saved
    assert review.categories()[:6] == [names[2], "-1", *[names[0]] * 2, "@</script>", names[2]]
    assert "Relabel" in decisions(review.open())[-1]


def test_the_whole_loop_from_vistax_train(tmp_path, visit):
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
    download(page, tmp_path / "downloads").replace(page.told[0])
    features = next((tmp_path / "work/results/descriptors").rglob("shard0.npz"))
    computed = features.stat().st_mtime_ns
    assert "Applying the corrections" in type_in(f"cd / && {page.told[1]}")
    used = result(tmp_path / "work", "images.tsv")
    assert (
        all(Path(row["path"]).name.startswith(row["category"]) for row in used) and len(used) == 60
    )
    assert features.stat().st_mtime_ns == computed
    page.driver.refresh()
    assert "blue/red0.png" not in page.each("h2") and not page.one("#undo").is_enabled()
    assert decisions(page) == ["Relabel blue/red0.png as “red”"]
