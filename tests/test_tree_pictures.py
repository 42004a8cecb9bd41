import io
import re
import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image
from scipy import sparse

from vistax.collection.decoding.thumbnails import thumbnail
from vistax.errors import UserError
from vistax.plots import dendrogram
from vistax.plots.branches import branch_colours, top_branches
from vistax.plots.confused_pairs import draw_pairs
from vistax.plots.palette import GREY
from vistax.plots.style import paper_style, save
from vistax.plots.text import plain
from vistax.plots.tree_top import top_of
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


def balanced(count):
    inner = [(node, node + 1) for node in range(0, 2 * count - 2, 2)]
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
    texts = figure.axes[0].texts[:count]
    anchors = np.array([text.get_position() for text in texts])
    assert [text.get_text() for text in texts] == list(chain(count).names)
    assert figure.get_size_inches().max() < 13
    assert 6.5 <= texts[0].get_size() <= np.hypot(*np.diff(anchors, axis=0).T).min()
    for text in texts[::8] + figure.axes[0].texts[count:]:
        assert all(figure.bbox.contains(*point) for point in text.get_window_extent().corners())


def test_colours_look_past_a_stray_at_the_root():
    tree = parse_newick("(stray,(((a,b),(c,d)),((e,f),(g,h))));", "t")
    stray, a, b, *_, h = branch_colours(tree)[:9]
    assert stray == GREY != a == b != h != GREY


def test_the_key_names_each_colour(tmp_path):
    tree = parse_newick("((panda,duck,swan,goose),(bus,car,van,tram)vehicles);", "t")
    affinity = sparse.csr_array(([3.0, 2, 2], ([2, 1, 0], [3, 2, 1])), (8, 8))
    dendrogram.draw_tree(tree, tmp_path / "tree.pdf", affinity=affinity)
    key = pdf_text(tmp_path / "tree.pdf").split("Colours")[1]
    assert " ".join(key.split()) == "swan, duck and 2 more vehicles (4)"


def test_no_two_branches_share_a_colour():
    pairs = ",".join(f"(a{k},b{k})" for k in range(12))
    colours = list(top_branches(parse_newick(f"({pairs});", "t")).values())
    assert len(set(colours)) == len(colours) == 8


@pytest.mark.parametrize(
    "tree",
    [balanced(5000), chain(3000), Tree(chain(900).names, ((),) * 900 + (tuple(range(900)),))],
    ids=["balanced", "chain", "flat"],
)
def test_the_top_of_a_large_tree_fits_a_page_and_counts_every_category(tmp_path, tree):
    top = top_of(tree, str)
    lines = len(top.tree.names)
    assert lines <= 64
    assert top.sizes[:lines].sum() == top.sizes[-1] == len(tree.names)
    dendrogram.draw_tree(tree, tmp_path / "tree.pdf")
    text = pdf_text(tmp_path / "tree.pdf").split("Colours")[0].replace(",", "")
    assert f"The top of a tree of {len(tree.names)} categories" in text
    in_groups = sum(int(more) + 2 for more in re.findall(r"and (\d+) more", text))
    assert in_groups + sum(map(int, re.findall(r"(\d+) other", text))) == len(tree.names)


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
