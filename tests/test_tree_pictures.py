import io
import shutil
import subprocess

import numpy as np
import pytest
from browser import chromium, visit  # noqa: F401
from matplotlib.figure import Figure
from PIL import Image

from vistax.errors import UserError
from vistax.figures import dendrogram
from vistax.figures.branches import branch_colours
from vistax.figures.confused_pairs import draw_pairs
from vistax.figures.palette import GREY
from vistax.figures.style import paper_style, save
from vistax.figures.text import plain
from vistax.figures.tree_page import write_page
from vistax.images.thumbnails import thumbnail
from vistax.taxonomy.newick import parse_newick
from vistax.taxonomy.pairs import most_confused
from vistax.taxonomy.tree import Tree

pytestmark = pytest.mark.filterwarnings("error:Glyph")
NAMES = ("<b>x</b>", "a,b;(c)'s", "</script><!--", "$5 & $\\6", "_café", "${title}")
SUPPORT = np.array([np.nan] * 6 + [0.95, 0.4, 0.8, 0.75, np.nan])
TREE = Tree(NAMES, ((),) * 6 + ((0, 1), (2, 3), (4, 5), (7, 8), (6, 9)), support=SUPPORT)
CONFUSION = 6 * np.eye(6)
CONFUSION[0, [1, 4]] = 3, 1


def jpeg():
    file = io.BytesIO()
    Image.new("RGB", (30, 20), "red").save(file, "JPEG")
    return file.getvalue()


def chain(count):
    inner = [(0, 1)] + [(count + step, step + 2) for step in range(count - 2)]
    return Tree(tuple(f"kind {i:04}" for i in range(count)), ((),) * count + tuple(inner))


