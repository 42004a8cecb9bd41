"""Image features as a scikit-learn transformer."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from PIL import Image
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from vistax.collection.decoding.shared_scale import scale_of_list
from vistax.encoders import hub
from vistax.encoders.methods import TAKE_VIEWS
from vistax.encoders.names import hub_name
from vistax.encoders.views import SIDES, SIDES_IN_WORDS, View
from vistax.errors import UserError
from vistax.features.choice import resolve_choice
from vistax.features.combination import join_vocabularies, parts_of
from vistax.features.extract import extract
from vistax.features.methods import (
    FEATURES,
    Combination,
    Description,
    Vocabulary,
    learners_from_labels,
    single,
)
from vistax.features.options import DEFAULT_FEATURES, OPTIONS, PRECISIONS
from vistax.features.own_vectors.vector_marks import SeenVectors
from vistax.features.pictures import Picture, all_readable
from vistax.features.pixel_scale import with_scale
from vistax.features.viewing import KEY, Viewing, parts_in


class FittedToLabels(np.ndarray):
    """The vectors of the very images whose labels the features learned from. A classifier that
    holds some of them out would still find them easier than new images."""


class ImageFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turns images into the vectors that the workflow uses.

    `X` lists paths, Pillow images, or arrays of pixels: (height, width) or (height, width, 3 or
    4), as integers from 0 to 255 or floats from 0 to 1.

    The parameters are the workflow's settings of the same names, with the same defaults.
    DINOv2 gives its class token for the middle of the picture, unless `views` names others, such as
    "pad224" and "pad224@90", whose outputs are averaged. `layers=True` adds the statistics of its
    inner layers, as the workflow does for its model.
    `random_state` seeds the vocabulary, and `n_jobs` is a number of threads, which changes no
    result. After `fit`, `vocabulary_` holds all that was learned, and `match_` the kernel that
    suits the vectors, for `vistax.match.methods.match_function`. `given_` recognises the vectors
    that `transform` has returned, so that `TaxonomyClassifier.save` can tell what made its own.
    """

    def __init__(
        self,
        features: str = DEFAULT_FEATURES,
        *,
        max_side: int = OPTIONS["max_side"].default,
        step: int = OPTIONS["step"].default,
        patch: int | Iterable[int] = OPTIONS["patch"].default,
        words: int = OPTIONS["words"].default,
        levels: int = OPTIONS["levels"].default,
        vlad_words: int = OPTIONS["vlad_words"].default,
        vlad_dimensions: int = OPTIONS["vlad_dimensions"].default,
        vlad_scales: int = OPTIONS["vlad_scales"].default,
        colour_bins: int = OPTIONS["colour_bins"].default,
        colours: int = OPTIONS["colours"].default,
        lda_axes: int = OPTIONS["lda_axes"].default,
        fragment_side: int = OPTIONS["fragment_side"].default,
        fragment_count: int = OPTIONS["fragment_count"].default,
        fragment_reach: int = OPTIONS["fragment_reach"].default,
        fragment_candidates: int = OPTIONS["fragment_candidates"].default,
        precision: str = PRECISIONS[0],
        views: Sequence[str] | None = None,
        layers: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.max_side = max_side
        self.step = step
        self.patch = patch
        self.words = words
        self.levels = levels
        self.vlad_words = vlad_words
        self.vlad_dimensions = vlad_dimensions
        self.vlad_scales = vlad_scales
        self.colour_bins = colour_bins
        self.colours = colours
        self.lda_axes = lda_axes
        self.fragment_side = fragment_side
        self.fragment_count = fragment_count
        self.fragment_reach = fragment_reach
        self.fragment_candidates = fragment_candidates
        self.precision = precision
        self.views = views
        self.layers = layers
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the vocabulary from these images, or fetch the pretrained network."""
        settings, images = self._checked_settings(), _pictures(X)
        check_consistent_length(images, y)
        labels = np.unique(np.zeros(len(images)) if y is None else y, return_inverse=True)[1]
        try:
            name, folders = resolve_choice(str(self.features), os.path.expanduser)
        except UserError as error:
            raise UserError(f"Bad value {self.features!r} for features: {error}") from None
        if name == "precomputed":
            raise UserError("Precomputed vectors need no transformer: give them to the classifier.")
        seed = check_random_state(self.random_state).randint(2**31)
        feature, settings["pixel_scale"] = FEATURES[name], scale_of_list(images)
        if self.views is not None or self.layers:
            settings[KEY] = str(self._viewing(name))

        def learn(member: str) -> Vocabulary:
            return _learn(member, settings, folders.get(member), images, labels, seed)

        if isinstance(feature, Combination):
            self.vocabulary_ = dict(join_vocabularies({m: learn(m) for m in feature.shares}))
            self.match_ = parts_of(feature, settings)
        else:
            self.vocabulary_, self.match_ = learn(name), [(feature.match, None)]
        self.features_, self.given_ = name, SeenVectors()
        self.settings_: Any = {key: settings[key] for key in feature.settings()}
        self._n_features_out = self._vectors(images[:1]).shape[1]
        self.match_ = parts_in(self.vocabulary_, self._n_features_out, self.match_)
        return self

    @classmethod
    def fitted_as(cls, settings: Any, vocabulary: Vocabulary) -> Self:
        """The features of a saved model, from its settings and its vocabulary."""
        own = {key: settings[key] for key in FEATURES[settings["features"]].settings()}
        features, viewing = cls(settings["features"], **own), Viewing.within(vocabulary)
        if KEY in vocabulary:
            features.set_params(views=list(map(str, viewing.views)), layers=viewing.layers)
        features.features_, features.settings_ = settings["features"], own
        features.vocabulary_, features.match_ = vocabulary, settings["match"]
        features.given_, features._n_features_out = SeenVectors(), settings.get("length")
        return features

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        vectors = self.fit(X, y).transform(X)
        return vectors.view(FittedToLabels) if learners_from_labels(self.features_) else vectors

    def transform(self, X: Any) -> np.ndarray:
        """(images, length) float32. An unreadable file raises a ValueError that names it."""
        check_is_fitted(self)
        return self.given_.add(self._vectors(_pictures(X)))

    def _vectors(self, images: list[Picture]) -> np.ndarray:
        threads = effective_n_jobs(self.n_jobs)
        found = extract(self.features_, self.settings_, self.vocabulary_, images, threads)
        return np.stack(list(all_readable(found)))

    def _viewing(self, features: str) -> Viewing:
        if features not in TAKE_VIEWS:
            raise UserError(f"views and layers are for dinov2, not for {features}: leave them out.")
        if self.layers and not TAKE_VIEWS[features].has_layers:
            raise UserError(f"{features} has no statistics of its layers: leave layers out.")
        names = [self.views] if isinstance(self.views, str) else self.views or [str(View())]
        try:
            views = [View.named(str(name)) for name in names]
        except ValueError as error:
            raise UserError(f"Bad value for views: {error}.") from None
        if any(view.side not in SIDES for view in views):
            raise UserError(f"Bad value for views: {SIDES_IN_WORDS}.")
        return Viewing.chosen(views, bool(self.layers))

    def _checked_settings(self) -> Any:
        if self.precision not in PRECISIONS:
            raise UserError(f"Bad value {self.precision!r} for precision: use one of {PRECISIONS}.")
        settings: dict[str, Any] = {"precision": self.precision}
        for key, (default, lowest, highest, unit) in OPTIONS.items():
            value, several = getattr(self, key), isinstance(default, tuple)
            values = list(value) if several and isinstance(value, Iterable) else [value]
            allowed = range(lowest, highest + 1, unit)
            if not values or not all(isinstance(v, Integral) and int(v) in allowed for v in values):
                kind = "whole number" if unit == 1 else f"multiple of {unit}"
                raise UserError(
                    f"Bad value {value!r} for {key}: use a {kind}, {lowest} to {highest}."
                )
            settings[key] = sorted(set(map(int, values))) if several else int(value)
        return settings

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.three_d_array = True
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _learn(
    name: str,
    settings: Any,
    folder: str | None,
    images: list[Picture],
    labels: np.ndarray,
    seed: int,
) -> Vocabulary:
    feature = single(name)
    if feature.pretrained:
        settings = settings | hub.fetch(folder or hub_name(name))

    def description_of(image: int) -> Description:
        return next(all_readable(feature.describe([images[image]], settings, 1)))

    with threadpool_limits(1):
        vocabulary = feature.learn(description_of, labels, settings, np.random.default_rng(seed))
    return with_scale(vocabulary, settings)


def _pictures(X: Any) -> list[Picture]:
    if isinstance(X, str | os.PathLike | Image.Image):
        raise UserError("X is a single path or image: give a list of them.")
    # A stack of grey images that are all 1, 3 or 4 pixels wide is far less likely.
    if getattr(X, "ndim", 1) == 3 and X.shape[2] in (1, 3, 4):
        raise UserError(
            f"X has shape {tuple(X.shape)}, which is a single image: give a list of images, "
            "such as [X]."
        )
    if getattr(X, "ndim", 1) == 2:
        if X.shape[1] != 1:
            raise UserError(
                f"X has shape {X.shape}: give paths, or (images, height, width) pixels. If it is "
                "a single grey image, give [X]."
            )
        X = np.asarray(X)[:, 0]  # a column of paths, as from ColumnTransformer
    if not (pictures := [_picture(number, image) for number, image in enumerate(X)]):
        raise UserError("X is empty: give at least one image.")
    return pictures


def _picture(number: int, image: Any) -> Picture:
    if isinstance(image, str | os.PathLike):
        return os.fspath(image)
    if isinstance(image, Image.Image):
        return image
    pixels = np.asarray(image)
    if pixels.shape[2:] == (1,):
        pixels = pixels[:, :, 0]
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)) or not pixels.size:
        raise UserError(
            f"Image {number} has shape {pixels.shape}: give a path, or pixels as (height, width) "
            "or (height, width, 3)."
        )
    if pixels.dtype == np.uint8:
        return pixels
    white = 255 if pixels.dtype.kind in "iu" else 1
    if pixels.dtype.kind not in "biuf" or not 0 <= pixels.min() <= pixels.max() <= white:
        raise UserError(
            f"Image {number} has values outside 0 to {white}: give integers from 0 to 255, or "
            "floats from 0 to 1."
        )
    return np.rint(pixels * (255 / white)).astype(np.uint8)
