"""HEIC and other HEIF pictures, for which pillow-heif is imported when the first one is met.

Its wheels bundle x265, which is under the GPL, so whoever ships vistax may leave it out.
"""

import threading
from functools import cache
from typing import BinaryIO

from PIL import Image, ImageFile, UnidentifiedImageError

# The brands that follow "ftyp" at the start of a file. AVIF's own are left to Pillow.
BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs", b"mif1", b"msf1")
_registering = threading.Lock()


class NoHeifReader(Exception):
    def __str__(self) -> str:
        return "a HEIC picture: run `pip install pillow-heif`, or convert it to JPEG"


def open_image(file: BinaryIO, formats: tuple[str, ...]) -> ImageFile.ImageFile:
    """Open the file in one of Pillow's own `formats`, or else as HEIF."""
    try:
        return Image.open(file, formats=formats)
    except UnidentifiedImageError:
        file.seek(0)
        start = file.read(12)
        if start[4:8] != b"ftyp" or start[8:] not in BRANDS:
            raise
    with _registering:
        _register_reader()
    return Image.open(file, formats=["HEIF"])


@cache
def _register_reader() -> None:
    try:
        import pillow_heif
    except ImportError:
        raise NoHeifReader from None
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
