"""TIFF files that Pillow cannot decode give their picture all the same."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from vistax.collection.decoding.decode import UnreadableImage, read_picture

GREY = np.add(*np.mgrid[:48, :192:3]).astype(np.uint8)
COLOUR, SHOWN_GREY = np.dstack([GREY, GREY[::-1], GREY // 2]), np.dstack([GREY] * 3)
PALETTE = np.random.default_rng(0).integers(0, 256, (256, 3), dtype=np.uint16)
BIG = {"bigtiff": True, "byteorder": ">"}


def converted(mode):
    return np.array(Image.fromarray(COLOUR).convert(mode))


def error_of(folder, samples, expected, **options):
    tifffile.imwrite(folder / "a.tif", samples, **options)
    return np.abs(read_picture(folder / "a.tif", 64, colour=True) - expected.astype(float)).mean()


@pytest.mark.parametrize("layout", [{}, {"tile": (16, 16)}, BIG], ids=["strips", "tiles", "big"])
@pytest.mark.parametrize("codec", ["jpeg2000", "jpegxl", "jpegxr", "lerc", "webp", "png", "jpeg"])
def test_compressions(tmp_path, capfd, codec, layout):
    assert error_of(tmp_path, COLOUR, COLOUR, compression=codec, **layout) < 2
    if codec != "webp":  # which holds only colour
        assert error_of(tmp_path, GREY, SHOWN_GREY, compression=codec, **layout) < 2
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("samples", "expected", "options"),
    [
        (255 - GREY, SHOWN_GREY, {"photometric": "miniswhite"}),
        (GREY > 99, 255 * (SHOWN_GREY > 99), {"photometric": "minisblack"}),
        (GREY // 17, SHOWN_GREY // 17 * 17, {"bitspersample": 4}),
        (GREY, PALETTE[GREY], {"photometric": "palette", "colormap": PALETTE.T * 257}),
        (converted("RGBA"), COLOUR, {"photometric": "rgb", "extrasamples": ["unassalpha"]}),
        (converted("CMYK"), COLOUR, {"photometric": "separated"}),
        (converted("YCbCr"), COLOUR, {"photometric": "ycbcr", "subsampling": (1, 1)}),
        (converted("LAB"), COLOUR, {"photometric": "cielab"}),
        (np.rot90(COLOUR), COLOUR, {"extratags": [(274, "H", 1, 6)]}),
    ],
    ids=range(9),
)
def test_colour_models_in_big_endian_bigtiff(tmp_path, samples, expected, options):
    assert error_of(tmp_path, samples, expected, **options, **BIG) < 2


def test_an_unknown_compression_is_not_called_damage(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", GREY)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages.first.tags["Compression"].overwrite(tifffile.COMPRESSION.JBIG)
    with pytest.raises(UnreadableImage, match=r"compression \(JBIG\) is not supported"):
        read_picture(path, 64)
