"""From pictures to a pretrained network's outputs.

To see a picture at several sizes, decode it once with `read`, and give what that returns to the
network's `run` with each `side` in turn.
"""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NotRequired, Protocol

import numpy as np
from PIL import Image

from vistax.collection.decoding.decode import UnreadableImage
from vistax.collection.decoding.depth import Scale
from vistax.encoders.dinov2 import RESIZED_SIDE, Dinov2, Dinov2OnCpu, is_plain_dinov2
from vistax.encoders.hub import folder_of, require_torch
from vistax.encoders.names import SHORT_NAMES
from vistax.encoders.threads import on_threads
from vistax.errors import UserError
from vistax.features.methods import Description
from vistax.features.options import PictureSettings
from vistax.features.pictures import Picture, from_pictures
from vistax.progress import mapped, tracked

DECODED_SIDE = 1024  # a network's `prepare` shrinks a picture further
CHUNK = 64  # images that are held at once, and a GPU's batch
GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and any under WSL


class NetworkSettings(PictureSettings):
    encoder: str
    revision: str
    precision: str
    side: NotRequired[int | None]  # of the picture that the network sees; by default its full side


class Network(Protocol):
    full_side: int | None  # None if the network takes no `side`

    def prepare(self, picture: np.ndarray) -> np.ndarray:
        """What `run` takes, from uint8 (height, width, 3) pixels."""

    def run(
        self, inputs: Sequence[np.ndarray], threads: int, side: int | None = None
    ) -> list[np.ndarray]:
        """A float32 vector for each input, whatever the other inputs and the threads are."""


def describe(
    paths: Sequence[Picture], settings: NetworkSettings, threads: int
) -> Iterator[Description | UnreadableImage]:
    """The network's output for each image."""
    if not paths:
        return iter(())
    network = load(settings["encoder"], settings["revision"], settings["precision"])

    def described(chunk: Sequence[Picture], threads: int) -> list[Description | UnreadableImage]:
        found = read(network, chunk, threads, settings.get("pixel_scale"))
        readable = [each for each in found if not isinstance(each, UnreadableImage)]
        outputs = iter(network.run(readable, threads, settings.get("side")))
        return [each if isinstance(each, UnreadableImage) else [next(outputs)] for each in found]

    if isinstance(network, Dinov2OnCpu):  # each thread takes an image from file to vector
        return mapped(lambda image: described([image], 1)[0], paths, threads, "images")
    chunks = (paths[start : start + CHUNK] for start in range(0, len(paths), CHUNK))
    descriptions = (each for chunk in chunks for each in described(chunk, threads))
    return tracked(descriptions, len(paths), "images")


def read(
    network: Network, paths: Sequence[Picture], threads: int, scale: Scale = None
) -> list[np.ndarray | UnreadableImage]:
    """Each image, decoded and ready for the network's `run` at any side."""

    def prepared(image: Picture) -> np.ndarray | UnreadableImage:
        side = _side_for_dinov2(image) if isinstance(network, Dinov2) else DECODED_SIDE
        return next(from_pictures(network.prepare, [image], side, True, 1, scale))

    return on_threads(prepared, paths, threads)


def _side_for_dinov2(image: Picture) -> int:
    """The longer side to decode at.

    A camera's JPEG goes straight to the size that DINOv2 crops from, which lets the decoder skip
    most of its work. Whatever is wrong with a file is left for the decoder to report.
    """
    with contextlib.suppress(Exception):
        if isinstance(image, str) and Path(image).is_file():
            with Image.open(image, formats=["JPEG"]) as header:
                shorter, longer = sorted(header.size)
            if longer > DECODED_SIDE:
                return min(DECODED_SIDE, round(RESIZED_SIDE * longer / shorter))
    return DECODED_SIDE


@lru_cache(maxsize=4)
def load(encoder: str, revision: str, precision: str) -> Network:
    folder = folder_of(encoder, revision)
    is_default, is_dinov2 = encoder == SHORT_NAMES["dinov2"], is_plain_dinov2(folder)
    if is_default and not is_dinov2:
        raise UserError(
            f"The files of {encoder!r} in {str(folder)!r} are not DINOv2's: run `hf download "
            f"{encoder} --force-download`, or set HF_HOME to an empty folder."
        )
    if is_dinov2 and (precision == "int8" or not (_may_have_gpu() and _has_gpu())):
        # What 8 bits cost in accuracy depends on the network, and is known for the default alone.
        int8 = precision == "int8" or (precision == "auto" and is_default)
        return Dinov2OnCpu(folder, int8)
    require_torch()
    from vistax.encoders.torch_network import Dinov2OnGpu, TorchNetwork

    on_gpu = precision != "int8" and _has_gpu()
    network = TorchNetwork(encoder, folder, precision, on_gpu, CHUNK if on_gpu else 1)
    return Dinov2OnGpu(network) if is_dinov2 else network


def _may_have_gpu() -> bool:
    """False where that is plain without importing torch, which takes seconds."""
    has_driver = sys.platform != "linux" or any(Path(device).exists() for device in GPU_DEVICES)
    return has_driver and bool(find_spec("torch") and find_spec("transformers"))


def _has_gpu() -> bool:
    import torch

    return torch.accelerator.current_accelerator(check_available=True) is not None
