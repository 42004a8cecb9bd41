"""The whole exported graph, and what its caller must know beside it."""

import json
from importlib.metadata import version
from typing import Any

import numpy as np
from onnx import ModelProto, ValueInfoProto, helper
from onnx.checker import MAXIMUM_PROTOBUF

from vistax.classify.model import Model
from vistax.encoders.methods import TAKE_VIEWS
from vistax.encoders.names import name_of_hub_model
from vistax.encoders.onnx_graph import declared
from vistax.encoders.standard_graph import StandardGraph
from vistax.errors import UserError
from vistax.features.pixel_scale import scale_in
from vistax.features.viewing import Viewing
from vistax.model.calibration import DEFAULT_CONFIDENCE, Calibration
from vistax.model.export import vectors, verdicts
from vistax.model.export.scores import feature_map, scores_of
from vistax.model.file import SavedModel

LARGEST = MAXIMUM_PROTOBUF - 2**25  # bytes of weights, which leaves room for nodes and names


def as_onnx(saved: SavedModel, mix: str) -> ModelProto:
    """The last stage, which scores every category, as `keep` 1 does."""
    graph, stage, settings = StandardGraph(), saved.stages[-1], saved.settings
    sizes, count = _sizes(saved, mix), len(saved.taxonomy.names)
    given, vector = (
        vectors.of_image(graph, saved)
        if saved.takes_pictures
        else vectors.of_own_vector(graph, saved.vocabulary)
    )
    scores = scores_of(graph, vector, stage.scoring, stage.flat, settings)
    calibration, best, conditions = _calibration(saved), verdicts.Best.of(graph, scores, count), []
    outputs = [
        declared("probabilities", np.float32, [count]),
        declared("familiarity", np.float32, []),
    ]
    if stage.region:
        point = feature_map(graph, vector, settings["match"])
        conditions.append(verdicts.is_inside(graph, point, best, stage.region))
    if gate := saved.gate:  # clutter is unfamiliar too, so that one test tells what is `unknown`
        detector = gate["data"], Model.from_arrays(gate), json.loads(str(gate["settings"]))
        interest = graph.node("Gather", scores_of(graph, vector, *detector), 0)
        conditions.append(graph.node("GreaterOrEqual", interest, 0.0))
        graph.name(interest, "interest")
        outputs.append(declared("interest", np.float32, []))
    graph.name(verdicts.probabilities(graph, best, calibration.softmax, sizes), "probabilities")
    graph.name(verdicts.familiarity(graph, best, calibration.ranking, conditions), "familiarity")
    if graph.size > LARGEST:
        raise UserError(
            f"The weights take {graph.size / 1e9:.1f} GB, and one ONNX file holds 2 GB: train with "
            "a smaller encoder, or with classifier=lda."
        )
    model = graph.model([given], outputs)
    model.producer_name, model.producer_version = "vistax", version("vistax")
    return model


def metadata(saved: SavedModel, model: ModelProto, mix: str) -> dict[str, Any]:
    limit = np.nan_to_num(_calibration(saved).promise.unfamiliar, nan=1 - DEFAULT_CONFIDENCE)
    found: dict[str, Any] = {
        "names": list(saved.taxonomy.names),
        "unknown_below": round(float(limit) - 1e-6, 6),  # as `Promise.is_unfamiliar` compares
        "input": _in_words(model.graph.input[0]),
        "outputs": list(map(_in_words, model.graph.output)),
        "mix": mix,
    }
    if saved.takes_pictures:
        found["views"] = list(map(str, Viewing.within(saved.vocabulary).views))
        # Any other encoder is named by the path of a folder, which is no one else's business.
        if family := TAKE_VIEWS.get(name_of_hub_model(str(saved.vocabulary["encoder"]))):
            found["encoder"] = str(saved.vocabulary["encoder"])
            found["licence"] = family.licence or "See the encoder's page on the hub."
        if scale := scale_in(saved.vocabulary):
            found["pixel_scale"] = scale
    return found


def _in_words(end: ValueInfoProto) -> str:
    """Such as `image: uint8 (height, width, 3)`."""
    tensor = end.type.tensor_type
    shape = ", ".join(size.dim_param or str(size.dim_value) for size in tensor.shape.dim)
    return f"{end.name}: {helper.tensor_dtype_to_np_dtype(tensor.elem_type)} ({shape})"


def _calibration(saved: SavedModel) -> Calibration:
    if not saved.calibrations:
        raise UserError(
            "This model cannot be exported, because it has no probabilities: train it again, with "
            "several images in each category."
        )
    return saved.calibrations[saved.options.index(saved.searches.choose(1))]


def _sizes(saved: SavedModel, mix: str) -> np.ndarray | None:
    if mix not in ("equal", "collection"):
        why = ", and an exported model sees one image at a time" * (mix == "batch")
        raise UserError(f"mix is {mix!r}{why}: give equal or collection.")
    if mix == "collection" and saved.category_sizes is None:
        raise UserError(
            "This model's file does not say how common its categories were: train it again, or "
            "use the mix equal."
        )
    return saved.category_sizes if mix == "collection" else None
