"""What every encoder has in common, and what it is loaded from."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from vistax.encoders.views import Decoded, View

if TYPE_CHECKING:  # running a graph does without the library that builds one
    from vistax.encoders.standard_graph import StandardGraph

GPU_BATCH = 64
GPU_DEVICES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")  # NVIDIA, AMD, and any under WSL


class Request(NamedTuple):
    name: str  # on the hub, or a folder's path
    folder: Path  # with the model's files
    precision: str
    layers: bool  # whether statistics of the inner layers follow the network's own output

    @property
    def on_gpu(self) -> bool:
        return self.precision != "int8" and _may_have_gpu() and _has_gpu()


class Encoder(Protocol):
    takes_views: bool  # if not, it has no `layers` either, and frames each picture in its own way
    wants_batches: bool  # if not, one picture is enough work for a thread

    def embed(self, pictures: Sequence[Decoded], view: View, threads: int) -> list[np.ndarray]:
        """A float32 vector for each picture, whatever the other pictures and the threads are."""


class Exportable(Protocol):
    def add_views(self, graph: "StandardGraph", picture: str, views: Sequence[View]) -> list[str]:
        """Add the network to the graph, and return the name of its output for each view. `picture`
        is one of `onnx_pictures`, which `views.seen_in_graph` frames."""


def _may_have_gpu() -> bool:
    """False where that is plain without importing torch, which takes seconds."""
    has_driver = sys.platform != "linux" or any(Path(device).exists() for device in GPU_DEVICES)
    return has_driver and bool(find_spec("torch") and find_spec("transformers"))


def _has_gpu() -> bool:
    import torch

    return torch.accelerator.current_accelerator(check_available=True) is not None
