"""Bring colours to sRGB through the ICC profile that a file embeds."""

import io
from functools import lru_cache
from itertools import product

import numpy as np
from PIL import Image, ImageCms

RGB_MODES = ("RGB", "RGBA", "RGBX", "P", "PA", "YCbCr")
# The many sRGB profiles in use differ from each other by rounding, on average by less than this.
SRGB_TOLERANCE = 1.0


def to_srgb(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """The transform that the image's RGB needs; None if it is sRGB already, or is not RGB."""
    embedded = image.info.get("icc_profile")
    if not embedded or not isinstance(embedded, bytes) or image.mode not in RGB_MODES:
        return None
    return _from_rgb(embedded)


def as_printed(image: Image.Image) -> Image.Image:
    """CMYK as RGB through its profile, without which inks come out far too bright."""
    embedded = image.info.get("icc_profile")
    transform = _transform(embedded, "CMYK") if embedded else None
    return transform.apply(image) if transform else image.convert("RGB")


@lru_cache(maxsize=64)
def _from_rgb(embedded: bytes) -> ImageCms.ImageCmsTransform | None:
    if (transform := _transform(embedded, "RGB")) is None:
        return None
    colours = np.array([list(product(range(0, 256, 51), repeat=3))], np.uint8)
    shown = np.asarray(transform.apply(Image.fromarray(colours)), float)
    return transform if np.abs(shown - colours).mean() >= SRGB_TOLERANCE else None


@lru_cache(maxsize=64)  # a collection has few profiles, and a transform takes long to build
def _transform(embedded: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.getOpenProfile(io.BytesIO(embedded))
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None  # viewers ignore a damaged profile too
