"""Read the TIFF files of microscopes, scanners and satellites: deep, planar or with many bands."""

import logging
import math
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import ExifTags, Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from vistax.collection.decoding.depth import Scale, eight_bits, from_bands

MODES = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
}
# These reach tifffile only in a file that Pillow cannot decode.
OTHER_MODES = {PHOTOMETRIC.PALETTE: "P", PHOTOMETRIC.YCBCR: "YCbCr", PHOTOMETRIC.CIELAB: "LAB"}
JPEGS = (COMPRESSION.OJPEG, COMPRESSION.JPEG, COMPRESSION.ALT_JPEG, COMPRESSION.JPEG_LOSSY)
# None, the fax codes, LZW, JPEG and Deflate; raw words, PackBits, ThunderScan and the old Deflate;
# SGI's two, LZMA and Zstandard. Pillow lists WebP too, but is built without it.
PILLOW_COMPRESSIONS = {*range(1, 9), 32771, 32773, 32809, 32946, 34676, 34677, 34925, 50000}
ALPHAS = {EXTRASAMPLE.ASSOCALPHA: "a", EXTRASAMPLE.UNASSALPHA: "A"}  # as Pillow's modes end
# tifffile saves an array of (height, width, bands) as one page for each row, unless told otherwise.
MAX_BANDS_IN_ROWS = 16

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # damaged metadata


class Tiff:
    """The first picture of a TIFF file. Only its header is read until `picture` is called."""

    def __init__(self, file: BinaryIO) -> None:
        tiff = tifffile.TiffFile(file, _multifile=False)  # never open the files that it names
        if not tiff.pages:
            raise ValueError("it holds no picture")
        self._is_big_endian_bigtiff = tiff.is_bigtiff and tiff.byteorder == ">"
        self._file_size = tiff.filehandle.size
        self._first: Any = tiff.pages.first
        self._pages, self._pages_are_rows = [self._first], False
        if self._first.ndim == 2 and (tiff.is_shaped or tiff.is_imagej or tiff.is_ome):
            self._find_bands(tiff.series[0])
        across = len(self._pages) if self._pages_are_rows else self._first.imagewidth
        # In pixels. All bands are decoded, so every four of them count as one more picture.
        self.load = max(across * self._first.imagelength, self._first.size * len(self._pages) // 4)

    def _find_bands(self, series: Any) -> None:
        """Find the further pages that the file's description makes part of the first picture."""
        axes, shape = series.axes, series.shape
        if "C" in axes[:-2]:
            channel = axes.index("C")
            stride = math.prod(shape[channel + 1 : -2])
            pages = [series[band * stride] for band in range(min(3, shape[channel]))]
            self._pages = [page for page in pages if page is not None]
        elif axes in ("QYX", "YXS", "YXC") and shape[2] <= MAX_BANDS_IN_ROWS < min(shape[:2]):
            self._pages, self._pages_are_rows = list(series), True

    @property
    def is_ordinary(self) -> bool:
        """Whether Pillow reads it rightly: 8 bits, interleaved, with only colours and alpha."""
        page = self._first
        if self._is_big_endian_bigtiff or page.compression not in PILLOW_COMPRESSIONS:
            return False
        if page.photometric == PHOTOMETRIC.PALETTE and page.bitspersample > 8:
            return False
        if page.photometric not in MODES or page.bitspersample < 8:
            return True
        bands = len(MODES[page.photometric] + self._alpha())
        in_one_plane = len(self._pages) == 1 and page.shaped[0] == 1
        return page.dtype == np.uint8 and page.samplesperpixel == bands and in_one_plane

    def _alpha(self) -> str:
        page = self._first
        mode = MODES.get(page.photometric, "")
        if mode not in ("L", "RGB") or page.samplesperpixel != len(mode) + 1:
            return ""
        if page.extrasamples:
            return ALPHAS.get(page.extrasamples[0], "")
        return "A" if mode == "RGB" else ""  # as OpenCV writes it

    @property
    def needs_scale(self) -> bool:
        """Whether it has more than 8 bits in a sample, and does not say which value is white."""
        page = self._first
        return page.photometric in MODES and page.bitspersample > 8 and not self._stated_white()

    def _stated_white(self) -> int | None:
        page = self._first
        is_ink = page.photometric == PHOTOMETRIC.SEPARATED and page.dtype.kind == "u"
        return 2**page.bitspersample - 1 if page.bitspersample % 8 or is_ink else None

    def bands(self) -> tuple[str, np.ndarray, np.ndarray | None]:
        """The colours' mode; their samples as stored, (height, width, bands); and any alpha.

        Of several bands, the first three are red, green and blue.
        """
        page, samples = self._first, self._read()
        mode, alpha = MODES[page.photometric], self._alpha()
        if mode == "L" and not alpha and samples.shape[2] > 1:
            mode = "RGB"
        colour = samples[..., : len(mode)]
        if "GDAL_NODATA" in page.tags:
            missing = np.nan if colour.dtype.kind == "f" else 0
            colour = np.where(colour == page.nodata, missing, colour)
        return mode, colour, samples[..., -1] if alpha else None

    def picture(self, scale: Scale) -> Image.Image:
        """The picture in 8 bits."""
        page = self._first
        if page.compression not in tifffile.TIFF.DECOMPRESSORS:
            raise _unsupported("compression", page.compression)
        picture = self._from_tones(scale) if page.photometric in MODES else self._from_other_mode()
        picture.info["icc_profile"] = page.iccprofile
        picture.getexif()[ExifTags.Base.Orientation] = page.tags.valueof("Orientation", 1)
        return picture

    def _from_other_mode(self) -> Image.Image:
        page = self._first
        mode = OTHER_MODES.get(page.photometric)
        if mode is None or (mode != "P" and page.bitspersample != 8):
            raise _unsupported("colour model", page.photometric)
        samples = self._read()
        if mode == "P":
            colours = (page.colormap.T >> 8).astype(np.uint8)
            return Image.fromarray(np.take(colours, samples[..., 0], axis=0))
        if page.compression in JPEGS and mode == "YCbCr":
            mode = "RGB"  # the decoder has converted it
        return Image.frombytes(mode, samples.shape[1::-1], samples[..., :3].tobytes())

    def _from_tones(self, scale: Scale) -> Image.Image:
        page, alpha = self._first, self._alpha()
        mode, colour, opacity = self.bands()
        colour = eight_bits(colour, scale, self._stated_white())
        if page.photometric == PHOTOMETRIC.MINISWHITE:
            colour = 255 - colour
        if colour.shape[2] == 2:  # two bands leave blue dark
            colour = np.pad(colour, ((0, 0), (0, 0), (0, 1)))
        picture = from_bands(mode + alpha, colour, opacity)
        return picture.convert(f"{mode}A") if alpha == "a" else picture

    def _read(self) -> np.ndarray:
        """(height, width, bands)"""
        planes = []
        for page in self._pages:
            ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
            if max(ends, default=0) > self._file_size:
                raise ValueError("truncated")
            # Unsqueezed, the axes are (planar bands, depth, height, width, interleaved bands).
            block = page.asarray(squeeze=False, maxworkers=1)[:, 0]
            planes.append(block[0] if len(block) == 1 else np.moveaxis(block[..., 0], 0, -1))
        if self._pages_are_rows:
            return np.stack(planes)[..., 0]
        return planes[0] if len(planes) == 1 else np.dstack(planes)


def _unsupported(what: str, code: int) -> NotImplementedError:
    name = getattr(code, "name", code)
    return NotImplementedError(f"a TIFF whose {what} ({name}) is not supported: save it as PNG")
