"""A classifier for any feature matrix, which learns a taxonomy and searches it."""

import warnings
from collections.abc import Mapping
from inspect import signature
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from vistax.classify.methods import (
    are_embeddings,
    can_blend,
    pick_classifier,
    require_blendable,
    require_room_for_match,
    require_small_enough,
)
from vistax.classify.model import batches
from vistax.classify.training_set import kind_of
from vistax.collection.dataset.labelled import Dataset
from vistax.collection.dataset.splits import FITTED_TO_LABELS
from vistax.collection.duplicates.grouping import with_groups
from vistax.collection.duplicates.twins import among_vectors
from vistax.errors import UserError, did_you_mean
from vistax.features.own_vectors.confirmed_rows import vector_digests
from vistax.features.own_vectors.scaling import learn_scaling, scaled
from vistax.features.own_vectors.vector_marks import marks_of
from vistax.features.transformer import FittedToLabels, ImageFeatures
from vistax.match.choice import own_parts_of
from vistax.match.methods import MATCHES, Parts, columns
from vistax.model.assembly import for_pictures
from vistax.model.file import SavedModel, read_model, short_digests, write_model
from vistax.model.fitting import fit_model
from vistax.model.mix import MIXES
from vistax.model.probabilities import Probabilities
from vistax.model.scaling_choice import choose_scaling
from vistax.model.validated import untuned
from vistax.search.predictor import Predictor
from vistax.search.stages import Findings
from vistax.settings.check import check_settings

# The parameters that are settings of the workflow, with their names there.
SETTINGS = {"C": "svm_c", "random_state": "seed"} | {
    name: name for name in ("classifier", "match", "keep", "search_tree", "normalise")
}
MARKED = 256  # training rows by which `save` tells whether given features made them


