"""The report in a real browser, from made-up tables."""

import pytest
from browser import DESKTOP, PHONE, chromium, visit  # noqa: F401
from made_up_run import MadeUpRun
from PIL import Image

ODD = '<b>$x$ & "{{ y }}"'
LONG = "long" * 30
ESCAPE = "\ue00c"  # the key, as Selenium types it


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    made = MadeUpRun(tmp_path_factory.mktemp("report"), with_files=True)
    made.add(ODD, 3)
    made.add(ODD, 2, LONG, probability=0.9)
    made.add(LONG, 4)
    made.skip(LONG, "damaged")
    Image.new("RGB", (2400, 1800), "teal").save(figure := made.folder / "confusion_matrix.png")
    return made.page({"confusion_matrix": str(figure)})


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_the_page_fits_the_screen_and_names_stay_text(report, visit, size):  # noqa: F811
    page = visit(report, size)
    assert page.run("return document.documentElement.scrollWidth") <= size[0]
    assert page.box(".lead")["bottom"] < size[1] and "78%" in page.one(".lead").text
    assert page.each("b") == [] and f"Labelled {ODD}." in page.one("#labels").text
    assert set(page.each(".pictures img", "naturalWidth")) == {320}
    assert page.each("nav a", "hash") == [f"#{name}" for name in page.each("section", "id")]
    share = page.box(".bar .single")["width"] / page.box(".bar")["width"]
    assert share == pytest.approx(0.7, abs=0.01)
    assert page.one("#answers .default").text.split() == ["0.95", "70%", "28%", "2%", "4%"]


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_a_figure_is_enlarged_to_its_full_size_and_put_away(report, visit, size):  # noqa: F811
    page = visit(report, size)
    assert page.box("#confusion_matrix img")["width"] < size[0]
    page.one("#confusion_matrix button").click()
    page.until(lambda: page.box("#viewer img")["width"] == 2400)
    page.run("arguments[0].scrollTo(9999, 9999)", page.one("#viewer div"))
    corner, close = page.box("#viewer img"), page.box("#viewer button")
    assert corner["right"] <= size[0] and corner["bottom"] <= size[1]
    assert close["top"] >= 0 and close["right"] <= size[0]
    page.one("#viewer button").click()
    assert page.each("#viewer", "open") == [False]

    page.one("#labels button").send_keys("\n")
    assert page.each("#viewer[open] span") == [f"{ODD}/3.png"]
    page.press(ESCAPE)
    page.until(lambda: page.each("#viewer", "open") == [False])
