"""Small PNG files that hold nothing but 8-bit pixels, as scanned symbols and tiles often do.

For these, Pillow spends four times as long on opening the file as on decoding it.
"""

import struct

import numpy as np

MAX_BYTES = 2**16
# The signature and the header chunk; then the length and the name of the chunk after it.
START = struct.Struct(">16sIIBB7xI4s")
SIGNATURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
GREY, RGB = 0, 2
END_BYTES = 16  # the pixels' checksum, and the closing chunk


def plain_pixels(content: bytes, max_side: int) -> np.ndarray | None:
    """The pixels of a whole file, if it is such a PNG and no side is longer than `max_side`."""
    if not content.startswith(SIGNATURE) or len(content) < START.size:
        return None
    _, width, height, depth, colours, length, name = START.unpack_from(content)
    has_only_pixels = name == b"IDAT" and START.size + length + END_BYTES == len(content)
    if not (has_only_pixels and depth == 8 and colours in (GREY, RGB)):
        return None
    if max(width, height) > max_side:
        return None
    import imagecodecs

    try:
        return imagecodecs.png_decode(content)
    except imagecodecs.PngError:
        return None  # Pillow will say what is wrong
