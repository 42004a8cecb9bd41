"""The taxonomy page, in real Chromium."""

import html
import io
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from browser import DESKTOP, PHONE, chromium, visit  # noqa: F401
from PIL import Image
from scipy import sparse
from test_tree_pictures import CONFUSION, NAMES, TREE, balanced, chain, jpeg, pdf_text

from vistax.classify.held_out import HeldOut
from vistax.collection.dataset.labelled import Dataset
from vistax.pages.tree.page import leaf_pictures, typical_first, write_page
from vistax.taxonomy.newick import parse_newick

Keys = pytest.importorskip("selenium.webdriver").Keys
ANIMALS = parse_newick(
    "(((giant panda,(oystercatcher,(goose,swan))0.6)0.95,(caterpillar,snail)other)animals,"
    "((wild cat,cat)cats,(unicycle,bus)other));",
    "t",
)
BIRDS = "swan, goose and 2 more"
AFFINITY = sparse.csr_array(([5.0, 2, 1], ([2, 1, 0], [3, 3, 1])), (10, 10))
SELECTED = "[aria-selected=true]"
both_sizes = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])


@pytest.fixture
def show(visit, tmp_path):  # noqa: F811
    def show(tree=ANIMALS, confusion=None, size=DESKTOP, fragment="", title="", counts=False):
        pictures = dict.fromkeys(tree.names, (jpeg(),) * 3)
        affinity = AFFINITY if tree is ANIMALS else None
        write_page(tree, tmp_path / "tree.html", confusion, pictures, title, affinity, counts)
        return visit(tmp_path / "tree.html", size, fragment)

    return show


def row(name):
    return f'.row[title="{name}"]'


def selection(page):
    assert page.each(f"{SELECTED} .name") == page.each("aside h2")
    return "".join(page.each("aside h2"))


def in_view(page, selector):
    box, view = page.box(selector), page.box("#view")
    return view["top"] - 1 <= box["top"] and box["bottom"] <= view["bottom"] + 1


def test_names_stay_text(show):
    page = show(TREE, CONFUSION, title="</title><i>$style</i>")
    page.one(".leaf").click()
    assert page.each(".leaf .name") == list(NAMES)
    assert page.each("title") == page.each("h1") == ["</title><i>$style</i>"]
    assert page.each("b, i") == []
    assert page.each(".group .note") == ["", "95%", "75%", "40%", "80%"]


def test_few_images_are_counted_and_an_untested_category_says_so(show):
    counts = 2 * np.eye(len(NAMES))
    counts[0], counts[1, :2] = 0, (1, 1234)
    page = show(TREE, sparse.csr_array(counts), counts=True)
    page.one(".leaf").click()
    assert page.each("#details > p") == ["None of its images was tested."]
    assert page.each("#taken-for") == [] and page.each("#taken-from .note") == ["1 of 1,235"]
    page.one("#taken-from .link").click()
    assert page.each("#details > p") == ["Recognised: 1,234 of 1,235"]


def test_a_category_shows_its_pictures_confusions_and_path(show):
    page = show(TREE, sparse.csr_array(CONFUSION), PHONE)
    page.one(".leaf").click()
    assert page.each("#taken-for .name") == [NAMES[1], NAMES[4]]
    assert page.each("#taken-for .note") == ["30.0%", "10.0%"]
    assert page.each("#details > p") == ["Recognised: 60.0%"]
    assert page.each("#path .name") == page.each(".group .name")[:2]
    assert page.each("#details > .pictures img", "naturalWidth") == [30] * 3
    page.one("#taken-for .link").click()  # it is low in the panel, which has to scroll
    assert selection(page) == NAMES[1]
    assert page.each("#taken-from .name") == [NAMES[0]]
    assert page.each("#panel", "scrollTop") == [0]
    assert page.one("#key").is_displayed()


@both_sizes
def test_a_group_is_selected_and_folded_and_keeps_its_name(show, size):
    page = show(size=size)
    page.one(row(BIRDS)).click()
    assert selection(page) == BIRDS
    assert page.each("#typical .name") == ["swan", "goose", "oystercatcher"]
    assert page.each("#path .name")[1:] == ["animals"]
    page.one(row("giant panda")).click()
    page.one(f"{row(BIRDS)} .fork").click()
    assert page.each(row("giant panda")) == []
    assert selection(page) == BIRDS


def test_the_arrow_keys(show):
    page = show()
    page.press(Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.RIGHT)
    assert selection(page) == "giant panda"
    page.press(Keys.LEFT, Keys.LEFT, Keys.DOWN)
    assert (selection(page), page.each(row("swan"))) == ("other", [])
    page.press(Keys.UP, " ", Keys.END)
    assert (selection(page), len(page.each(row("swan")))) == ("bus", 1)
    assert in_view(page, SELECTED)
    page.press("/")
    page.press("snail")
    assert selection(page) == "snail"


def test_search_puts_whole_words_first_and_leaves_nothing_behind(show):
    page = show()
    page.one("#fold").click()
    before = page.each(".row .name")
    page.one("#search").send_keys("CÀT")
    visited = []
    for _ in range(5):
        visited.append(selection(page))
        page.press(Keys.ENTER)
    assert visited == ["cat", "wild cat", "cats", "caterpillar", "oystercatcher"]
    page.press(Keys.BACKSPACE * 3, "unic")
    assert selection(page) == "unicycle"
    page.press("orn")
    assert (selection(page), page.each("#status")) == ("", ["No match"])
    assert page.each(".row .name") == before
    page.press(Keys.BACKSPACE * 7, ".*")
    assert page.each("#status") == ["No match"]


