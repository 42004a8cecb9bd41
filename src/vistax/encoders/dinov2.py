"""Run DINOv2 without torch, on pictures of any side that is a whole number of patches."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image
from safetensors import SafetensorError, safe_open

from vistax.encoders.crop import CROPPED_SIDE, RESIZED_SIDE
from vistax.encoders.encoder import Encoder, Request
from vistax.encoders.graph_cache import cached_graph
from vistax.encoders.hub import files_digest, require_torch, require_unchanged
from vistax.encoders.layers import middle_weights
from vistax.encoders.names import SHORT_NAMES
from vistax.encoders.onnx_session import open_session
from vistax.encoders.threads import on_threads
from vistax.encoders.views import Decoded, View, seen_in_graph
from vistax.errors import UserError

if TYPE_CHECKING:  # running a graph does without the library that builds one
    from vistax.encoders.onnx_graph import Graph
    from vistax.encoders.standard_graph import StandardGraph

DEFAULT = SHORT_NAMES["dinov2"]
MODELS = DEFAULT, "facebook/dinov2-base", "facebook/dinov2-large"
LICENCE = "DINOv2's weights are by Meta, under the Apache License 2.0."
WEIGHTS, CONFIG, PROCESSOR = "model.safetensors", "config.json", "preprocessor_config.json"
PATCH = 14
# What the graph and the crop take for granted. Any other variant is left to transformers.
PLAIN_CONFIG = {
    "model_type": "dinov2",
    "hidden_act": "gelu",
    "use_swiglu_ffn": False,
    "qkv_bias": True,
    "num_channels": 3,
    "patch_size": PATCH,
}
PLAIN_PROCESSOR = {
    "image_processor_type": "BitImageProcessor",
    "size": {"shortest_edge": RESIZED_SIDE},
    "crop_size": {"height": CROPPED_SIDE, "width": CROPPED_SIDE},
    "resample": Image.Resampling.BICUBIC,
    "rescale_factor": 1 / 255,
    **dict.fromkeys(("do_resize", "do_center_crop", "do_rescale", "do_normalize"), True),
}


def load(request: Request) -> Encoder:
    if request.on_gpu:
        require_torch()
        from vistax.encoders.torch_network import Dinov2OnGpu, TorchNetwork

        return Dinov2OnGpu(TorchNetwork.of(request), request.layers)
    return Dinov2OnCpu(Network(request))


def covers(request: Request) -> bool:
    """Whether this module can run the encoder. The default one must be such."""
    is_plain = is_plain_dinov2(request.folder)
    if request.name == DEFAULT and not is_plain:
        raise UserError(
            f"The files of {request.name!r} in {str(request.folder)!r} are not DINOv2's: run "
            f"`hf download {request.name} --force-download`, or set HF_HOME to an empty folder."
        )
    return is_plain


def is_plain_dinov2(folder: Path) -> bool:
    """Whether the folder holds a model like Meta's DINOv2 small, base or large."""
    try:
        with safe_open(folder / WEIGHTS, "numpy") as file:
            query = file.get_slice("encoder.layer.0.attention.attention.query.weight")
            in_float32 = query.get_dtype() == "F32"
        return (
            in_float32
            and _read(folder / CONFIG).items() >= PLAIN_CONFIG.items()
            and _read(folder / PROCESSOR).items() >= PLAIN_PROCESSOR.items()
        )
    except (OSError, ValueError, SafetensorError):
        return False


