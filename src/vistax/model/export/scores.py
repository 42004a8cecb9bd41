"""From a vector to every classifier's score, as the engines of `vistax.classify` compute them."""

from collections.abc import Callable

import numpy as np

from vistax.classify.blend.recipe import FARTHEST, NEAREST, SAME, UNIT, Recipe
from vistax.classify.methods import CLASSIFIERS, KERNEL, STUMPS, WEIGHTS, EngineSettings
from vistax.classify.model import Model
from vistax.classify.scoring.dense import folded
from vistax.encoders.standard_graph import StandardGraph
from vistax.errors import UserError
from vistax.match.methods import MATCHES, Parts, columns
from vistax.model.export.vectors import run_of


def scores_of(
    graph: StandardGraph, vector: str, scoring: np.ndarray, model: Model, settings: EngineSettings
) -> str:
    """(classifiers,)"""
    engine = CLASSIFIERS[settings["classifier"]].engine
    if engine not in ENGINES:
        raise UserError(
            f"The classifier {settings['classifier']} cannot be exported, because it is not "
            "written in ONNX's operators: train with classifier=auto."
        )
    sums = ENGINES[engine](graph, vector, scoring, model, settings["match"])
    return graph.node("Add", sums, model.bias)


def feature_map(graph: StandardGraph, vector: str, parts: Parts) -> str:
    runs = ((MATCHES[name].histograms, run_of(graph, vector, run)) for name, run in columns(parts))
    mapped = (graph.node("Sqrt", x) if is_histogram else x for is_histogram, x in runs)
    return graph.node("Concat", *mapped, axis=0)


def _linear(
    graph: StandardGraph, vector: str, axes: np.ndarray | None, model: Model, parts: Parts
) -> str:
    point = feature_map(graph, vector, parts)
    if model.reduction is None:
        return graph.node("MatMul", point, folded(axes, model))
    onto_axes = folded(axes, model._replace(coef=model.reduction, reduction=None))
    return graph.node("MatMul", graph.node("MatMul", point, onto_axes), model.coef)


def _support_vectors(
    graph: StandardGraph, vector: str, training: np.ndarray, model: Model, parts: Parts
) -> str:
    node, sums = graph.node, []
    for name, run in columns(parts):
        x, support = run_of(graph, vector, run), training[model.terms, run]
        if name == "linear":
            sums.append(node("MatMul", x, support.T @ model.coef))
        elif name == "bhattacharyya":
            sums.append(node("MatMul", node("Sqrt", x), np.sqrt(support).T @ model.coef))
        elif name in BY_COLUMN:
            by_column = BY_COLUMN[name](graph, graph.constant(support), x)
            matches = node("ReduceSum", by_column, axes=[1], keepdims=0)
            sums.append(node("MatMul", matches, model.coef))
        else:
            raise UserError(
                f"An svm with the match {name} cannot be exported, because that match is not "
                "written in ONNX's operators: train with match=auto or classifier=lda."
            )
    return node("Sum", *sums)


def _harmonic_mean(graph: StandardGraph, a: str, b: str) -> str:
    node = graph.node
    return node("Div", node("Mul", a, node("Mul", b, 2.0)), node("Max", node("Add", a, b), 1e-30))


def _stumps(graph: StandardGraph, vector: str, _: object, model: Model, parts: Parts) -> str:
    node, (entries, thresholds) = graph.node, model.terms.transpose(2, 0, 1)
    values = node("Gather", vector, entries.astype(np.int64))
    tests = node("Greater", values, thresholds.astype(np.float32))
    passed = node("ReduceMin", graph.cast(tests, np.float32), axes=[1], keepdims=0)
    return node("MatMul", passed, model.coef)


def _blend(graph: StandardGraph, vector: str, record: np.ndarray, model: Model, _: Parts) -> str:
    """By `Recipe.terms`."""
    node, recipe = graph.node, Recipe.from_record(record)
    distances = [_distances(graph, vector, recipe, k) for k in range(len(recipe.landmarks))]
    terms = [run_of(graph, vector, slice(recipe.edges[1])), graph.constant(np.ones(1))]
    for sharpness in recipe.sharpness:
        weighted = (node("Mul", each, -s) for each, s in zip(distances, sharpness, strict=True))
        terms.append(node("Exp", node("Max", node("Sum", *weighted), -30.0)))
    mean, deviation, rate = recipe.tempering
    nearest = node("Log", node("Add", node("ReduceMin", distances[0]), SAME))
    remoteness = node("Clip", node("Div", node("Sub", nearest, mean), deviation), NEAREST, FARTHEST)
    sums = node("MatMul", node("Concat", *terms, axis=0), model.coef)
    return node("Mul", sums, node("Exp", node("Mul", remoteness, -rate)))


def _distances(graph: StandardGraph, vector: str, recipe: Recipe, part: int) -> str:
    """(landmarks,) squared, in one part. The file holds the landmarks as small whole numbers."""
    node, run, landmarks = graph.node, slice(*recipe.edges[part : part + 2]), recipe.landmarks[part]
    moved = node("Sub", run_of(graph, vector, run), recipe.centre[run])
    limit = float(np.iinfo(landmarks.dtype).max)
    point = node("Clip", node("Round", node("Mul", moved, recipe.scale[run])), -limit, limit)
    products = node("MatMul", node("Mul", point, -2.0), graph.cast(landmarks.T, np.float32))
    squares = np.einsum("ij,ij->i", landmarks, landmarks, dtype=float)
    distances = node("Add", node("Add", products, squares), node("ReduceSumSquare", point))
    return node("Max", node("Div", distances, UNIT), 0.0)


# The matches that add up some function of each column's two values.
BY_COLUMN: dict[str, Callable[[StandardGraph, str, str], str]] = {
    "intersection": lambda graph, a, b: graph.node("Min", a, b),
    "chi_squared": _harmonic_mean,
}
# By the engine that the table of classifiers names. Each gives the scores without their biases.
ENGINES = {
    WEIGHTS: _linear,
    KERNEL: _support_vectors,
    STUMPS: _stumps,
    CLASSIFIERS["blend"].engine: _blend,
}
