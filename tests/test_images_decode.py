import io
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from vistax.collection.decoding.decode import UnreadableImage, read_picture
from vistax.collection.decoding.plain_png import plain_pixels
from vistax.collection.layouts.listing import Entry
from vistax.collection.screening import screen

pillow_heif.register_heif_opener()  # to write HEIF

ROWS, COLUMNS = np.mgrid[:48, :64]
GREY = np.clip(3 * COLUMNS + 2 * ROWS, 0, 255).astype(np.uint8)
COLOUR = np.dstack([GREY, GREY[::-1], GREY // 2])


def encoded(picture, form, **options):
    file = io.BytesIO()
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    image.save(file, form, **options)
    return file.getvalue()


@pytest.fixture
def seen(tmp_path):
    def read(content, max_side=100, colour=False):
        (tmp_path / "picture.jpg").write_bytes(content)
        return read_picture(tmp_path / "picture.jpg", max_side, colour)

    return read


def error_of(picture, expected):
    assert picture.dtype == np.uint8
    assert picture.shape == expected.shape
    return np.abs(picture.astype(float) - expected).mean()


@pytest.mark.parametrize("form", ["PNG", "BMP", "GIF", "TIFF", "PPM", "JPEG2000", "TGA", "PCX"])
def test_lossless_formats_give_the_same_pixels(seen, form):
    assert error_of(seen(encoded(GREY, form)), GREY) == 0


@pytest.mark.parametrize("form", ["JPEG", "WEBP", "AVIF", "HEIF"])
def test_lossy_formats_give_the_colours_and_their_luma(seen, form):
    content = encoded(COLOUR, form, quality=95)
    assert error_of(seen(content, colour=True), COLOUR) < 3
    assert error_of(seen(content), COLOUR @ [0.299, 0.587, 0.114]) < 2


@pytest.mark.parametrize("mode", ["CMYK", "LAB", "YCbCr", "P", "RGBA", "RGBX"])
def test_colour_modes(seen, mode):
    image = Image.fromarray(COLOUR).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert error_of(seen(encoded(image, "TIFF"), colour=True), COLOUR) < 3


@pytest.mark.parametrize(
    ("samples", "form"),
    [
        (GREY.astype(np.uint16) * 257, "PNG"),
        (GREY.astype(np.uint16) * 257, "PPM"),
        ((GREY.astype(np.uint16) * 257).astype(">u2"), "TIFF"),
        (np.rint(GREY / 255 * 4095).astype(np.uint16), "TIFF"),
        (GREY.astype(np.int32), "TIFF"),
        (GREY.astype(np.int32) * 9 - 1000, "TIFF"),
        (GREY.astype(np.int32) * (2**31 // 255), "TIFF"),
        (GREY.astype(np.float32), "TIFF"),
        (np.where(GREY == 0, np.nan, GREY / 255).astype(np.float32), "TIFF"),
    ],
)
def test_deep_grey_is_scaled_and_not_clipped(seen, samples, form):
    assert error_of(seen(encoded(samples, form)), GREY) == 0


def test_a_dark_deep_picture_stays_dark_and_one_bit_is_black_and_white(seen):
    assert error_of(seen(encoded((GREY // 32).astype(np.uint16) * 257, "PNG")), GREY // 32) == 0
    assert error_of(seen(encoded(GREY > 99, "PNG")), 255 * (GREY > 99)) == 0


# How a camera stores the upright picture under each EXIF orientation.
STORED = [GREY, GREY[:, ::-1], GREY[::-1, ::-1], GREY[::-1], GREY.T, GREY.T[::-1]]
STORED += [GREY.T[::-1, ::-1], GREY.T[:, ::-1]]


@pytest.mark.parametrize(
    ("form", "orientation"),
    [("PNG", n) for n in range(1, 9)] + [(f, 6) for f in ("JPEG", "TIFF", "WEBP", "HEIF", "AVIF")],
)
def test_photos_are_turned_upright_once(seen, form, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = encoded(STORED[orientation - 1], form, exif=exif.tobytes())
    assert error_of(seen(content), GREY) < 3
    assert error_of(seen(content, 16), GREY.reshape(12, 4, 16, 4).mean((1, 3))) < 3


@pytest.mark.parametrize(("ink", "ground"), [(0, 255), (120, 255), (255, 0)])
@pytest.mark.parametrize("kind", ["RGBA", "LA", "GIF", "key", "deep key"])
def test_drawings_on_a_transparent_ground_stay_visible(seen, kind, ink, ground):
    drawn = COLUMNS % 8 == 0
    solid, keyed = np.full_like(GREY, ink), np.where(drawn, ink, 7).astype(np.uint8)
    alpha = drawn * np.uint8(255)
    palette = Image.fromarray(keyed).convert("P")
    content = {
        "RGBA": encoded(np.dstack([solid, solid, solid, alpha]), "PNG"),
        "LA": encoded(np.dstack([solid, alpha]), "PNG"),
        "GIF": encoded(palette, "GIF", transparency=7, optimize=False),
        "key": encoded(keyed, "PNG", transparency=7),
        "deep key": encoded(keyed.astype(np.uint16) * 257, "PNG", transparency=7 * 257),
    }[kind]
    expected = np.where(drawn, ink, ground)
    assert error_of(seen(content), expected) == 0
    assert error_of(seen(content, colour=True), np.dstack([expected] * 3)) == 0


@pytest.mark.parametrize("form", ["PNG", "JPEG"])
def test_shrinking_averages_fine_detail_away(seen, form):
    stripes = np.tile(np.array([0, 255], np.uint8), (601, 450))
    assert error_of(seen(encoded(stripes, form), 70), np.full((47, 70), 127.5)) < 2


@pytest.mark.parametrize(("shape", "shrunk"), [((1, 1), (1, 1)), ((1, 900), (1, 10))])
def test_tiny_and_thin_pictures_are_valid(seen, shape, shrunk):
    assert seen(encoded(np.zeros(shape, np.uint8), "JPEG"), 10).shape == shrunk


def png_header(side):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    content = encoded(GREY, "PNG")
    return content[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + content[33:]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty file"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0", "git lfs pull"),
        (b"<html>404</html>", "web page"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "unknown format"),
        (encoded(COLOUR, "JPEG")[:-100], "cut off"),
        (encoded(COLOUR, "PNG")[:-100], "cut off"),
        (png_header(23_000), "500 million pixels"),
        (png_header(90_000), "500 million pixels"),
    ],
    ids=range(8),
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_unreadable_files_give_their_reason(seen, content, reason):
    with pytest.raises(UnreadableImage, match=reason):
        seen(content)


def test_screening_gives_digests_and_reasons(tmp_path):
    for name, picture in {"a.png": GREY, "b.png": GREY, "c.png": COLOUR, "d.NEF": GREY}.items():
        (tmp_path / name).write_bytes(encoded(picture, "PNG"))
    (tmp_path / "link.png").symlink_to("nowhere")
    names = ["a.png", "b.png", "c.png", "d.NEF", "link.png", "gone.png"]
    entries = [Entry(str(tmp_path / name), "cat", "") for name in names]
    rows, fingerprints = screen(
        [*entries, entries[0]._replace(reason="not in any category")], threads=2
    )
    assert rows[0]["digest"] == rows[1]["digest"] != rows[2]["digest"]
    reasons = [row["reason"][:12] for row in rows]
    assert reasons == ["", "", "", "a camera's r", "broken link", "missing file", "not in any c"]
    assert len(fingerprints) == 3


SOUND = [encoded(COLOUR, form) for form in ("JPEG", "PNG", "GIF", "WEBP", "JPEG2000")]
SOUND.append(encoded(COLOUR, "JPEG", progressive=True))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(range(len(SOUND))), st.floats(0.3, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_that_passes_screening_reads_at_any_size(
    tmp_path_factory, number, where, damage, cut
):
    content, path = SOUND[number], tmp_path_factory.getbasetemp() / "damaged.jpg"
    at = int(where * len(content))
    path.write_bytes(content[:at] + damage + (b"" if cut else content[at + len(damage) :]))
    if not screen([Entry(str(path), "cat", "")], threads=1)[0][0]["reason"]:
        for side in (1, 15, 1000):
            assert max(read_picture(path, side).shape) <= side
            assert read_picture(path, side, colour=True).shape[2] == 3


@pytest.mark.parametrize("picture", [GREY, COLOUR])
@pytest.mark.parametrize(("max_side", "colour"), [(64, False), (64, True), (63, False)])
def test_a_plain_png_gives_the_pixels_of_one_with_metadata(seen, picture, max_side, colour):
    plain, described = encoded(picture, "PNG"), encoded(picture, "PNG", dpi=(72, 72))
    assert plain_pixels(plain, 64) is not None
    assert plain_pixels(described, 64) is None
    assert error_of(seen(plain, max_side, colour), seen(described, max_side, colour)) == 0


def test_a_plain_png_with_damaged_pixels_is_refused_quietly(seen, capfd):
    content = bytearray(encoded(GREY, "PNG"))
    content[45:60] = bytes(range(15))
    with pytest.raises(UnreadableImage, match="damaged"):
        seen(bytes(content))
    assert capfd.readouterr() == ("", "")
