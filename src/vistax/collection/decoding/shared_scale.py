"""Choose the one scale on which all deep pictures of a collection are brought to 8 bits.

A deep picture has more than 8 bits in a sample, and its file seldom says which value is white.
The scale is rounded, usually to a sensor's bit depth, so that a few more pictures rarely change it.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from PIL import Image

from vistax.collection.decoding.decode import read_deep_samples
from vistax.collection.decoding.deep_files import has_deep_pictures, is_deep
from vistax.collection.decoding.depth import is_deep_grey, is_widened

MEASURED = 1000  # pictures, at most
# The most extreme pictures are clipped if they would leave the others too few grey levels.
OUTLIER_SHARE, OUTLIER_STRETCH = 0.01, 4
OVERSHOOT = 1.1  # resampled floats pass white a little, which is no reason to halve the brightness
Range = tuple[float, float]


def shared_scale(pictures: Iterable[str | Image.Image]) -> list[float] | None:
    """The values that stand for black and for white, or None if no picture is deep.

    Only the first deep pictures are measured, so give them in an order unrelated to their content.
    """
    deep = (samples for samples in map(_samples_of, pictures) if samples is not None)
    ranges = [found for found in map(_range_of, islice(deep, MEASURED)) if found]
    return scale_for(ranges) if ranges else None


def scale_of_list(pictures: Sequence[object]) -> list[float] | None:
    """`shared_scale` for a list in any order. Arrays in it are taken to have 8 bits."""
    found: list[str | Image.Image] = [each for each in pictures if isinstance(each, Image.Image)]
    if has_deep_pictures(paths := [each for each in pictures if isinstance(each, str)]):
        found += paths
    return shared_scale(found[k] for k in np.random.default_rng(0).permutation(len(found)))


def scale_for(ranges: Sequence[Range]) -> list[float]:
    """Black and white for pictures that have these lowest and highest values."""
    lows, highs = np.sort(np.array(ranges, float), axis=0).T.tolist()
    outliers = int(OUTLIER_SHARE * len(ranges))
    low, high = lows[outliers], highs[-1 - outliers]
    if high == low or highs[-1] - lows[0] <= OUTLIER_STRETCH * (high - low):
        low, high = lows[0], highs[-1]
    if low < high and (low < -0.1 * high or low > 0.75 * high):
        # Signed values, as from CT, or a narrow band far above zero, as from a thermal camera.
        step = 2.0 ** math.floor(math.log2(high / 2 - low / 2) - 2)
        return [(math.floor(low / step) - 1) * step, (math.ceil(high / step) + 1) * step]
    if high <= 0 or 0.25 < high <= OVERSHOOT:
        return [0.0, 1.0]
    if high < 16:
        return [0.0, 2.0 ** math.ceil(math.log2(high))]
    bits = math.ceil(math.log2(high + 1 if high.is_integer() else high / OVERSHOOT))
    return [0.0, 2.0 ** min(max(bits, 8), 1023) - 1]


def _samples_of(picture: str | Image.Image) -> np.ndarray | None:
    if isinstance(picture, str):
        return read_deep_samples(picture) if is_deep(picture) else None
    return np.asarray(picture) if is_deep_grey(picture) else None


def _range_of(samples: np.ndarray) -> Range | None:
    """The lowest and highest values, apart from single dead or hot pixels."""
    left, right = (samples[:, :-1], samples[:, 1:]) if samples.shape[1] > 1 else (samples, samples)
    if (whole := _finite_range(samples, samples)) is None:
        return None
    if whole[0] < whole[1] and samples.dtype.kind != "f" and is_widened(samples):
        return 0, 65535
    low, high = _finite_range(np.maximum(left, right), np.minimum(left, right)) or whole
    is_stretched = 0 < OUTLIER_STRETCH * (high - low) < whole[1] - whole[0]
    return (low, high) if is_stretched else whole


def _finite_range(lows: np.ndarray, highs: np.ndarray) -> Range | None:
    if lows.dtype.kind == "f":
        lows, highs = lows[np.isfinite(lows)], highs[np.isfinite(highs)]
    return (float(lows.min()), float(highs.max())) if lows.size and highs.size else None
