"""The middle of a picture, as DINOv2's own processor crops it."""

import numpy as np
from PIL import Image

RESIZED_SIDE, CROPPED_SIDE = 256, 224


def square(picture: np.ndarray, side: int) -> np.ndarray:
    """uint8 (side, side, 3): the middle 224 of 256 parts of the picture's shorter side.

    The model's own processor resizes all of the picture, and then crops. This resamples only the
    pixels that are kept, at the same places.
    """
    size = np.array(picture.shape[1::-1])
    resized = RESIZED_SIDE * size // size.min()
    corner = (resized - CROPPED_SIDE) // 2
    box = tuple((np.array([corner, corner + CROPPED_SIDE]) * size / resized).flat)
    return np.asarray(Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC, box))
