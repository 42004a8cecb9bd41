"""Draw the demo: badges whose outline, filling, shape and mark form a planted hierarchy."""

from pathlib import Path

import cv2
import numpy as np

from vistax.collection.sources.demo_categories import CATEGORIES, IMAGES_PER_CATEGORY, planted_path
from vistax.seeds import generator

SIDE = 96
RADIUS = 33.0
SUBPIXEL_BITS = 4
BEARINGS = {"east": 0.0, "south": 0.5 * np.pi, "west": np.pi, "north": 1.5 * np.pi}


def _ring(corners: int, start: float = 0.0) -> np.ndarray:
    """(corners, 2) points on the unit circle."""
    angles = start + np.arange(corners) * 2 * np.pi / corners
    return np.column_stack([np.cos(angles), np.sin(angles)])


OUTLINES = {"round": _ring(32), "square": 1.3 * _ring(4, np.pi / 4)}
# Rays at the angles that each outline lacks would blur the top split, so they follow its edges.
SPOKES = {"round": _ring(4, np.pi / 4), "square": _ring(4)}


def draw_demo(folder: str | Path, seed: int) -> None:
    """Write one subfolder of PNG files per category. The seed decides every pixel."""
    for name in CATEGORIES:
        category = Path(folder) / name
        category.mkdir(parents=True, exist_ok=True)
        random = generator(seed, "demo", name)
        for number in range(IMAGES_PER_CATEGORY):
            _, png = cv2.imencode(".png", _draw_badge(name, random))
            (category / f"{number:02}.png").write_bytes(png.tobytes())


def _draw_badge(name: str, random: np.random.Generator) -> np.ndarray:
    outline, filling, shape, bearing = planted_path(name)
    paper = random.uniform(170, 225)
    ink = paper - random.uniform(90, 150)
    page = np.full((SIDE, SIDE), paper, np.uint8)

    # Wide and tall overlap a little, and neighbouring bearings more, so that mistakes are many
    # among close relatives and few among distant ones.
    stretch = np.exp(random.normal(0.13 if shape == "wide" else -0.13, 0.085))
    direction = BEARINGS[bearing] + random.normal(0, 0.53)
    tilt = random.normal(0, 0.06)
    rotation = np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])
    pose = RADIUS * random.uniform(0.92, 1.06) * np.diag([stretch, 1 / stretch]) @ rotation
    centre = SIDE / 2 + random.normal(0, 2, 2)

    def fixed(points: np.ndarray) -> list[np.ndarray]:
        return [np.rint((points @ pose + centre) * 2**SUBPIXEL_BITS).astype(np.int32)]

    def stroke(points: np.ndarray, shade: float, width: int) -> None:
        cv2.polylines(page, fixed(points), True, (shade,), width, cv2.LINE_AA, SUBPIXEL_BITS)

    for _ in range(random.integers(2, 6)):
        start = random.uniform(-1.4, 1.4, 2)
        scratch = np.array([start, start + random.normal(0, 0.4, 2)])
        stroke(scratch, paper - random.uniform(20, 70), 1)
    stroke(OUTLINES[outline], ink, 2)
    stroke(0.8 * OUTLINES[outline], ink, 1)
    # Some fillings have faded away, which ties the two sides of the second split together.
    faded = paper + (ink - paper) * np.clip(random.uniform(-0.1, 2), 0, 1)
    if filling == "ringed":
        stroke(random.uniform(0.25, 0.4) * OUTLINES[outline], faded, 1)
    else:
        for spoke in SPOKES[outline]:
            stroke(np.outer([0, random.uniform(0.3, 0.5)], spoke), faded, 1)
    mark = 0.68 * _ring(1, direction) + random.uniform(0.2, 0.28) * OUTLINES[outline]
    cv2.fillPoly(page, fixed(mark), (ink,), cv2.LINE_AA, SUBPIXEL_BITS)

    grain = random.uniform(2, 5) * random.standard_normal(page.shape, np.float32)
    return np.clip(cv2.GaussianBlur(page, (3, 3), 0.6) + grain, 0, 255).astype(np.uint8)
