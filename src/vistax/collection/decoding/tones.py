"""Turn any of Pillow's modes into the 8-bit grey or RGB picture that a viewer shows."""

import numpy as np
from PIL import Image

from vistax.collection.decoding.depth import Scale, eight_bits, is_deep_grey
from vistax.collection.decoding.profiles import as_printed

# A drawing with nothing darker than this would all but vanish on white.
FAINT = 215


def as_seen(image: Image.Image, mode: str, scale: Scale) -> Image.Image:
    """The image in `mode`, "L" or "RGB", with nothing transparent left."""
    if is_deep_grey(image):
        image = _from_deep_grey(image, scale)
    elif image.mode == "CMYK":
        image = as_printed(image)
    elif image.mode in ("LAB", "YCbCr", "HSV"):
        image = image.convert("RGB")
    if image.has_transparency_data:
        return _flatten(image, mode)
    return image if image.mode == mode else image.convert(mode)


def _flatten(image: Image.Image, mode: str) -> Image.Image:
    """The image on white or, if it is so light that it would vanish there, on black."""
    image = image.convert("LA" if image.mode in ("La", "LA") else "RGBA")
    alpha = image.getchannel("A")
    if alpha.getextrema()[0] == 255:
        return image.convert(mode)

    def on(ground: str, mode: str) -> Image.Image:
        page = Image.new(mode, image.size, ground)
        page.paste(image.convert(mode), mask=alpha)
        return page

    # The ground is chosen in grey, so that it is the same with and without colour.
    ground, grey = "white", on("white", "L")
    if (darkest := np.asarray(grey).min()) >= FAINT:
        dark = on("black", "L")
        if np.asarray(dark).max() > 255 - darkest:
            ground, grey = "black", dark
    return grey if mode == "L" else on(ground, mode)


def _from_deep_grey(image: Image.Image, scale: Scale) -> Image.Image:
    samples = np.asarray(image)
    result = Image.fromarray(eight_bits(samples, scale))
    if (key := image.info.get("transparency")) is not None:
        result.putalpha(Image.fromarray(samples != key))
    return result
