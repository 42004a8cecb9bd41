"""Pictures for a browser. Each is decoded and encoded anew, so no other file can be served."""

import io

from PIL import Image

from vistax.collection.decoding.decode import read_picture

MAX_SIDE = 2048
QUALITY = 90


def as_jpeg(path: str, side: int) -> bytes:
    """At most `side` pixels either way, whatever its format. Raises `UnreadableImage`."""
    pixels = read_picture(path, max(16, min(side, MAX_SIDE)), colour=True, quick=True)
    Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG", quality=QUALITY, subsampling=0)
    return jpeg.getvalue()
