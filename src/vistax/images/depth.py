"""Scale samples of more than 8 bits to 8. Pillow's own conversions leave them white or black."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def eight_bits(samples: np.ndarray, white: int | None = None) -> np.ndarray:
    """Grey or colour samples as uint8. All bands share one scale, which keeps the hues.

    `white` is the value that stands for white, if the file says; otherwise the samples tell.
    """
    if samples.dtype == np.uint8 and white in (None, 255):
        return samples
    low, high = _range_of(samples) if white is None else (0, white)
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


def _range_of(samples: np.ndarray) -> tuple[float, float]:
    """The values that stand for black and for white, which such files do not record."""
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
    # Sensors store 8, 10 or 12 bits in 16; multiples of 257 are 8 bits that were widened.
    if high < 2**12 and (samples % 257).any():
        return 0, next(white for white in (255, 1023, 4095) if high <= white)
    return 0, 65535
