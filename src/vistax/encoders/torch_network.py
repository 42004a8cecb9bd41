"""Run any image encoder of the transformers library, with torch."""

import contextlib
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from vistax.encoders.dinov2_graph import build_statistics
from vistax.encoders.encoder import GPU_BATCH, Request
from vistax.encoders.hub import files_digest, require_unchanged
from vistax.encoders.int8 import use_int8
from vistax.encoders.layers import layers_used, middle_weights
from vistax.encoders.onnx_session import open_session
from vistax.encoders.threads import on_threads
from vistax.encoders.views import Decoded, View
from vistax.errors import UserError

log = logging.getLogger("vistax")
LONGEST_SHAPE = 16  # to 1; processors enlarge the shorter side, whatever becomes of the longer
REPEATABLE = 1e-4  # how far two outputs for one picture may be apart, as a share of their length
DINOV3_PROCESSOR = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}
PROCESSOR_STEPS = {
    *("do_resize", "size", "resample", "do_center_crop", "crop_size"),
    *("do_rescale", "rescale_factor", "do_normalize", "image_mean", "image_std"),
}


class TorchNetwork:
    """A GPU that fails, at the start or later, is given up for the CPU: see `on_gpu`."""

    takes_views, wants_batches = False, True
    inner_layers: Sequence[int] = ()  # whose tokens follow each output

    def __init__(
        self, encoder: str, folder: Path, precision: str, on_gpu: bool, batch: int
    ) -> None:
        self.encoder, self.folder, self.precision = encoder, folder, precision
        self.device = (on_gpu and torch.accelerator.current_accelerator()) or torch.device("cpu")
        self.batch = batch
        require_unchanged(folder, files_digest(folder))
        try:
            self._start()
        except Exception as error:
            if not self.on_gpu:
                raise
            self._give_up_gpu(error.__context__ or error)

    @classmethod
    def of(cls, request: Request) -> "TorchNetwork":
        batch = GPU_BATCH if (on_gpu := request.on_gpu) else 1
        return cls(request.name, request.folder, request.precision, on_gpu, batch)

    @property
    def on_gpu(self) -> bool:
        return self.device.type != "cpu"

    def _give_up_gpu(self, error: BaseException) -> None:
        """If the CPU fails too, the fault is the encoder's, and that error is raised."""
        self.device, self.batch = torch.device("cpu"), 1
        self._start()
        cause = "is full" if isinstance(error, torch.OutOfMemoryError) else "cannot be used"
        detail = " ".join(str(error).split())[:120]
        log.warning("The GPU %s (%s), so the CPU describes the images.", cause, detail)

    def _start(self) -> None:
        encoder, precision = self.encoder, self.precision
        halved = precision == "bfloat16" or (precision == "auto" and _has_bfloat16(self.device))
        self.dtype = torch.bfloat16 if halved else torch.float32
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # it would list the unused classifier's weights
        transformers.logging.disable_progress_bar()
        try:
            self._load(str(self.folder))
            if precision == "int8":
                use_int8(self.model)
            self._check_repeatable()
        except (UserError, MemoryError):
            raise
        except ImportError as error:  # a few models need timm or torchvision, and say so
            detail = " ".join(str(error).split())[:300]
            raise UserError(f"{encoder!r} needs another library: {detail}") from None
        except Exception as error:  # each kind of model fails in its own way
            detail = " ".join(str(error).split())[:200]
            raise UserError(
                f"Cannot use {encoder!r} as an image encoder ({detail}): choose another, "
                "or compute the vectors yourself and set features=precomputed."
            ) from None
        finally:
            transformers.logging.set_verbosity(verbosity)

    def _load(self, folder: str) -> None:
        self.processor = _processor(folder)
        model, report = transformers.AutoModel.from_pretrained(
            folder,
            dtype=self.dtype,
            # In bfloat16, a CPU's fused attention takes twice as long as the plain products.
            attn_implementation=None if self.on_gpu or self.dtype == torch.float32 else "eager",
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        # transformers fills in missing weights at random, as it does a classifier's pooler.
        missing = [key for key in report["missing_keys"] if "mask_token" not in key]
        if lacking := sorted(key for key in missing if "pooler" not in key):
            raise ValueError(f"it has no weights for {lacking[0]}")
        self.has_pooler = not missing
        self.has_class_token = any("cls_token" in name for name, _ in model.named_parameters())
        self.model = model.to(self.device).eval().requires_grad_(False)
        _stop_masking(self.model)

    def _check_repeatable(self) -> None:
        noise = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
        [first], [second] = (self._outputs([self.prepare(noise)], 1) for _ in range(2))
        if np.linalg.norm(first - second) > REPEATABLE * np.linalg.norm(first):
            raise ValueError("it gives one picture a different vector each time")

    def prepare(self, picture: np.ndarray) -> np.ndarray:
        longest = LONGEST_SHAPE * min(picture.shape[:2])
        top, left = (max(0, side - longest) // 2 for side in picture.shape[:2])
        return self.processed(picture[top : top + longest, left : left + longest])

    def processed(self, picture: np.ndarray, **options: bool) -> np.ndarray:
        """(3, height, width) what the model's own processor makes of an RGB picture."""
        found = self.processor(Image.fromarray(picture), return_tensors="pt", **options)
        return found["pixel_values"][0].numpy()

    def embed(self, pictures: Sequence[Decoded], view: View, threads: int) -> list[np.ndarray]:
        """The model's own processor frames each picture, so there is only one view."""
        inputs = on_threads(lambda picture: self.prepare(picture.pixels), pictures, threads)
        return self.run(inputs, threads)

    def run(self, inputs: Sequence[np.ndarray], threads: int) -> list[np.ndarray]:
        """A float32 vector for each of the processor's results."""
        if self.on_gpu:
            try:
                return self._outputs(inputs, threads)
            except RuntimeError as error:  # another program may have filled it since the start
                self._give_up_gpu(error)
        return self._outputs(inputs, threads)

    def _outputs(self, inputs: Sequence[np.ndarray], threads: int) -> list[np.ndarray]:
        """Sums depend on how work is divided, so every batch has one size, and one thread."""
        alike = defaultdict(list)
        for number, pixels in enumerate(inputs):
            alike[pixels.shape].append(number)
        size = self.batch
        batches = [rows[k : k + size] for rows in alike.values() for k in range(0, len(rows), size)]

        def outputs(rows: list[int]) -> np.ndarray:
            padded = np.stack([inputs[row] for row in rows + rows[:1] * (size - len(rows))])
            with torch.inference_mode():
                found = self._embed(torch.from_numpy(padded).to(self.device, self.dtype))
            return found[: len(rows)].float().cpu().numpy().copy()

        before = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with _without_tf32(), ThreadPoolExecutor(threads if size == 1 else 1) as pool:
                results = list(pool.map(outputs, batches))
        finally:
            torch.set_num_threads(before)
        found = dict(zip(chain(*batches), chain(*results), strict=True))
        if not all(np.isfinite(vector).all() for vector in found.values()):
            raise UserError(f"{self.encoder!r} gives NaNs: set precision=float32, or change it.")
        return [found[row] for row in range(len(inputs))]

    def _embed(self, pixels: torch.Tensor) -> torch.Tensor:
        """(images, length) the model's own summary, else its class token, else its mean."""
        # Models of images and text, such as CLIP, have a method for the images alone.
        forward = getattr(self.model, "get_image_features", self.model)
        if self.inner_layers:
            found: Any = forward(pixel_values=pixels, output_hidden_states=True)
            tokens = (found.hidden_states[layer].flatten(1) for layer in self.inner_layers)
            return torch.cat([found.pooler_output, *tokens], dim=1)
        output: Any = forward(pixel_values=pixels)
        if self.has_pooler and getattr(output, "pooler_output", None) is not None:
            return output.pooler_output.flatten(1)
        states = output.last_hidden_state
        if states.ndim == 4:
            return states.mean((2, 3))
        return states[:, 0] if self.has_class_token else states.mean(1)


class Dinov2OnGpu:
    """torch's DINOv2, given the same pictures as the CPU's."""

    takes_views, wants_batches = True, True

    def __init__(self, network: TorchNetwork, layers: bool) -> None:
        self.network, self.config = network, network.model.config.to_dict()
        if layers:
            network.inner_layers = layers_used(self.config["num_hidden_layers"])
            self._statistics = open_session(build_statistics(self.config))

    def embed(self, pictures: Sequence[Decoded], view: View, threads: int) -> list[np.ndarray]:
        def processed(picture: Decoded) -> np.ndarray:
            return self.network.processed(picture.seen(view), do_resize=False, do_center_crop=False)

        outputs = self.network.run(on_threads(processed, pictures, threads), threads)
        if not self.network.inner_layers:
            return outputs
        return on_threads(lambda output: self._with_statistics(output, view), outputs, threads)

    def _with_statistics(self, output: np.ndarray, view: View) -> np.ndarray:
        width, layers = self.config["hidden_size"], self.network.inner_layers
        tokens = output[width:].reshape(len(layers), 1, -1, width)
        inputs = {f"layer{layer}": each for layer, each in zip(layers, tokens, strict=True)}
        middle = middle_weights(view.side // self.config["patch_size"])
        return np.append(output[:width], self._statistics.run(None, inputs | {"middle": middle}))


@contextlib.contextmanager
def _without_tf32() -> Iterator[None]:
    """By default, NVIDIA's GPUs convolve float32 with only 10 bits of each number's fraction."""
    operations = torch.backends.cudnn.conv, torch.backends.cuda.matmul
    before = [operation.fp32_precision for operation in operations]
    for operation in operations:
        operation.fp32_precision = "ieee"
    try:
        yield
    finally:
        for operation, precision in zip(operations, before, strict=True):
            operation.fp32_precision = precision


def _processor(folder: str) -> Any:
    """The model's own image processor, on Pillow."""
    plain: Any = transformers.ViTImageProcessorPil
    saved, _ = plain.get_image_processor_dict(folder)
    if str(saved.get("image_processor_type")).startswith("DINOv3ViT"):
        # transformers has this one only for torchvision, but its steps are those of ViT's.
        return plain(**DINOV3_PROCESSOR | {k: v for k, v in saved.items() if k in PROCESSOR_STEPS})
    return transformers.AutoImageProcessor.from_pretrained(
        folder, trust_remote_code=False, backend="pil"
    )


def _stop_masking(model: Any) -> None:
    """A masked autoencoder drops patches at random, and shuffles the rest, even in eval mode."""

    def all_in_order(patches: torch.Tensor, noise: Any = None) -> tuple[torch.Tensor, ...]:
        images, count = patches.shape[:2]
        order = torch.arange(count, device=patches.device).expand(images, count)
        return patches, torch.zeros_like(order), order  # those kept, the mask, and their places

    if model.config.model_type == "vit_mae":
        model.embeddings.random_masking = all_in_order


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 itself. Emulating it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    found = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(found.get("avx512_bf16") or found.get("amx_bf16"))