class Network:
    """The network as a part of a graph: the one that vistax runs, or one that it exports."""

    def __init__(self, request: Request) -> None:
        self.folder, self.layers, precision = request.folder, request.layers, request.precision
        # What 8 bits cost in accuracy depends on the network, and is known for the default alone.
        self.int8 = precision == "int8" or (precision == "auto" and request.name == DEFAULT)
        self.config, self.digest = _read(self.folder / CONFIG), files_digest(self.folder)

    def add_to(self, graph: "Graph") -> str:
        """The name of its output. It reads the tensors that `dinov2_graph.INPUTS` names."""
        from safetensors.numpy import load_file

        from vistax.encoders.dinov2_graph import add_network

        require_unchanged(self.folder, self.digest)
        weights = load_file(self.folder / WEIGHTS)
        if not all(np.isfinite(each).all() for each in weights.values()):
            raise UserError(f"The weights in {str(self.folder)!r} hold NaNs: get them again.")
        try:
            processor = _read(self.folder / PROCESSOR)
            return add_network(graph, weights, self.config, processor, self.int8, self.layers)
        except (KeyError, ValueError) as error:
            raise UserError(
                f"The weights in {str(self.folder)!r} do not fit its {CONFIG} ({error}): "
                "get the model's files again."
            ) from None

    def inputs_for(self, grid: int) -> dict[str, np.ndarray]:
        """Those that depend on nothing but the number of patches along a side."""
        resampling = _bicubic(self.config["image_size"] // PATCH, grid)
        return {"resampling": resampling, "middle": middle_weights(grid)}

    def add_views(self, graph: "StandardGraph", picture: str, views: Sequence[View]) -> list[str]:
        """All the views share one copy of the weights."""
        node, network, outputs = graph.node, graph.reusable(self.add_to), []
        for view, square in zip(views, seen_in_graph(graph, picture, views), strict=True):
            grid = view.side // PATCH
            cells = node("Reshape", square, np.array([3, grid, PATCH, grid, PATCH]))
            patches = node("Transpose", cells, perm=[1, 3, 2, 4, 0])
            patches = node("Reshape", patches, np.array([1, grid**2, -1]))
            outputs.append(network({"patches": patches, **self.inputs_for(grid)}))
        return outputs


class Dinov2OnCpu:
    takes_views, wants_batches = True, False

    def __init__(self, network: Network) -> None:
        self.network = network
        kind = ("int8" if network.int8 else "float32") + "-layers" * network.layers
        name = f"dinov2-{kind}-{_graph_digest(network.digest)}"
        self.session = open_session(cached_graph(name, self._build))

    def _build(self) -> bytes:
        from vistax.encoders.dinov2_graph import INPUTS
        from vistax.encoders.onnx_graph import Graph

        graph = Graph()
        return graph.serialised(INPUTS, self.network.add_to(graph))

    def embed(self, pictures: Sequence[Decoded], view: View, threads: int) -> list[np.ndarray]:
        # One image is enough work for a core, and no image can then affect another's rounding.
        return on_threads(lambda picture: self._output(picture.seen(view)), pictures, threads)

    def _output(self, picture: np.ndarray) -> np.ndarray:
        grid = len(picture) // PATCH
        patches = picture.reshape(grid, PATCH, grid, -1).swapaxes(1, 2).reshape(1, grid**2, -1)
        [output] = self.session.run(None, {"patches": patches, **self.network.inputs_for(grid)})
        return output.flatten()


@cache
def _bicubic(before: int, after: int) -> np.ndarray:
    """(after, before) torch's bicubic interpolation: Keys' kernel at -0.75, and edges repeated."""
    centres = (np.arange(after)[:, None] + 0.5) * before / after - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-1, 3)
    distance = np.abs(taps - centres)
    near, far = (
        np.polyval([1.25, -2.25, 0, 1], distance),
        np.polyval([-0.75, 3.75, -6, 3], distance),
    )
    matrix = np.zeros((after, before), np.float32)
    places = np.arange(after)[:, None], taps.clip(0, before - 1)
    np.add.at(matrix, places, np.where(distance <= 1, near, far))
    return matrix


def _graph_digest(files: str) -> str:
    """Changes with the model's files and with the code that builds its graph: none is stale."""
    sources = (
        Path(__file__).with_name(name) for name in ("dinov2_graph.py", "layers.py", "onnx_graph.py")
    )
    code = b"".join(path.read_bytes() for path in sources)
    return hashlib.sha256(files.encode() + code).hexdigest()[:32]


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
