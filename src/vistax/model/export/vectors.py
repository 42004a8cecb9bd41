"""From the exported graph's input to the float32 (length,) vector that the classifier takes."""

import json
from typing import Any

import numpy as np

from vistax.encoders.encoder import Exportable, Request
from vistax.encoders.hub import folder_of
from vistax.encoders.layers import part_ends
from vistax.encoders.methods import family_of
from vistax.encoders.onnx_graph import declared
from vistax.encoders.onnx_pictures import from_bytes
from vistax.encoders.standard_graph import StandardGraph
from vistax.errors import UserError
from vistax.features.embedding import as_recorded
from vistax.features.methods import Vocabulary
from vistax.features.network import DECODED_SIDE
from vistax.features.own_vectors.scaling import TOLERANCE
from vistax.features.viewing import LAYERS_LENGTH, Viewing
from vistax.match.methods import columns
from vistax.model.file import SavedModel

ROUNDING_ALLOWED = 1e-4  # of a scaled vector's length, by an input in float32


def network_of(saved: SavedModel) -> Exportable:
    settings = as_recorded(saved.settings, saved.vocabulary)
    if "encoder" in saved.vocabulary:
        name, layers = settings["encoder"], Viewing.within(settings).layers
        folder = folder_of(name, settings["revision"])
        request = Request(name, folder, settings["precision"], layers)
        if (family := family_of(request)) and family.exported:
            return family.exported(request)
    raise UserError(
        f"The features {settings['features']} cannot be exported, because they are not written in "
        "ONNX's operators. Train with --features dinov2; or compute vectors in your own program, "
        "train on a file of them, and export that model."
    )


def of_image(graph: StandardGraph, saved: SavedModel) -> tuple[Any, str]:
    """The declared input, and the vector as `Viewing.vector` gives it."""
    node, network, viewing = graph.node, network_of(saved), Viewing.within(saved.vocabulary)
    outputs = network.add_views(graph, from_bytes(graph, "image", DECODED_SIDE), viewing.views)
    mean = node("Reshape", node("Mean", *outputs), np.array([-1]))

    def unit(x: str) -> str:
        return node("Div", x, node("Max", node("ReduceL2", x), 1e-30))

    if viewing.layers:
        length = saved.settings["length"]
        end = part_ends(length)[0]
        token, statistics = (run_of(graph, mean, run) for run in (slice(end), slice(end, None)))
        statistics = node("Mul", statistics, LAYERS_LENGTH / np.sqrt(length - end))
        mean = node("Concat", unit(token), statistics, axis=0)
    return declared("image", np.uint8, ["height", "width", 3]), unit(mean)


def of_own_vector(graph: StandardGraph, scaling: Vocabulary) -> tuple[Any, str]:
    """The declared input, and the vector as `own_vectors.scaling.scaled` gives it."""
    node, parts = graph.node, json.loads(str(scaling["match"]))
    origin, spread = scaling.get("origin", np.zeros(1)), scaling.get("spread", np.ones(1))

    def precise(value: np.ndarray | float) -> str:
        return graph.constant(value, np.float64)

    moved = node("Sub", graph.cast("vector", np.float64), precise(origin))
    moved = node("Div", moved, precise(spread))
    runs = [(name, run_of(graph, moved, run)) for name, run in columns(parts)]
    if common_size := float(scaling["size"]):
        size = precise(common_size)
    else:
        terms = (_self_match_terms(graph, *run) for run in runs)
        size = node("ReduceSum", node("Concat", *terms, axis=0))
    is_unit = node("LessOrEqual", node("Abs", node("Sub", size, precise(1.0))), precise(TOLERANCE))
    stays = node("Or", is_unit, node("Equal", size, precise(0.0)))
    size = node("Where", stays, precise(1.0), size)
    scaled = (node("Div", x, node("Sqrt", size) if name == "linear" else size) for name, x in runs)
    vector = graph.cast(node("Concat", *scaled, axis=0), np.float32)

    # A column such as a time stamp may vary by less than float32 can tell apart.
    rounding = np.linalg.norm(origin / spread) * np.finfo(np.float32).eps
    is_fine = rounding <= ROUNDING_ALLOWED * np.sqrt(common_size)
    dtype = np.float32 if is_fine else np.float64
    return declared("vector", dtype, [int(scaling["length"])]), vector


def run_of(graph: StandardGraph, vector: str, run: slice) -> str:
    bounds = run.start or 0, run.stop or 2**31, 0, run.step or 1
    return graph.node("Slice", vector, *np.array(bounds)[:, None])


def _self_match_terms(graph: StandardGraph, match: str, run: str) -> str:
    if match == "linear":
        return graph.node("Mul", run, run)
    return run_of(graph, run, slice(None, None, 4)) if match == "emd" else run
