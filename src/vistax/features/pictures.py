"""The pictures that features start from: files, or arrays of pixels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from vistax.collection.decoding.decode import UnreadableImage, read_picture, render
from vistax.collection.decoding.depth import Scale
from vistax.features.methods import Description
from vistax.features.options import SiftSettings
from vistax.progress import mapped

Picture = str | np.ndarray | Image.Image  # an array holds uint8 pixels
Result = TypeVar("Result")
Describe = Callable[[Sequence[Picture], Any, int], Iterator[Description | UnreadableImage]]


def from_pictures(
    function: Callable[[np.ndarray], Result],
    images: Sequence[Picture],
    max_side: int,
    colour: bool,
    threads: int,
    scale: Scale,
) -> Iterator[Result | UnreadableImage]:
    """The function of each image's pixels, in order. One bad file does not stop the rest."""

    def one(image: Picture) -> Result | UnreadableImage:
        if isinstance(image, np.ndarray | Image.Image):
            own = Image.fromarray(image) if isinstance(image, np.ndarray) else image.copy()
            return function(np.array(render(own, max_side, "RGB" if colour else "L", scale=scale)))
        try:
            pixels = read_picture(image, max_side, colour, scale=scale)
        except UnreadableImage as error:
            return error
        return function(pixels)

    return mapped(one, images, threads, "images")


def for_each_picture(colour: bool) -> Callable[[Callable[..., Description]], Describe]:
    """Make a feature's `describe` step of a function of one picture's pixels and the settings."""

    def step(describe: Callable[..., Description]) -> Describe:
        return lambda images, settings, threads: from_pictures(
            lambda pixels: describe(pixels, settings),
            images,
            settings["max_side"],
            colour,
            threads,
            settings.get("pixel_scale"),
        )

    return step


@for_each_picture(colour=False)
def grey(picture: np.ndarray, settings: SiftSettings) -> Description:
    """The picture itself. For VLAD, it takes half the space of SIFT's cells at all scales."""
    return [picture]


def all_readable(results: Iterable[Result | UnreadableImage]) -> Iterator[Result]:
    for result in results:
        if isinstance(result, UnreadableImage):
            raise result
        yield result
