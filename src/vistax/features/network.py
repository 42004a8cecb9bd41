"""From image files to a pretrained network's outputs. This is the only way there."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NotRequired

import numpy as np
from PIL import Image

from vistax.collection.decoding.decode import UnreadableImage
from vistax.encoders.encoder import GPU_BATCH, Encoder
from vistax.encoders.methods import load
from vistax.encoders.threads import on_threads
from vistax.encoders.views import Decoded, View
from vistax.features.methods import Description
from vistax.features.options import PictureSettings
from vistax.features.pictures import Picture, from_pictures
from vistax.features.viewing import Viewing, Views
from vistax.progress import mapped, tracked

DECODED_SIDE = 1024  # the longest that a picture is kept; a view shrinks it further


class NetworkSettings(PictureSettings):
    encoder: str
    revision: str
    precision: str
    viewing: NotRequired[str]


def describe(
    paths: Sequence[Picture], settings: NetworkSettings, threads: int
) -> Iterator[Description | UnreadableImage]:
    """For each image, the network's output in each of the views."""
    if not paths:
        return iter(())

    def described(some: Sequence[Picture], threads: int) -> list[Description | UnreadableImage]:
        batch = Batch(some, settings, threads)
        outputs = iter(batch.outputs(batch.viewing.views, batch.readable))
        return [batch.errors.get(number) or next(outputs) for number in range(len(some))]

    if not encoder_of(settings).wants_batches:  # each thread takes an image from file to vector
        return mapped(lambda image: described([image], 1)[0], paths, threads, "images")
    chunks = (paths[start : start + GPU_BATCH] for start in range(0, len(paths), GPU_BATCH))
    descriptions = (each for chunk in chunks for each in described(chunk, threads))
    return tracked(descriptions, len(paths), "images")


def encoder_of(settings: NetworkSettings) -> Encoder:
    layers = Viewing.within(settings).layers
    return load(settings["encoder"], settings["revision"], settings["precision"], layers)


class Batch:
    """Some images, by their numbers. Each is decoded once, and goes through the network at most
    once in each view, when that is first asked for."""

    def __init__(self, images: Sequence[Picture], settings: NetworkSettings, threads: int) -> None:
        self.viewing, self._encoder = Viewing.within(settings), encoder_of(settings)
        self._threads, self._scale = threads, settings.get("pixel_scale")
        found = dict(enumerate(on_threads(self._decoded, images, threads)))
        self.errors = {k: each for k, each in found.items() if isinstance(each, UnreadableImage)}
        self.pictures = {k: each for k, each in found.items() if isinstance(each, Decoded)}
        self.readable = np.array(list(self.pictures), int)
        self._outputs: dict[tuple[int, View], np.ndarray] = {}

    def outputs(self, views: Sequence[View], images: np.ndarray) -> list[Description]:
        for view in views:
            new = [k for k in images.tolist() if (k, view) not in self._outputs]
            found = self._encoder.embed([self.pictures[k] for k in new], view, self._threads)
            if self.viewing.layers:  # nine times as long, so they are stored at half the size
                found = [output.astype(np.float16) for output in found]
            self._outputs.update(zip(((k, view) for k in new), found, strict=True))
        return [[self._outputs[k, view] for view in views] for k in images.tolist()]

    def vectors(self, views: Views, images: np.ndarray) -> np.ndarray:
        """(images, length) those of a stage with these views."""
        return np.array(list(map(self.viewing.vector, self.outputs(views, images))))

    def _decoded(self, image: Picture) -> Decoded | UnreadableImage:
        return next(from_pictures(Decoded, [image], self._side_for(image), True, 1, self._scale))

    def _side_for(self, image: Picture) -> int:
        """The longer side to decode at.

        A camera's JPEG goes straight to the size that views are cut from, which lets the decoder
        skip most of its work. Whatever is wrong with a file is left for the decoder to report.
        """
        with contextlib.suppress(Exception):
            if self._encoder.takes_views and isinstance(image, str) and Path(image).is_file():
                with Image.open(image, formats=["JPEG"]) as header:
                    shorter, longer = sorted(header.size)
                if longer > DECODED_SIDE:
                    return min(DECODED_SIDE, round(self.viewing.decoded_side * longer / shorter))
        return DECODED_SIDE
