"""Read a file as the picture that a person sees in it."""

import contextlib
import os
import stat
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from vistax.collection.decoding.deep_colour import (
    deep_colour_samples,
    has_deep_colour,
    read_deep_colour,
)
from vistax.collection.decoding.depth import TO_VIEW, Scale, is_deep_grey
from vistax.collection.decoding.heif import NoHeifReader, open_image
from vistax.collection.decoding.plain_png import MAX_BYTES, plain_pixels
from vistax.collection.decoding.profiles import to_srgb
from vistax.collection.decoding.tones import as_seen
from vistax.collection.files import TIFF_STARTS
from vistax.collection.lfs import POINTER_REASON, POINTER_START
from vistax.collection.suffixes import RAW_SUFFIXES, suffix_of
from vistax.errors import UserError

if TYPE_CHECKING:
    from vistax.collection.decoding.tiff import Tiff

PIXEL_LIMIT = 500_000_000  # pixel-shift cameras make 400 million
# Above this many pixels, threads take turns, so that memory does not grow with their number.
HUGE = 40_000_000
# Named one by one, because Pillow would hand others, such as EPS, to an outside program.
# TGA has no signature, so it is tried last.
KNOWN_FORMATS = (
    *("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "JPEG2000", "PSD"),
    *("QOI", "DDS", "SGI", "SUN", "XBM", "PCX", "DIB", "ICO", "TGA"),
)
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
TOO_LARGE = f"larger than the limit of {PIXEL_LIMIT // 10**6} million pixels"

# Pillow's settings are global, so they are made once, before any thread reads a picture.
Image.init()
Image.MAX_IMAGE_PIXELS = PIXEL_LIMIT
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # damaged metadata
FORMATS = tuple(name for name in KNOWN_FORMATS if name in Image.OPEN)
# Held while a huge picture is read. Worker processes put a lock here that they all share.
huge_picture_turn: contextlib.AbstractContextManager[object] = threading.Lock()


class UnreadableImage(UserError):
    """A file that gives no picture. `reason` is the message without the path."""

    def __init__(self, path: str | Path, reason: str) -> None:
        super().__init__(path, reason)
        self.path, self.reason = os.fspath(path), reason

    def __str__(self) -> str:
        return f"Cannot use the image {self.path!r}: {self.reason}."


def read_picture(
    path: str | Path,
    max_side: int,
    colour: bool = False,
    *,
    quick: bool = False,
    scale: Scale = TO_VIEW,
) -> np.ndarray:
    """The upright picture as uint8: (height, width) grey, or (height, width, 3) RGB.

    It is shrunk, but never enlarged, until its longer side is at most `max_side`. With `quick`,
    a JPEG is decoded at the smallest scale that still has that size. Its fine detail then differs
    a little, so the pictures that one classifier sees must all be read in the same way. `scale`
    matters only for pictures of more than 8 bits, and a classifier needs the one it learned with.
    """
    mode = "RGB" if colour else "L"
    with _open(path) as file:
        try:
            if (pixels := plain_pixels(file.read(MAX_BYTES), max_side)) is not None:
                is_ready = (pixels.ndim == 3) == colour
                return pixels if is_ready else np.array(Image.fromarray(pixels).convert(mode))
            file.seek(0)
            with _image_in(file, scale) as image:
                return np.array(render(image, max_side, mode, quick=quick, scale=scale))
        except MemoryError:
            raise  # the job's fault and not the file's: skipping would make results vary
        except Image.DecompressionBombError:
            reason = TOO_LARGE
        except (NoHeifReader, NotImplementedError) as error:
            reason = str(error)
        except UnidentifiedImageError:
            file.seek(0)
            reason = _what_else(file.read(64))
        except Exception as error:  # decoders raise all kinds on damaged data
            detail = " ".join(str(error).split()) or type(error).__name__
            reason = "cut off" if "truncated" in detail.lower() else f"damaged or cut off: {detail}"
    raise UnreadableImage(path, reason)


def _what_else(start: bytes) -> str:
    """The reason why a file that starts with these bytes, and is in no known format, is skipped."""
    if POINTER_START.match(start):
        return POINTER_REASON
    if start.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "a web page, not an image"
    return "unknown format, or damaged"


def has_deep_samples(path: str) -> bool:
    """Whether reading this file involves a scale. Only its header is read."""
    with contextlib.suppress(Exception), _open(path) as file:  # `read_picture` says what is wrong
        return _deep_reader(file) is not None
    return False


def read_deep_samples(path: str) -> np.ndarray | None:
    """The grey or colour samples as stored; None if they need no scale, or cannot be read."""
    try:
        with _open(path) as file:
            return read() if (read := _deep_reader(file)) else None
    except MemoryError:
        raise
    except Exception:  # `read_picture` says what is wrong
        return None


def _deep_reader(file: BinaryIO) -> Callable[[], np.ndarray] | None:
    if tiff := _tiff_in(file):
        fits = tiff.load <= PIXEL_LIMIT
        return (lambda: tiff.bands()[1]) if fits and tiff.needs_scale else None
    image = open_image(file, FORMATS)
    if image.width * image.height > PIXEL_LIMIT:
        return None
    if has_deep_colour(image, file):
        return lambda: deep_colour_samples(image, file)[..., :3]
    return (lambda: np.asarray(image)) if is_deep_grey(image) else None


def _tiff_in(file: BinaryIO) -> "Tiff | None":
    if file.read(4) not in TIFF_STARTS:
        return None
    from vistax.collection.decoding.tiff import Tiff  # tifffile is slow to import

    file.seek(0)
    return Tiff(file)


@contextlib.contextmanager
def _image_in(file: BinaryIO, scale: Scale) -> Iterator[Image.Image]:
    """The file's image, from the library that reads it rightly."""
    if (tiff := _tiff_in(file)) and not tiff.is_ordinary:
        with _memory_guard(tiff.load):
            yield tiff.picture(scale)
        return
    with open_image(file, FORMATS) as image, _memory_guard(image.width * image.height):
        yield read_deep_colour(image, file, scale) if has_deep_colour(image, file) else image


def _memory_guard(pixels: int) -> contextlib.AbstractContextManager[object]:
    if pixels > PIXEL_LIMIT:
        raise Image.DecompressionBombError
    return huge_picture_turn if pixels > HUGE else contextlib.nullcontext()


def _open(path: str | Path) -> BinaryIO:
    file = os.fspath(path)  # pathlib would take as long as decoding a small picture
    try:
        status = os.stat(file)  # noqa: PTH116
        if stat.S_ISDIR(status.st_mode):
            os.scandir(file).close()  # says why, if the folder is closed to us
            reason = "a folder, not an image"
        elif not stat.S_ISREG(status.st_mode):
            reason = "not a regular file"
        elif status.st_size == 0:
            reason = "empty file"
        elif suffix_of(file) in RAW_SUFFIXES:
            # Most are TIFF inside, where Pillow would find only a thumbnail or the bare mosaic.
            reason = "a camera's raw file: export it as JPEG or TIFF"
        else:
            return open(file, "rb")  # noqa: PTH123
    except FileNotFoundError:
        reason = "broken link" if Path(file).is_symlink() else "missing file"
    except OSError as error:
        reason = f"cannot be read: {error.strerror}"
    raise UnreadableImage(path, reason)


def render(
    image: Image.Image, max_side: int, mode: str, *, quick: bool = False, scale: Scale = TO_VIEW
) -> Image.Image:
    """The image as `read_picture` gives it, in `mode`: "L" or "RGB"."""
    if (transform := to_srgb(image)) is None:
        return _shrunk(image, max_side, mode, quick, scale)
    # Shrinking comes first, as the transform takes longer than decoding.
    return transform.apply(_shrunk(image, max_side, "RGB", quick, scale)).convert(mode)


def _shrunk(image: Image.Image, max_side: int, mode: str, quick: bool, scale: Scale) -> Image.Image:
    # The size comes from the header, so that it does not depend on the shortcut below.
    stored = image.size
    # JPEG decodes at 1/2, 1/4 or 1/8 for less; twice the final size leaves room to antialias.
    decoded_scale = (1 if quick else 2) * max_side / max(stored)
    if image.format in ("JPEG", "MPO") and decoded_scale <= 1 / 2:
        image.draft(mode, _scaled(stored, decoded_scale))
    else:
        image.load()
        stored = image.size  # some formats turn themselves upright as they load
    size = _scaled(stored, min(1.0, max_side / max(stored)))
    picture = as_seen(image, mode, scale)
    picture.load()
    if (orientation := _orientation(image)) in UPRIGHT:
        picture = picture.transpose(UPRIGHT[orientation])
        if orientation >= 5:
            size = size[1], size[0]
    if picture.size == size:
        return picture
    return picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=3.0)


def _scaled(size: tuple[int, int], scale: float) -> tuple[int, int]:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged metadata does not stop a viewer either
        return 1
