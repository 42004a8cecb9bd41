"""Run DINOv2 without torch, on a picture of its full size or of a smaller one."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors import SafetensorError, safe_open

from vistax.encoders.graph_cache import cached_graph
from vistax.encoders.hub import files_digest, require_unchanged
from vistax.encoders.onnx_session import open_session
from vistax.encoders.threads import on_threads
from vistax.errors import UserError

WEIGHTS, CONFIG, PROCESSOR = "model.safetensors", "config.json", "preprocessor_config.json"
RESIZED_SIDE, FULL_SIDE, PATCH = 256, 224, 14
# What the graph and `prepare` take for granted. Any other variant is left to transformers.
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
    "crop_size": {"height": FULL_SIDE, "width": FULL_SIDE},
    "resample": Image.Resampling.BICUBIC,
    "rescale_factor": 1 / 255,
    **dict.fromkeys(("do_resize", "do_center_crop", "do_rescale", "do_normalize"), True),
}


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


class Dinov2:
    """The pictures that DINOv2 sees. A subclass supplies the network."""

    full_side: int | None = FULL_SIDE

    def prepare(self, picture: np.ndarray) -> np.ndarray:
        """uint8 (224, 224, 3): the middle of an RGB picture whose shorter side is made 256.

        The model's own processor resizes all of the picture, and then crops. This resamples only
        the pixels that are kept, at the same places.
        """
        size = np.array(picture.shape[1::-1])
        resized = RESIZED_SIDE * size // size.min()
        corner = (resized - FULL_SIDE) // 2
        box = tuple((np.array([corner, corner + FULL_SIDE]) * size / resized).flat)
        return np.asarray(_resized(picture, FULL_SIDE, box))

    def run(
        self, inputs: Sequence[np.ndarray], threads: int, side: int | None = None
    ) -> list[np.ndarray]:
        """A float32 vector for each prepared picture, which is first shrunk to `side` pixels."""
        side = FULL_SIDE if side is None else side
        if side not in range(PATCH, FULL_SIDE + 1, PATCH):
            raise UserError(
                f"Bad value {side!r} for side: use a multiple of {PATCH}, up to {FULL_SIDE}."
            )
        if side != FULL_SIDE:
            inputs = [np.asarray(_resized(picture, side)) for picture in inputs]
        return self._outputs(inputs, threads)

    def _outputs(self, pictures: Sequence[np.ndarray], threads: int) -> list[np.ndarray]:
        raise NotImplementedError


class Dinov2OnCpu(Dinov2):
    def __init__(self, folder: Path, int8: bool) -> None:
        self.folder, self.int8, self.config = folder, int8, _read(folder / CONFIG)
        self.digest = files_digest(folder)
        name = f"dinov2-{'int8' if int8 else 'float32'}-{_graph_digest(self.digest)}"
        self.session = open_session(cached_graph(name, self._build))

    def _build(self) -> bytes:
        from safetensors.numpy import load_file

        from vistax.encoders.dinov2_graph import build

        require_unchanged(self.folder, self.digest)
        weights = load_file(self.folder / WEIGHTS)
        if not all(np.isfinite(each).all() for each in weights.values()):
            raise UserError(f"The weights in {str(self.folder)!r} hold NaNs: get them again.")
        try:
            return build(weights, self.config, _read(self.folder / PROCESSOR), self.int8)
        except (KeyError, ValueError) as error:
            raise UserError(
                f"The weights in {str(self.folder)!r} do not fit its {CONFIG} ({error}): "
                "get the model's files again."
            ) from None

    def _outputs(self, pictures: Sequence[np.ndarray], threads: int) -> list[np.ndarray]:
        # One image is enough work for a core, and no image can then affect another's rounding.
        return on_threads(self._output, pictures, threads)

    def _output(self, picture: np.ndarray) -> np.ndarray:
        grid = len(picture) // PATCH
        patches = picture.reshape(grid, PATCH, grid, -1).swapaxes(1, 2).reshape(1, grid**2, -1)
        resampling = _bicubic(self.config["image_size"] // PATCH, grid)
        [output] = self.session.run(None, {"patches": patches, "resampling": resampling})
        return output.flatten()


def _resized(picture: np.ndarray, side: int, box: Any = None) -> Image.Image:
    return Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC, box)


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
    sources = (Path(__file__).with_name(name) for name in ("dinov2_graph.py", "onnx_graph.py"))
    code = b"".join(path.read_bytes() for path in sources)
    return hashlib.sha256(files.encode() + code).hexdigest()[:32]


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes())