class TaxonomyClassifier(ClassifierMixin, BaseEstimator):
    """Fits the model that the workflow fits to the same vectors.

    `classifier`, `keep`, `search_tree` and `normalise` are the workflow's settings of those names,
    `C` is its `svm_c`, `random_state` its `seed`, and `settings` holds any others. `match` is a
    kernel's name; `auto` is intersection for rows that are histograms with a sum of 1, and
    otherwise linear. `mix` is how common the classes are taken to be when predicting: `equal`, as
    in the training `collection`, or as in the `batch` that is given.

    After `fit`, `tree_` is the taxonomy over `classes_`, `search_` the way of searching that was
    chosen, `options_` those that it was chosen from, and `normalise_` the scaling.
    """

    def __init__(
        self,
        classifier: str = "auto",
        *,
        match: str | Parts = "auto",
        C: float = 10.0,
        keep: float = 0.99,
        search_tree: str | None = None,
        normalise: str | bool = "auto",
        mix: str = MIXES[0],
        settings: Mapping[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.classifier, self.match, self.C, self.keep = classifier, match, C, keep
        self.search_tree, self.normalise, self.mix = search_tree, normalise, mix
        self.settings, self.random_state = settings, random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same entry in `groups`, such as a patient, are held out together."""
        role = FITTED_TO_LABELS * isinstance(X, FittedToLabels)
        X, y = validate_data(self, X, y, dtype=[np.float32, np.float64])
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise UserError("y has 1 class only: give two or more.")
        if groups is not None and len(groups) != len(X):
            raise UserError(
                f"groups has {len(groups)} entries, and X {len(X)} rows: give one each."
            )
        settings = self._checked_settings(X, len(classes), bool(role))
        settings["has_groups"], order = groups is not None, np.argsort(labels, kind="stable")
        names, named = tuple(map(str, classes)), [""] * len(X) if groups is None else list(groups)
        rows = [
            {"path": f"row{k}", "category": names[labels[k]], "role": role, "group": str(named[k])}
            for k in order
        ]
        images = Dataset(with_groups(rows, np.argsort(order)[among_vectors(X).pairs]), names)
        with threadpool_limits(1):  # sums come out differently on more threads
            vectors, scaling = _scale(X, order, images, settings)
            training = untuned(kind_of(settings["classifier"]), images, vectors, settings)
            fitted = fit_model(training, vectors, settings["search_tree"], settings)
            stored = {key: settings[key] for key in ("classifier", "match", "exact", "keep")}
            stored |= {"features": "precomputed", "classes": classes.tolist()}
            trained_on = np.sort(short_digests(vector_digests(X)))
            self._adopt(fitted.saved(stored, scaling, {})._replace(trained_on=trained_on))
        self.classes_, self.options_ = classes, fitted.searches.options
        sample = vectors[:: len(vectors) // MARKED + 1]
        self._training_marks: np.ndarray | None = marks_of(sample)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if self.mix != "equal" and self.predictor_.calibration:
            return self.classes_[self._probabilities(X).categories[:, 0]]
        answers = [self.predictor_.last_stage.classify(part).best for part in self._vectors(X)]
        return self.classes_[np.concatenate(answers)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """(rows, classes) calibrated on held-out training rows, for classes as common as `mix`."""
        check_is_fitted(self)
        if self.predictor_.calibration is None:
            warnings.warn(
                "No training row could be held out, so these are not calibrated.", stacklevel=2
            )
            return softmax(self._scores(X).astype(float), axis=1)
        return self._probabilities(X).dense(len(self.classes_))

    def decision_function(self, X: Any) -> np.ndarray:
        """Every class's flat score, with no search or mix. For two classes, the second's lead."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def save(self, path: str | Path, features: ImageFeatures | None = None) -> None:
        """Write a model for `vistax predict`. It takes files of vectors; or pictures, given the
        fitted `features` that made the training vectors."""
        check_is_fitted(self)
        saved = self.predictor_.saved
        if features is not None:
            self._require_made_by(features)
            settings = saved.settings | features.settings_ | {"features": features.features_}
            saved = saved._replace(settings=settings, vocabulary=features.vocabulary_)
            saved = for_pictures(saved._replace(trained_on=None))  # it was given no files
        write_model(saved, path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Any `model.vistax`, as a classifier of its feature vectors."""
        saved = read_model(path)
        return cls(saved.settings["classifier"], keep=saved.settings["keep"])._adopt(saved)

    def image_features(self) -> ImageFeatures:
        """For a loaded model of pictures: the fitted transformer that gives its vectors."""
        check_is_fitted(self)
        saved = self.predictor_.saved
        if not saved.takes_pictures:
            raise UserError("This model was trained on vectors, and has no image features.")
        return ImageFeatures.fitted_as(saved.settings, saved.vocabulary)

    def draw_tree(self, path: str | Path, title: str = "") -> None:
        """Write `tree_` as the suffix says: .pdf, .png or .svg, or Newick for .nwk."""
        from vistax.plots.dendrogram import draw_tree
        from vistax.taxonomy.newick import write_newick

        check_is_fitted(self)
        if Path(path).suffix == ".nwk":
            write_newick(self.tree_, path)
        else:
            draw_tree(self.tree_, path, title)

    def _scores(self, X: Any) -> np.ndarray:
        parts = self._vectors(X)
        return np.concatenate([self.predictor_.last_stage.scores(part) for part in parts])

    def _probabilities(self, X: Any) -> Probabilities:
        model = self.predictor_.for_vectors
        if model.mix != self.mix:
            model = Predictor(model.saved, model.keep, mix=self.mix)
        assert model.calibration is not None
        found = Findings.join([model.last_stage.find(part) for part in self._vectors(X)])
        equal = model.calibration.softmax.probabilities(found.candidates, len(self.classes_))
        return equal if (mix := model.mix_of(found)) is None else equal.under(mix)

    def _require_made_by(self, features: Any) -> None:
        """A saved model goes straight from its features to its classifier, and scales nothing."""
        if not isinstance(features, ImageFeatures):
            raise UserError(
                f"features is a {type(features).__name__}, and a model can hold no step but "
                "ImageFeatures: give that, or save the classifier without features."
            )
        check_is_fitted(features)
        marks = self._training_marks
        if marks is None or not features.given_.has_all(marks):
            raise UserError(
                "The classifier was not fitted on the vectors that these features give, as they "
                "are, so the file would answer differently. Fit it on their transform, with no "
                "other step between the two, and with match=features.match_; or save it without "
                "features."
            )

    def _adopt(self, saved: SavedModel) -> Self:
        self.predictor_, self.tree_ = Predictor(saved), saved.taxonomy
        self.classes_ = np.array(saved.settings.get("classes", saved.taxonomy.names))
        self.classifier_, self.search_ = saved.settings["classifier"], self.predictor_.option
        self.options_, self._training_marks = saved.options, None
        self.normalise_ = str(saved.vocabulary["method"]) if "method" in saved.vocabulary else None
        if length := saved.vocabulary.get("length", saved.settings.get("length")):
            self.n_features_in_ = int(length)
        return self

    def _vectors(self, X: Any) -> Any:
        """One batch after another, as the model takes them."""
        check_is_fitted(self)
        saved = self.predictor_.saved
        if "viewing" in saved.vocabulary and np.shape(X)[-1:] != (self.n_features_in_,):
            raise UserError(
                "This model has chosen its own views and layers: get its vectors from "
                "image_features().transform(paths)."
            )
        X = validate_data(self, X, reset=False, dtype=[np.float32, np.float64])
        if saved.takes_pictures:
            return batches(X.astype(np.float32))
        return (scaled(batch, saved.vocabulary) for batch in batches(X))

    def _checked_settings(self, X: np.ndarray, classes: int, saw_labels: bool) -> Any:
        if self.mix not in MIXES:
            raise UserError(f"mix is {self.mix!r}: give one of {', '.join(MIXES)}.")
        given, defaults = dict(self.settings or {}), signature(type(self)).parameters
        for parameter, key in SETTINGS.items():
            if key in given and getattr(self, parameter) != defaults[parameter].default:
                raise UserError(
                    f"{key} is given twice: remove it from settings, and keep {parameter}."
                )
            given.setdefault(key, getattr(self, parameter))
        if not isinstance(given["seed"], Integral):
            given["seed"] = check_random_state(given["seed"]).randint(2**31)
        match = _parts(typed := given.pop("match"), X)
        checked = check_settings(given | {"seed": int(given["seed"])})
        settings = checked.model_dump() | {"search_tree": checked.model_tree()}
        if checked.classifier == "auto":
            is_free = (not isinstance(typed, str) or typed == "auto") and not checked.asks_for_svm()
            usual = pick_classifier(len(X), is_free and are_embeddings(match, X.shape[1]))
            blends = is_free and not saw_labels and can_blend(match, X.shape[1], classes)
            settings["classifier"] = "blend" if blends else usual
        if settings["classifier"] == "blend":
            require_blendable(match, saw_labels)
        require_small_enough(settings["classifier"], len(X), classes)
        if kind_of(settings["classifier"]).uses_kernel:
            require_room_for_match(len(X), checked.memory_gb)
        return settings | {"match": match}


def _parts(match: str | Parts, X: np.ndarray) -> Parts:
    parts = [(match, None)] if isinstance(match, str) else match
    for name, run in columns(own_parts_of(X, "auto") if match == "auto" else parts):
        if name not in MATCHES:
            raise UserError(f"There is no match {name!r}.{did_you_mean(name, MATCHES)}")
        if MATCHES[name].histograms and X[:, run].min() < 0:
            raise UserError(f"Negative values in data: match={name} is for histograms.")
    return own_parts_of(X, "auto") if match == "auto" else parts


def _scale(
    X: np.ndarray, order: np.ndarray, images: Dataset, settings: Any
) -> tuple[np.ndarray, Any]:
    """The rows of X in this order, scaled as the feature `precomputed` scales them."""
    kernels = [name for name, _ in settings["match"]]
    is_own = len(kernels) > 1 or kernels == ["emd"]
    parts = settings["match"] if is_own else own_parts_of(X, kernels[0])
    centre = kernels == ["linear"]
    method = choose_scaling(
        settings["normalise"], lambda rows: X[order[rows]], images, parts, centre, settings["seed"]
    )
    scaling = learn_scaling(lambda: (X[rows] for rows in batches(order)), parts, method, centre)
    vectors = np.empty(X.shape, np.float32)
    for part, rows in zip(batches(vectors), batches(order), strict=True):
        part[:] = scaled(X[rows], scaling)
    return vectors, scaling
