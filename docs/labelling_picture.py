"""Make labelling.png: the labelling page on the synthetic demo, with a simulated person's labels.

It needs Chromium and its driver, as the tests of the pages do.
"""

import io
import os
import sys
import tempfile
from pathlib import Path

from PIL import Image

from vistax.collection.sources.demo import draw_demo

DOCS = Path(__file__).resolve().parent
sys.path.append(str(DOCS.parent / "tests"))
from browser import start_chromium  # noqa: E402
from serving import vistax_label  # noqa: E402
from test_label_page import Labelling  # noqa: E402

SIZE, CATEGORY = (1100, 670), "round spoked"
LEFT = 21  # unchecked images of each category: fewer than a screen holds


def draw_week():
    """Three hauls of the demo's images. Gives each one's outline and filling, in order."""
    draw_demo("demo", seed=0)
    truth = {}
    for number, image in enumerate(sorted(Path("demo").glob("*/*.png"))[::4]):
        path = Path(f"week1/haul{number % 3}/{number:04}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        truth[str(image.replace(path))] = " ".join(image.parent.name.split()[:2])
    return [truth[path] for path in sorted(truth)]


def main():
    truth = draw_week()
    with vistax_label("week1", "--features", "spm") as server, start_chromium() as driver:
        first = [k for k, name in enumerate(truth) if truth[k:].count(name) > LEFT]
        verdicts = [{"image": k, "category": truth[k], "isRight": True} for k in first]
        server.wait_until_read().ask("verdicts", verdicts=verdicts)
        server.answer(server.next_screen(category="square ringed", size=LEFT + 1), truth)
        page = Labelling(driver, server.address, SIZE)
        page.check(CATEGORY)
        for place, image in enumerate(page.settle()):
            if truth[image] != CATEGORY:
                page.click(".face", place)
        page.click("#figures")  # takes the pointer off the pictures
        picture = Image.open(io.BytesIO(driver.get_screenshot_as_png())).convert("RGB")
    picture.quantize(128).save(DOCS / "labelling.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
