"""Read the 16-bit colour of PNG, PPM and JPEG 2000 files, of which Pillow keeps the high byte."""

from typing import BinaryIO

import numpy as np
from PIL import Image, ImageFile

from vistax.collection.decoding.depth import Scale, eight_bits, from_bands

# A JPEG 2000 code stream starts with these markers, and gives its bit depth at a fixed distance.
CODE_STREAM, DEPTH_OFFSET = b"\xff\x4f\xff\x51", 42


def has_deep_colour(image: ImageFile.ImageFile, file: BinaryIO) -> bool:
    """Whether the file, which Pillow has opened but not loaded, has 16 bits in each colour."""
    if image.format not in ("PNG", "PPM", "JPEG2000") or image.mode not in ("RGB", "RGBA", "LA"):
        return False
    layout = image.tile[0].args
    if image.format == "PNG":
        return ";16" in str(layout)
    if image.format == "PPM":
        return isinstance(layout, tuple) and layout[-1] == 65535
    file.seek(0)
    _, _, header = file.read(2**16).partition(CODE_STREAM)
    return image.mode != "LA" and header[DEPTH_OFFSET - len(CODE_STREAM) :][:1] == bytes([16 - 1])


def deep_colour_samples(image: Image.Image, file: BinaryIO) -> np.ndarray:
    """(height, width, bands): red, green, blue and perhaps alpha."""
    import cv2  # slow to import, and few collections need it here

    if image.format != "PPM":  # which Pillow would decode in Python, sample by sample
        image.load()  # says what is wrong with a damaged file, and reads the metadata at its end
    file.seek(0)
    samples = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if samples is None:
        raise ValueError("its 16-bit samples cannot be read")
    return samples[..., [2, 1, 0, 3][: samples.shape[2]]]  # OpenCV's order is blue, green, red


def read_deep_colour(image: Image.Image, file: BinaryIO, scale: Scale) -> Image.Image:
    """The file's picture in 8 bits, with the profile and orientation that Pillow found."""
    samples = deep_colour_samples(image, file)
    colour = eight_bits(samples[..., :3], scale)
    has_alpha = samples.shape[2] == 4
    picture = (
        from_bands("RGBA", colour, samples[..., 3]) if has_alpha else from_bands("RGB", colour)
    )
    picture.info = {key: value for key, value in image.info.items() if key != "transparency"}
    return picture
