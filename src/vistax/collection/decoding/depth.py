"""Scale samples of more than 8 bits to 8. Pillow's own conversions leave them white or black."""

from collections.abc import Sequence
from typing import Final, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# How deep samples become 8 bits. A pair gives the values of black and white, which the pictures of
# a collection share. With None, as for a model that has no such pair, a picture's own values choose
# among the usual ranges. TO_VIEW adds 13 and 14 bits to those, so that thumbnails are not dark.
Scale = Sequence[float] | Literal["to view"] | None
TO_VIEW: Final = "to view"
USUAL_WHITES, MORE_WHITES = (255, 1023, 4095), (8191, 16383)


def is_deep_grey(image: Image.Image) -> bool:
    return image.mode == "F" or image.mode.startswith("I")


def is_widened(samples: np.ndarray) -> bool:
    """Whether these integers are 8 bits that were stretched to 16, and so multiples of 257."""
    return not (samples % 257).any()


def eight_bits(samples: np.ndarray, scale: Scale = None, white: int | None = None) -> np.ndarray:
    """Grey or colour samples as uint8. All bands share one scale, which keeps the hues.

    `white` is the value that stands for white, if the file says; `scale` is then not needed.
    """
    if samples.dtype == np.uint8 and white in (None, 255):
        return samples
    low, high = _black_and_white(samples, scale) if white is None else (0, white)
    levels: NDArray[np.floating] = samples.astype(
        np.float64 if samples.dtype.itemsize > 4 else np.float32
    )
    # Halved first, since the span of two floats can overflow.
    levels /= 2
    levels -= low / 2
    levels /= max(high / 2 - low / 2, float(np.finfo(levels.dtype).tiny))
    np.clip(np.nan_to_num(levels, copy=False), 0, 1, out=levels)
    levels *= 255
    return np.rint(levels, out=levels).astype(np.uint8)


def from_bands(mode: str, colour: np.ndarray, alpha: np.ndarray | None = None) -> Image.Image:
    """An image in `mode` from uint8 (height, width, bands), with an alpha of any depth."""
    bands = [colour[..., band] for band in range(colour.shape[2])]
    if alpha is not None:
        bands.append(eight_bits(alpha))
    return Image.merge(mode, [Image.fromarray(np.ascontiguousarray(band)) for band in bands])


def _black_and_white(samples: np.ndarray, scale: Scale) -> tuple[float, float]:
    if scale is None or isinstance(scale, str):
        return _own_range(samples, USUAL_WHITES + (MORE_WHITES if scale else ()))
    # Fractions would be black on a scale of counts, and counts white on a scale of fractions.
    if samples.dtype.kind == "f":
        is_foreign = scale[1] >= 255 and _own_range(samples, USUAL_WHITES) == (0, 1)
    else:
        is_foreign = samples.itemsize == 1 or (scale[1] <= 1 and samples.max() > 1 > -scale[0])
    return _own_range(samples, USUAL_WHITES) if is_foreign else (scale[0], scale[1])


def _own_range(samples: np.ndarray, whites: Sequence[int]) -> tuple[float, float]:
    """The values that stand for black and for white, judged by this picture alone."""
    if samples.dtype.kind == "f":
        finite = samples[np.isfinite(samples)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
        for min_high, white in ((-np.inf, 1), (16, 255), (4096, 65535)):
            # Resampling overshoots a little, which is no reason to take another scale.
            if low >= -0.1 * white and min_high < high <= 1.1 * white:
                return 0, white
        return low, high
    low, high = int(samples.min()), int(samples.max())
    if low < 0 or 2**16 <= high < 2**24:
        return low, high
    if high >= 2**24:
        return 0, int(np.iinfo(samples.dtype).max)
    if high <= whites[-1] and not is_widened(samples):  # sensors store fewer bits in 16
        return 0, next(white for white in whites if high <= white)
    return 0, 65535
