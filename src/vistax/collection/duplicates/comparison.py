"""Whether two fingerprints show one picture, or only two pictures of one thing."""

import cv2
import numpy as np

from vistax.collection.duplicates.fingerprints import SHAPE, SIDE

BLANK = 0.3  # grey levels of detail over a whole picture
FAINT = 2.0  # grey levels of local contrast, below which detail is not amplified
# The largest local difference that a copy may show, as a share of its strongest contrast. Two
# drawings of one symbol can correlate well, but a stroke differs somewhere. A crop, or a lone
# stroke that was turned to fit, had more chances to match, so it is allowed less.
MAX_DIFFERENCE, MAX_DIFFERENCE_IF_FITTED = 0.3, 0.2
MIN_LIKENESS = 0.99  # the cosine of the signatures of a picture and a plain copy
# A crop's scales and shifts are fitted, so it matches by chance more easily and must prove more.
MIN_OVERLAP = 0.55  # the share of either picture that the other shows too
MIN_DETAILED = 0.25  # the share of the overlap with detail: any straight stroke fits any other
MAX_CONTRADICTED = 0.08  # the share with unrelated detail, such as the grain of two exposures
# Pictures with this match and this much detail may differ in one place, as by a watermark.
SURE_MATCH, SURE_DETAILED = 0.9, 0.5
# What resizing and compression may change, in grey levels: a floor, and a share of the contrast
# nearby, since their errors gather at edges. The first is for any one place, and the second for
# the shading of the whole picture.
SPOT_FLOOR, SPOT_SHARE = 2.5, 0.2
SHADING_FLOOR, SHADING_SHARE = 0.35, 0.01
EVERY_SECOND = np.s_[::2, ::2]  # these pixels are enough for a picture that has been blurred
PLAIN_GROUND = 1 / 3  # the share of a symbol's picture that has one tone, at least

cv2.setNumThreads(1)


def is_blank(picture: np.ndarray) -> bool:
    """Plain or smoothly shaded: it would match every other such picture, or nothing."""
    return bool(cv2.meanStdDev(_detail(picture.astype(np.float32))[4:-4, 4:-4])[1][0, 0] < BLANK)


def whole_match(first: np.ndarray, second: np.ndarray, likeness: float, is_turned: bool) -> float:
    """The match of two fingerprints as they lie, or 0 if they are no copies.

    `likeness` is the cosine of their signatures. `is_turned` says that one was turned to fit.
    """
    first, second = first.astype(np.float32), second.astype(np.float32)
    a, b = _detail(first), _detail(second)
    match = _match(a, b)
    if match >= SURE_MATCH and _detailed(_local(a * a), _local(b * b)) >= SURE_DETAILED:
        return match
    allowed = MAX_DIFFERENCE_IF_FITTED if is_turned and is_sparse(first) else MAX_DIFFERENCE
    alike = likeness >= MIN_LIKENESS and _largest_difference(first, second) <= allowed
    return match if alike else 0.0


