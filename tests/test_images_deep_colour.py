"""Files of microscopes, scanners, satellites and phones give the picture that they were made of."""

import io
import struct

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms

from vistax.collection.decoding import decode
from vistax.collection.decoding.decode import UnreadableImage, read_picture

pillow_heif.register_heif_opener()  # to write HEIF

COLOUR = np.random.default_rng(0).integers(0, 256, (24, 40, 3), dtype=np.uint8)
COLOUR[0, :2] = [[0, 0, 0], [255, 255, 255]]
PLANES = np.moveaxis(COLOUR, 2, 0)
# The primaries as columns of XYZ, adapted to D50 as in an ICC profile.
SRGB = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]])
P3 = np.array([[0.5151, 0.2920, 0.1571], [0.2412, 0.6922, 0.0666], [-0.0011, 0.0419, 0.7841]])


def deep(samples, bits=12):
    return np.rint(samples / 255 * (2**bits - 1)).astype(np.uint16)


def error_of(path, expected=COLOUR):
    picture = read_picture(path, 100, colour=True)
    assert picture.shape == expected.shape
    return np.abs(picture.astype(float) - expected).max()


@pytest.fixture
def tiff(tmp_path):
    def write(samples, **options):
        tifffile.imwrite(tmp_path / "a.tif", samples, **options)
        return tmp_path / "a.tif"

    return write


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.ppm", "a.jp2"])
def test_colour_in_sixteen_bits(tmp_path, name, bits):
    colour = np.tile(COLOUR, (2, 1, 1))  # JPEG 2000 needs 32 rows
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if name == "a.jp2" else []
    cv2.imwrite(str(tmp_path / name), deep(colour, bits)[..., ::-1], lossless)
    assert error_of(tmp_path / name, colour) == 0
    assert np.array_equal(read_picture(tmp_path / name, 100), Image.fromarray(colour).convert("L"))


def test_the_bands_share_one_scale(tmp_path):
    reddish = COLOUR // np.array([1, 8, 32], np.uint8)
    cv2.imwrite(str(tmp_path / "a.png"), deep(reddish)[..., ::-1])
    assert error_of(tmp_path / "a.png", reddish) == 0


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_alpha_has_a_scale_of_its_own(tmp_path, name):
    shown = COLOUR[..., :1] > 50
    cv2.imwrite(str(tmp_path / name), np.dstack([deep(COLOUR)[..., ::-1], deep(255 * shown, 16)]))
    assert error_of(tmp_path / name, np.where(shown, COLOUR, 255)) == 0


RGB, BANDS = {"photometric": "rgb"}, {"photometric": "minisblack"}
FIVE = np.dstack([COLOUR, COLOUR[..., :2]])


