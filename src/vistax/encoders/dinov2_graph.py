"""DINOv2 as an ONNX graph, built from the model's own weights.

The graph computes the same function as the original, rearranged to cost less:

- Pixel normalisation, the layer norms' gains and the layer scales are folded into the weights.
- The last layer is computed for the class token alone, which is all that is read.
- Tokens are held as their discrete cosine transform. That is a rotation, which the weights undo
  for free. It spreads the few huge channels of a token over all of them, so that 8 bits are
  enough. The first coefficient is the token's mean, which every layer norm would subtract: with
  that left out, a layer norm is only a division by the root mean square.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vistax.encoders.layers import layers_used, statistics
from vistax.encoders.onnx_graph import Graph

Layer = tuple[np.ndarray, np.ndarray]  # weight (inputs, outputs) and bias
# A normalised token's rotated channels are nearly standard normal: few lie beyond 4.
NORMALISED_STEP = 4 / 127
# GELU is never below -0.17, so the bytes under GELU_ZERO are enough for its negative values.
GELU_MINIMUM, GELU_ZERO = -0.17, 32
INPUTS = {"patches": np.uint8, "resampling": np.float32, "middle": np.float32}


def add_network(
    graph: Graph,
    weights: Mapping[str, np.ndarray],
    config: Mapping[str, Any],
    processor: Mapping[str, Any],
    int8: bool,
    layers: bool,
) -> str:
    """(1, 1, length) one image's class token after the final layer norm, and with `layers`, the
    statistics of `vistax.encoders.layers` after that.

    The `INPUTS` are `patches`, (1, patches, rows x columns x RGB of a patch); `resampling`, the
    matrix that takes one side of the table of positions to one side of the grid of patches; and
    `middle`, from `middle_weights`.
    """
    builder, depth, inner = _Builder(graph, weights, config, int8), config["num_hidden_layers"], {}
    tokens = builder.embedded(np.array(processor["image_mean"]), np.array(processor["image_std"]))
    for number in range(depth):
        layer = f"encoder.layer.{number}"
        tokens = builder.attended(tokens, layer, number == depth - 1)
        tokens = builder.fed_forward(tokens, layer)
        if layers and number + 1 in layers_used(depth):
            inner[number + 1] = builder.normalised(tokens)
    unrotated = builder.rotation.T * weights["layernorm.weight"]
    output = graph.product(builder.normalised(tokens), unrotated, weights["layernorm.bias"])
    if layers:
        output = graph.node("Concat", output, *statistics(graph, inner, depth, "middle"), axis=2)
    return output


def build_statistics(config: Mapping[str, Any]) -> bytes:
    """A graph of the layers' statistics alone, for tokens that torch has computed. Its inputs are
    `middle`, and `layer8` and so on for `layers_used`."""
    builder, depth = _Builder(Graph(), {}, config, int8=False), config["num_hidden_layers"]
    graph, names = builder.graph, {layer: f"layer{layer}" for layer in layers_used(depth)}
    inner = {
        layer: builder.normalised(graph.node("MatMul", name, builder.rotation))
        for layer, name in names.items()
    }
    output = graph.node("Concat", *statistics(graph, inner, depth, "middle"), axis=2)
    return graph.serialised(dict.fromkeys([*names.values(), "middle"], np.float32), output)


class _Builder:
    """Weights are rearranged in float64, so that how BLAS orders its sums does not show."""

    def __init__(
        self, graph: Graph, weights: Mapping[str, np.ndarray], config: Mapping[str, Any], int8: bool
    ) -> None:
        self.weights, self.int8, self.graph = weights, int8, graph
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        self.epsilon = config["layer_norm_eps"]
        self.rotation = _cosine_transform(self.width)
        self.rotation[:, 0] = 0

    def embedded(self, mean: np.ndarray, deviation: np.ndarray) -> str:
        """(1, 1 + patches, width) the class token and the patches, with their positions."""
        node = self.graph.node
        projection = "embeddings.patch_embeddings.projection"
        kernel = self.weights[f"{projection}.weight"].transpose(2, 3, 1, 0) / deviation[:, None]
        bias = self.weights[f"{projection}.bias"] - (kernel * mean[:, None]).sum(axis=(0, 1, 2))
        kernel = kernel.reshape(-1, self.width) / 255 @ self.rotation
        patches = node("MatMul", self.graph.cast("patches", np.float32), kernel)

        # The projection's bias is added to the table of positions here, once, and not to every
        # patch. The result is the same, since the weights that resample the table sum to 1.
        table = self.weights["embeddings.position_embeddings"][0]
        side = round((len(table) - 1) ** 0.5)
        grid = ((table[1:] + bias) @ self.rotation).reshape(side, -1)
        rows = node("Reshape", node("MatMul", "resampling", grid), np.array([-1, side, self.width]))
        positions = node("MatMul", "resampling", rows)
        patches = node("Add", patches, node("Reshape", positions, np.array([1, -1, self.width])))
        class_token = (self.weights["embeddings.cls_token"] + table[0]) @ self.rotation
        return node("Concat", class_token, patches, axis=1)

    def attended(self, tokens: str, layer: str, class_token_only: bool) -> str:
        query, key, value = (
            self._reading(f"{layer}.norm1", f"{layer}.attention.attention.{name}")
            for name in ("query", "key", "value")
        )
        weight, bias = self._writing(f"{layer}.attention.output.dense", f"{layer}.layer_scale1")
        # Each head's values are rotated too, for the same reason as the tokens.
        within_heads = np.kron(np.eye(self.heads), _cosine_transform(self.width // self.heads))
        value, weight = (value[0] @ within_heads, value[1] @ within_heads), within_heads.T @ weight
        # Attention's shares sum to 1, so the values' bias passes through it unchanged.
        value, bias = (value[0], np.zeros(self.width)), bias + value[1] @ weight

        if class_token_only:
            keys, values = self._read(tokens, key, value)
            tokens = self.graph.node("Slice", tokens, *np.array([[0], [1], [1]]))
            [queries] = self._read(tokens, query)
        else:
            queries, keys, values = self._read(tokens, query, key, value)
        mixed = self.graph.node("MultiHeadAttention", queries, keys, values, num_heads=self.heads)
        product = self.graph.int8_product_by_image if self.int8 else self.graph.product
        return self.graph.node("Add", tokens, product(mixed, weight, bias))

    def fed_forward(self, tokens: str, layer: str) -> str:
        node = self.graph.node
        [hidden] = self._read(tokens, self._reading(f"{layer}.norm2", f"{layer}.mlp.fc1"))
        weight, bias = self._writing(f"{layer}.mlp.fc2", f"{layer}.layer_scale2")
        if not self.int8:
            return node("Add", tokens, self.graph.product(node("Gelu", hidden), weight, bias))
        hidden = node("FastGelu", hidden)  # its error is far below a step of 8 bits
        steps = node("Div", node("ReduceMax", hidden, axes=[-1]), 255.0 - GELU_ZERO)
        steps = node("Max", steps, -GELU_MINIMUM / GELU_ZERO)
        change = self.graph.int8_product_by_token(hidden, steps, GELU_ZERO, weight)
        return node("Add", tokens, node("Add", change, bias))

    def normalised(self, tokens: str) -> str:
        gains = np.ones(self.width)
        return self.graph.node("SimplifiedLayerNormalization", tokens, gains, epsilon=self.epsilon)

    def _read(self, tokens: str, *layers: Layer) -> list[str]:
        """The outputs of linear layers that share one layer norm."""
        normalised = self.normalised(tokens)
        if not self.int8:
            return [self.graph.product(normalised, *layer) for layer in layers]
        codes = self.graph.rounded(normalised, NORMALISED_STEP, 128)
        return [self.graph.int8_product(codes, *layer) for layer in layers]

    def _reading(self, norm: str, linear: str) -> Layer:
        """A layer norm's gain and bias, and then a linear layer, as one layer on rotated tokens."""
        (gain, shift), (weight, bias) = self._parameters(norm), self._parameters(linear)
        return self.rotation.T @ (gain[:, None] * weight), shift @ weight + bias

    def _writing(self, linear: str, layer_scale: str) -> Layer:
        """A linear layer and then a layer scale, as one layer that gives rotated tokens."""
        weight, bias = self._parameters(linear)
        scale = self.weights[f"{layer_scale}.lambda1"]
        return (weight * scale) @ self.rotation, (bias * scale) @ self.rotation

    def _parameters(self, name: str) -> Layer:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return weight.T.astype(np.float64), bias.astype(np.float64)


def _cosine_transform(size: int) -> np.ndarray:
    """(size, size) the orthonormal DCT-II, with a frequency in each column."""
    waves = np.cos(np.pi / size * np.outer(np.arange(size) + 0.5, np.arange(size)))
    return waves / np.linalg.norm(waves, axis=0)