def overlap(
    original: np.ndarray, copy: np.ndarray, scale: np.ndarray, shift: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """What both show where `alignment.align` laid the copy on the original, if that is enough."""
    corner = (SIDE - 1) / 2 * (1 - scale) + shift
    # The copy's pixels that lie inside the original, give or take a third of a pixel.
    low = np.clip(np.ceil(-corner / scale - 0.3), 0, SIDE).astype(int)
    high = np.clip((SIDE - 1 - corner) / scale + 1.3, 0, SIDE).astype(int)
    if np.maximum(high - low, 0).prod() / SIDE**2 * min(1, scale.prod()) < MIN_OVERLAP:
        return None
    warp, flags = np.column_stack([np.diag(scale), corner]), cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(
        original.astype(np.float32), warp, SHAPE, None, flags, cv2.BORDER_REPLICATE
    )
    inside = np.s_[low[1] : high[1], low[0] : high[0]]
    return moved[inside], copy[inside].astype(np.float32)


def crop_match(first: np.ndarray, second: np.ndarray) -> float:
    """The match of the two parts of an `overlap`, or 0 if the one is no crop of the other."""
    a, b = _detail(first), _detail(second)
    energy_a, energy_b = _local(a * a), _local(b * b)
    detailed = _detailed(energy_a, energy_b)
    unrelated = _local(a * b) < 0.5 * np.sqrt(energy_a.clip(0) * energy_b.clip(0))
    contradicted = np.count_nonzero(unrelated & (np.minimum(energy_a, energy_b) > 0.5)) / a.size
    if detailed < MIN_DETAILED or contradicted > MAX_CONTRADICTED:
        return 0.0
    match = _match(a, b)
    sure = match >= SURE_MATCH and detailed >= SURE_DETAILED
    return match if sure or _largest_difference(first, second) <= MAX_DIFFERENCE_IF_FITTED else 0.0


def detail_match(first: np.ndarray, second: np.ndarray) -> float:
    """The match of two fingerprints as they lie, whether or not they could be copies."""
    return _match(_detail(first.astype(np.float32)), _detail(second.astype(np.float32)))


def is_faithful(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two pictures differ by no more than resizing, compression and a change of tone."""
    a, b = (cv2.GaussianBlur(each.astype(np.float32), (7, 7), 1) for each in (first, second))
    contrast = np.minimum(_local_range(a), _local_range(b))[EVERY_SECOND]
    rest = _unexplained(a, b)
    if (np.abs(rest) > SPOT_FLOOR + SPOT_SHARE * contrast).any():
        return False
    shading = cv2.meanStdDev(cv2.GaussianBlur(rest, (7, 7), 1.5))[1][0, 0]
    return bool(shading <= SHADING_FLOOR + SHADING_SHARE * contrast.mean())


def is_symbol(picture: np.ndarray) -> bool:
    """Whether much of the picture is a plain ground, as it is around a letter or a sign."""
    counts = np.histogram(picture, 32)[0]
    return bool(np.convolve(counts, np.ones(3)).max() >= PLAIN_GROUND * picture.size)


def is_sparse(picture: np.ndarray) -> bool:
    """Whether so little of the picture has detail, such as one stroke, that many others fit it."""
    energy = _local(_detail(picture.astype(np.float32)) ** 2)
    return _detailed(energy, energy) < MIN_DETAILED


def _local_range(picture: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))


def _unexplained(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """What is left of the target, at every second pixel, once the source's tones, place and
    sharpness are fitted to it."""
    tones, target = (source - cv2.mean(source)[0]) / 64, target[EVERY_SECOND]
    slopes = [cv2.Sobel(tones, -1, *order) for order in ((1, 0), (0, 1), (2, 0), (0, 2))]
    maps = (np.ones_like(tones), tones, tones * tones, *slopes)
    terms = np.array([each[EVERY_SECOND] for each in maps], float).reshape(len(maps), -1)
    weights = np.linalg.solve(terms @ terms.T + 1e-6 * np.eye(len(maps)), terms @ target.ravel())
    return target - (weights @ terms).reshape(target.shape)


def _detail(picture: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(picture, (3, 3), 0.6) - cv2.GaussianBlur(picture, (7, 7), 1.3)


def _local(values: np.ndarray) -> np.ndarray:
    return cv2.blur(values, (7, 7))


def _detailed(first_energy: np.ndarray, second_energy: np.ndarray) -> float:
    """The share of the area in which both pictures have over a grey level of detail."""
    return float(np.count_nonzero(np.minimum(first_energy, second_energy) > 1) / first_energy.size)


def _match(first_detail: np.ndarray, second_detail: np.ndarray) -> float:
    """The correlation of two pictures' detail, with equal contrast everywhere: or else any two
    round things would match by their outlines."""
    a, b = (
        (detail / np.sqrt(np.abs(cv2.blur(detail * detail, (5, 5))) + FAINT**2)).ravel()
        for detail in (first_detail, second_detail)
    )
    return min(1.0, float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-9)))


def _largest_difference(first: np.ndarray, second: np.ndarray) -> float:
    """At a scale that resizing and compression leave alone, whatever the overall contrast."""
    bands = []
    for picture in (first, second):
        smooth = cv2.GaussianBlur(picture, (7, 7), 1.2)
        spread = float(cv2.meanStdDev(smooth)[1][0, 0])
        bands.append((smooth - cv2.blur(smooth, (9, 9))) / (spread + 1e-6))
    strongest = max(np.abs(band).max() for band in bands)
    return float(np.abs(bands[0] - bands[1]).max() / (strongest + 1e-6))