@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (PLANES, RGB | {"planarconfig": "separate"}),
        (deep(PLANES), RGB | {"planarconfig": "separate"}),
        (deep(PLANES, 16), RGB | {"planarconfig": "separate", "compression": "lzw"}),
        (deep(COLOUR), RGB | {"byteorder": ">", "tile": (16, 16), "bigtiff": True}),
        (deep(COLOUR, 14), RGB | {"bitspersample": 14}),
        (np.stack([deep(COLOUR), deep(COLOUR) // 9]), RGB),
        ((COLOUR / 255).astype("f2"), RGB),
        ((COLOUR / 255).astype("f4"), RGB | {"compression": "zlib", "predictor": True}),
        (COLOUR.astype("f8"), RGB),
        (COLOUR.astype("i2") * 9 - 500, RGB),
        (deep(FIVE[..., :4]), RGB | {"extrasamples": ["unspecified"]}),
        (FIVE, BANDS | {"planarconfig": "contig"}),
        (deep(np.moveaxis(FIVE, 2, 0)), BANDS | {"planarconfig": "separate"}),
        (deep(FIVE), {}),
        (deep(np.stack([PLANES, PLANES // 2])), {"imagej": True, "metadata": {"axes": "ZCYX"}}),
        (np.stack([PLANES, PLANES // 2], 1), {"ome": True, "metadata": {"axes": "CZYX"}}),
        (deep(np.dstack([255 - COLOUR, 0 * COLOUR[..., 0]]), 16), {"photometric": "separated"}),
        (deep(np.rot90(COLOUR)), RGB | {"extratags": [(274, "H", 1, 6)]}),
    ],
    ids=range(18),
)
def test_tiff_layouts(tiff, samples, options):
    assert error_of(tiff(samples, **options)) == 0


def test_grey_tiffs(tiff):
    grey, shown = COLOUR[..., 0], COLOUR[..., [0, 0, 0]]
    assert error_of(tiff(grey / 255), shown) == 0
    assert error_of(tiff(deep(255 - grey, 16), photometric="miniswhite"), shown) == 0
    assert error_of(tiff(deep(PLANES), **BANDS), shown) == 0  # three pages, not three bands
    gaps = np.where(grey == 0, -9999, grey / 255).astype("f4")
    assert error_of(tiff(gaps, extratags=[(42113, "s", 0, "-9999")]), shown) == 0
    two = tiff(deep(COLOUR[..., :2]), planarconfig="contig", extrasamples=["unspecified"], **BANDS)
    assert error_of(two, COLOUR * [1, 1, 0]) == 0


def test_deep_files_that_are_cut_off_or_too_large(tiff, tmp_path, monkeypatch):
    cv2.imwrite(str(tmp_path / "a.png"), deep(COLOUR))
    for path in (tiff(deep(COLOUR), compression="lzw", **RGB), tmp_path / "a.png"):
        path.write_bytes(path.read_bytes()[:-900])
        with pytest.raises(UnreadableImage, match=r": cut off\.$"):
            read_picture(path, 8)
    monkeypatch.setattr(decode, "PIXEL_LIMIT", COLOUR[..., 0].size)
    assert error_of(tiff(deep(COLOUR), **RGB)) == 0
    with pytest.raises(UnreadableImage, match="larger than the limit"):
        read_picture(tiff(deep(FIVE), planarconfig="contig", **BANDS), 8)


def profile_of(primaries):
    """An sRGB profile with other primaries: Display P3 has the same tone curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), primaries.T, strict=True):
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, start + 8, *np.rint(xyz * 65536).astype(int))
    return bytes(profile)


def in_p3(colour):
    light = np.where(colour <= 10, colour / 255 / 12.92, ((colour / 255 + 0.055) / 1.055) ** 2.4)
    light = light @ np.linalg.solve(P3, SRGB).T
    return np.rint(255 * (1.055 * light ** (1 / 2.4) - 0.055)).astype(np.uint8)


@pytest.mark.parametrize("form", ["PNG", "TIFF", "JPEG", "WEBP", "HEIF", "deep TIFF"])
@pytest.mark.parametrize("side", [8, 100])
def test_display_p3_is_brought_to_srgb(tmp_path, tiff, form, side):
    red, path = np.full((64, 64, 3), (230, 50, 60), np.uint8), tmp_path / "a.tif"
    assert np.abs(in_p3(red).astype(int) - red).max() > 15
    if form == "deep TIFF":
        tiff(deep(in_p3(red), 16), iccprofile=profile_of(P3), **RGB)
    else:
        Image.fromarray(in_p3(red)).save(path, form, icc_profile=profile_of(P3))
    assert np.abs(read_picture(path, side, colour=True) - red[0, 0].astype(int)).max() <= 4
    assert np.abs(read_picture(path, side) - red[0, 0] @ [0.299, 0.587, 0.114]).max() <= 2


@pytest.mark.parametrize("profile", [profile_of(SRGB), b"damaged"], ids=["sRGB", "damaged"])
def test_an_srgb_or_damaged_profile_changes_no_pixel(tmp_path, profile):
    Image.fromarray(COLOUR).save(tmp_path / "a.jpg", icc_profile=profile)
    Image.fromarray(COLOUR).save(tmp_path / "b.jpg")
    for side, colour in ((8, False), (8, True), (100, False), (100, True)):
        tagged, plain = (read_picture(tmp_path / n, side, colour) for n in ("a.jpg", "b.jpg"))
        assert np.array_equal(tagged, plain)


@pytest.mark.parametrize(
    ("side", "quick", "decoded"),
    [(80, True, 80), (81, True, 160), (80, False, 160), (81, False, 320)],
)
def test_a_jpeg_is_decoded_at_the_smallest_scale_that_suffices(side, quick, decoded):
    file = io.BytesIO()
    Image.new("RGB", (320, 240)).save(file, "JPEG")
    with Image.open(file) as image:
        assert decode.render(image, side, "RGB", quick=quick).width == side
        assert image.width == decoded
