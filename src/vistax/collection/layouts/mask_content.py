"""Judge by their pixels whether pictures are segmentation masks."""

import numpy as np

from vistax.collection.decoding.decode import UnreadableImage, read_picture

SIDE = 512
MAX_MASK_LEVELS = 16
MIN_FLAT_SHARE = 0.7  # of a mask's pixels equal their neighbour, even after JPEG
MIN_MORE_DETAIL = 1.5  # times as much in a picture as in its mask
MAX_COPY_ERROR = 0.2  # between a picture and its copy in another format, as a share of its contrast
MIN_CORRELATION = 0.4  # between an object on a plain ground and its mask


class Look:
    """What a picture shows at a small size, in grey."""

    def __init__(self, grey: np.ndarray) -> None:
        self.grey, self.shape = grey, grey.shape
        self.histogram = np.bincount(grey.ravel(), minlength=256) / grey.size
        self.levels = np.count_nonzero(self.histogram)
        self.flat_share = np.count_nonzero(grey[:, 1:] == grey[:, :-1]) / grey.size
        self.detail = np.count_nonzero(grey[:, 1:] != grey[:, :-1])

    @classmethod
    def of(cls, path: str) -> "Look | None":
        """None if the file cannot be read."""
        try:
            return cls(read_picture(path, SIDE))
        except UnreadableImage:
            return None

    @property
    def has_few_levels(self) -> bool:
        return bool(self.levels <= MAX_MASK_LEVELS)

    @property
    def is_flat(self) -> bool:
        return bool(self.has_few_levels or self.flat_share >= MIN_FLAT_SHARE)

    @property
    def may_be_drawing(self) -> bool:
        """Whether it is flat, or else mostly pure white or black, as a drawing in a JPEG is."""
        ground = max(self.histogram[:8].sum(), self.histogram[-8:].sum())
        return self.is_flat or bool(ground > 0.5 and self.histogram[32:-32].sum() < 0.2)

    def could_mask(self, picture: "Look") -> bool:
        """Whether it is flat, of the picture's size, and no mere copy of it in another format."""
        # A mask may be drawn on a photograph as it is stored, before that is turned upright.
        if not self.is_flat or sorted(self.shape) != sorted(picture.shape):
            return False
        if self.shape != picture.shape:
            return True
        error = np.sqrt(np.mean(np.square(self.grey - picture.grey.astype(np.float32))))
        return bool(error > MAX_COPY_ERROR * picture.grey.std())

    def is_mask_of(self, picture: "Look") -> bool:
        """Whether the pixels alone show it to be this picture's mask."""
        has_more_detail = picture.detail > MIN_MORE_DETAIL * self.detail
        if picture.has_few_levels or not has_more_detail or not self.could_mask(picture):
            return False
        if self.levels == 1 or not picture.may_be_drawing:
            return True
        # Two unrelated drawings can share a name, but an object's mask covers the object.
        return self.shape == picture.shape and bool(
            abs(np.corrcoef(self.grey.ravel(), picture.grey.ravel())[0, 1]) >= MIN_CORRELATION
        )