def pdf_text(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    done = subprocess.run(
        ["pdftotext", "-layout", path, "-"], capture_output=True, encoding="utf-8"
    )
    assert not done.stderr
    return done.stdout


def test_names_are_drawn_as_they_are(tmp_path):
    dendrogram.draw_tree(TREE, tmp_path / "tree.pdf", "$a$ title")
    assert b"/FontFile2" in (tmp_path / "tree.pdf").read_bytes()
    text = pdf_text(tmp_path / "tree.pdf")
    assert all(words in text for words in (*NAMES, "$a$ title", "Support"))


def test_any_character_is_drawn_or_escaped(tmp_path):
    tree = Tree(("two\nlines", "caf\udce9", "猫", "\U0010fffd"), ((),) * 4 + ((0, 1, 2, 3),))
    dendrogram.draw_tree(tree, tmp_path / "tree.pdf")
    text = pdf_text(tmp_path / "tree.pdf")
    assert all(words in text for words in (r"two\nlines", r"caf\xe9", r"\U0010fffd"))
    assert "猫" in text or r"\u732b" in text


def test_a_legend_keeps_a_name_that_opens_with_an_underscore():
    with paper_style():
        axes = Figure().subplots()
        axes.plot([0, 1], label=plain("_x"))
        assert len(axes.legend().get_texts()) == 1


@pytest.mark.parametrize("kind", ["pdf", "png", "svg"])
def test_the_same_tree_gives_the_same_bytes(tmp_path, monkeypatch, kind):
    for name, date in (("a", "0"), ("b", "1000000")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", date)
        dendrogram.draw_tree(TREE, tmp_path / f"{name}.{kind}")
    assert (tmp_path / f"a.{kind}").read_bytes() == (tmp_path / f"b.{kind}").read_bytes()


def test_an_unknown_format_is_explained(tmp_path):
    with pytest.raises(UserError, match=r"\.pdf, \.png or \.svg"):
        save(Figure(), tmp_path / "tree.doc")


@pytest.mark.parametrize("count", [2, 40, 256])
def test_names_are_legible_apart_and_on_the_page(monkeypatch, count):
    figures = []
    monkeypatch.setattr(dendrogram, "save", lambda figure, path: figures.append(figure))
    dendrogram.draw_tree(chain(count), "unused.pdf")
    (figure,) = figures
    texts = figure.axes[0].texts
    anchors = np.array([text.get_position() for text in texts])
    assert len(texts) == count
    assert figure.get_size_inches().max() < 12
    assert 6.5 <= texts[0].get_size() <= np.hypot(*np.diff(anchors, axis=0).T).min()
    for text in texts[::8]:
        assert all(figure.bbox.contains(*point) for point in text.get_window_extent().corners())


def test_colours_look_past_a_stray_at_the_root():
    tree = parse_newick("(stray,(((a,b),(c,d)),((e,f),(g,h))));", "t")
    stray, a, b, *_, h = branch_colours(tree)[:9]
    assert stray == GREY != a == b != h != GREY


def test_the_sheet_of_pairs(tmp_path):
    pairs = most_confused(CONFUSION, NAMES, 5)
    (tmp_path / "a.jpg").write_bytes(jpeg())
    image = {"pair": 1, "category": NAMES[0], "path": tmp_path / "a.jpg", "taken_for_other": 1}
    draw_pairs(pairs, [image] * 9, tmp_path / "pairs.pdf")
    draw_pairs([], [], tmp_path / "none.pdf")
    assert all(words in pdf_text(tmp_path / "pairs.pdf") for words in (*NAMES[:2], "30.0%"))
    assert "No category" in pdf_text(tmp_path / "none.pdf")


def test_a_thumbnail_keeps_shape_and_colour(tmp_path):
    Image.new("RGB", (400, 200), "blue").save(tmp_path / "a.png")
    small = Image.open(io.BytesIO(thumbnail(tmp_path / "a.png", 80)))
    assert (small.format, small.size) == ("JPEG", (80, 40))
    np.testing.assert_allclose(small.getpixel((9, 9)), (0, 0, 255), atol=4)


@pytest.fixture
def show(visit, tmp_path):  # noqa: F811
    def show(tree, *arguments):
        write_page(tree, tmp_path / "tree.html", *arguments)
        return visit(tmp_path / "tree.html")

    return show


def test_on_the_page_names_stay_text(show):
    page = show(TREE, CONFUSION, None, "</title><i>$style</i>")
    assert page.each(".leaf .name") == list(NAMES)
    assert page.each("title") == page.each("h1") == ["</title><i>$style</i>"]
    assert page.each("b, i") == []
    assert page.each("#lines text") == ["95", "75", "40", "80"]


def test_folding_and_unfolding(show):
    page = show(TREE, None)
    page.one(".fork[title^='4 categories']").click()
    assert page.each(".row .name") == [*NAMES[:2], "4 categories"]
    page.driver.switch_to.active_element.send_keys(" ")
    assert page.each(".row .name") == list(NAMES)
    page.one("#fold").click()
    page.one(".group").click()
    assert page.each(".row .name") == [*NAMES[:2], "4 categories"]


def test_a_leaf_shows_its_pictures_and_confusions(show):
    page = show(TREE, CONFUSION, {name: [jpeg()] for name in NAMES})
    page.one(".leaf").click()
    assert page.each(".other .name") == [NAMES[1], NAMES[4]]
    assert page.each(".other .note") == ["30.0%", "10.0%"]
    assert page.each(".leaf img", "naturalWidth") == [30] * 6
    page.one(".other").click()
    assert page.each("aside h2") == page.each(".chosen .name") == [NAMES[1]]
    assert page.each(".other .name") == [NAMES[0]]


def test_search_ignores_case_and_accents_and_is_not_a_pattern(show):
    page = show(TREE, CONFUSION)
    for query, found in (("CAFE", [NAMES[4]]), (";(", [NAMES[1]]), (".*", [])):
        page.one("#search").clear()
        page.one("#search").send_keys(query)
        assert page.each(".found .name") == found
    assert page.each("#status") == ["No match"]


def test_a_huge_deep_tree_starts_folded_and_can_be_searched(show):
    page = show(chain(1623), None)
    assert len(page.each(".row")) < 30
    page.one("#search").send_keys("080\n")
    assert page.each("#status") == ["2 of 12, Enter for the next"]
    assert page.each(".chosen .name") == ["kind 0800"]
    box = page.driver.execute_script(
        "return arguments[0].getBoundingClientRect()", page.one(".chosen")
    )
    assert 0 < box["top"] < 600
    assert box["left"] < 600
    page.one("#unfold").click()
    assert len(page.each(".leaf")) == 1623