@pytest.mark.parametrize("query", [BIRDS, "Goose, swan and"])
def test_search_finds_a_group_that_is_named_after_its_members(show, query):
    page = show()
    page.one("#search").send_keys(query)
    assert selection(page) == BIRDS


def test_long_names_are_whole_on_a_phone_and_a_match_stays_in_view(show):
    names = [f"siphonophore_calycophoran_sphaeronectes_stem_{k}" for k in range(64)]
    page = show(replace(balanced(64), names=tuple(names)), size=PHONE)
    page.one("#unfold").click()
    page.one("#search").send_keys("stem_41")
    assert selection(page) == names[41]
    assert in_view(page, SELECTED)
    shown, needed = (page.each(".row .name", f"{kind}Height") for kind in ("client", "scroll"))
    assert shown == needed
    assert all(map(int.__ge__, page.each(".row", "offsetHeight"), needed))
    assert max(needed) > 44
    place = page.box(SELECTED)["top"]
    page.until(lambda: "stem_41" in page.run("return location.hash"))
    page.driver.refresh()
    assert page.box(SELECTED)["top"] == pytest.approx(place, abs=2)


def test_the_address_is_a_link_and_a_reload_forgets_nothing(show):
    page = show()
    page.one(f"{row('animals')} .fork").click()
    page.one(row("cat")).click()
    page.one(row("other")).click()
    rows, fragment = page.each(".row .name"), page.run("return location.hash")
    page.driver.refresh()
    assert (selection(page), page.each(".row .name")) == ("other", rows)
    page.driver.back()
    page.until(lambda: page.each("aside h2") == ["cat"])
    assert show(fragment=fragment).each("#parts .name") == ["unicycle", "bus"]
    assert show(fragment="#name=yeti").each("#status") == ["This tree has no “yeti”"]


def test_a_deep_tree_has_names_on_a_phone(show):
    page = show(chain(1623), size=PHONE)
    page.one("#search").send_keys("080\n")
    assert page.each("#status") == ["2 of 12, Enter for the next"]
    assert selection(page) == "kind 0801"
    assert in_view(page, SELECTED)
    assert len(page.each("#path .link")) == 6
    name = page.box(f"{SELECTED} .name")
    assert name["left"] < PHONE[0] / 2 < name["right"] < PHONE[0]
    assert page.run("return document.documentElement.scrollWidth") == PHONE[0]


def test_a_large_tree_has_rows_only_near_the_screen(show):
    page = show(balanced(4096))
    page.one("#unfold").click()
    page.run("document.getElementById('view').scrollTop = 1e9")
    page.until(lambda: page.each(row("kind 4095")))
    assert in_view(page, row("kind 4095"))
    assert len(page.each(".row")) < 80


def test_printing_has_every_unfolded_row(show, tmp_path):
    tree = balanced(100)
    page = show(tree, size=PHONE)
    page.one("#unfold").click()
    page.print_to(tmp_path / "page.pdf")
    lines = {line.strip() for line in pdf_text(tmp_path / "page.pdf").splitlines()}
    assert set(tree.names) <= lines


def test_inside_a_frame_it_works_and_leaves_the_outer_page_alone(visit, tmp_path):  # noqa: F811
    write_page(balanced(200), tmp_path / "tree.html", None)
    inner = html.escape((tmp_path / "tree.html").read_text(encoding="utf-8"))
    frame = f'<iframe style="width: 900px; height: 500px; margin-bottom: 200vh" srcdoc="{inner}">'
    (tmp_path / "outer.html").write_text(f"<meta charset=utf-8>{frame}</iframe>", encoding="utf-8")
    page = visit(tmp_path / "outer.html")
    page.driver.switch_to.frame(0)
    page.one("#search").send_keys("0199")
    page.one("#path .link").click()
    assert selection(page).endswith("198 more")
    page.driver.switch_to.default_content()
    assert page.run("return [location.hash, scrollY]") == ["", 0]


def test_a_sparse_confusion_is_never_made_dense(tmp_path):
    count = 4000
    confusion = sparse.csr_array(sparse.eye_array(count) + sparse.eye_array(count, k=1))
    tracemalloc.start()
    write_page(balanced(count), tmp_path / "tree.html", confusion, affinity=confusion)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < np.float32().nbytes * count**2 / 2


@pytest.mark.parametrize(("count", "each", "side"), [(10, 4, 96), (1000, 1, 96), (20902, 1, 40)])
def test_more_categories_get_fewer_and_smaller_pictures(tmp_path, count, each, side):
    Image.new("RGB", (200, 200)).save(tmp_path / "a.png")
    rows = [{"path": tmp_path / "a.png", "category": "0"}] * 5
    pictures = leaf_pictures(rows, list(map(str, range(count))))["0"]
    assert [Image.open(io.BytesIO(picture)).width for picture in pictures] == [side] * each


def test_a_category_is_pictured_by_its_surest_images_and_last_by_a_suspect():
    paths = ["a crayfish", "never held out", "faint", "clear"]
    images = Dataset([{"path": p, "category": "llama"} for p in paths], ("llama", "crayfish"))
    best_first, scores = np.array([[1, 0], [0, 1], [0, 1]]), np.array([[9, 3], [-1, -2], [2, 0]])
    held_out = HeldOut(np.array([0, 2, 3]), np.zeros(3, int), best_first, scores)
    assert [row["path"] for row in typical_first(images, held_out)] == paths[::-1]
