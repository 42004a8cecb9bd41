"""Small pictures to show beside a category's name."""

import io
from pathlib import Path

from PIL import Image

from vistax.collection.decoding.decode import read_picture

QUALITY = 75


def thumbnail(path: str | Path, side: int) -> bytes:
    """The upright picture as a JPEG with no metadata, at most `side` pixels either way."""
    picture = Image.fromarray(read_picture(path, side, colour=True, quick=True))
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=QUALITY, optimize=True)
    return jpeg.getvalue()
