"""The file `model.vistax`: a NumPy archive of plain arrays, one of which is a JSON manifest."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NotRequired

import numpy as np

from vistax.arrays import under, write_archive
from vistax.classify.methods import CLASSIFIERS, EngineSettings
from vistax.collection.files import content_digest
from vistax.encoders.views import FRAMINGS
from vistax.errors import UserError
from vistax.features.methods import FEATURES
from vistax.features.options import FeatureSettings
from vistax.indexes.options import Option, SearchOptions, options_in
from vistax.match.methods import MATCHES
from vistax.model.calibration import Calibration
from vistax.model.migrations import FORMAT, migrated
from vistax.model.stage import Stage, stage_arrays, stages_in
from vistax.taxonomy.tree import Tree

Arrays = dict[str, np.ndarray]
ID_DIGITS = 10
# What reading a damaged archive can raise, in zipfile, zlib, NumPy and json.
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(KeyError, TypeError, ValueError),
)


class ModelSettings(EngineSettings, FeatureSettings):
    """A model holds those of its own feature and engine alone."""

    features: str
    keep: float
    images: NotRequired[int]  # that it learned from
    length: NotRequired[int]  # of a vector
    classes: NotRequired[list[Any]]  # the estimator's labels, which need not be text
    choices: NotRequired[list[list[Any]]]  # how its views were chosen: the fields of each `Choice`


class SavedModel(NamedTuple):
    settings: ModelSettings
    vocabulary: Arrays  # what the features learned, or which encoder they use and how
    stages: Sequence[Stage]  # the cheapest first; the last answers every image that reaches it
    options: list[Option]  # the ways through the stages and their indexes, flat first
    # One for each of the options; none if no training image could be held out.
    calibrations: list[Calibration]
    taxonomy: Tree  # its names are the categories, and its labels the groups' names
    gate: Arrays  # the clutter detector, if any
    category_sizes: np.ndarray | None = None  # in training images; unknown up to format 3
    # Sorted uint64: the first eight bytes of the digest of each training image's file, or of its
    # vector if the model takes vectors. They tell such an image again, and say nothing else.
    trained_on: np.ndarray | None = None

    @property
    def takes_pictures(self) -> bool:
        return self.settings["features"] != "precomputed"

    @property
    def searches(self) -> SearchOptions:
        return SearchOptions(self.options, dict(self.stages[-1].indexes), {})

    def with_option(self, option: Option) -> "SavedModel":
        """The model with this way of classifying as its own, and no other but flat."""
        numbers = sorted({0, self.options.index(option)})
        return self._replace(
            settings=self.settings | {"keep": option.sure_share},
            options=[self.options[k] for k in numbers],
            calibrations=[self.calibrations[k] for k in numbers if self.calibrations],
        )


def short_digests(digests: Iterable[str]) -> np.ndarray:
    """As `SavedModel.trained_on` has them, but in this order."""
    return np.array([int(digest[:16], 16) for digest in digests], np.uint64)


def model_id(path: str | Path) -> str:
    """A short name for the file's content: the start of its SHA-256."""
    return content_digest(str(path))[:ID_DIGITS]


def write_model(saved: SavedModel, path: str | Path) -> None:
    write_archive(path, _arrays(saved), compress=True)


def read_model(path: str | Path) -> SavedModel:
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise UserError(
            f"Cannot read the model {str(path)!r} ({error.strerror}): check the path. "
            "`vistax train` writes it as results/model.vistax in its directory."
        ) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            manifest = json.loads(str(_read_array(archive, "manifest")))
            _require_known(manifest, archive, path)
            arrays = {key: _read_array(archive, key) for key in manifest["arrays"]}
        return _saved(*migrated(manifest, arrays))
    except UserError:
        raise
    except DAMAGE:
        raise UserError(
            f"{path} is damaged, or is not a vistax model: copy it again, or make "
            "results/model.vistax anew."
        ) from None


def _require_known(manifest: Mapping[str, Any], archive: zipfile.ZipFile, path: str | Path) -> None:
    made_by = f"from vistax {manifest['vistax']}"
    if manifest["format"] > FORMAT:
        raise UserError(
            f"{path} has format {manifest['format']}, {made_by}, "
            f"and this vistax reads up to format {FORMAT}: upgrade vistax."
        )
    settings = manifest["settings"]
    views = (_read_array(archive, key) for key in manifest["arrays"] if key.endswith("_views"))
    named: list[tuple[str, str, Mapping[str, object]]] = [
        ("feature", settings["features"], FEATURES),
        ("classifier", settings["classifier"], CLASSIFIERS),
        *(("match", name, MATCHES) for name, _ in settings["match"]),
        *(("framing", re.split(r"\d", view)[0], FRAMINGS) for each in views for view in each),
    ]
    for kind, name, table in named:
        try:
            table[name]
        except KeyError:
            raise UserError(
                f"{path}, {made_by}, uses the {kind} {name!r}, which this vistax does not have: "
                "upgrade vistax."
            ) from None


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """Read whole before it is parsed, so that its checksum is checked first."""
    return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)


def _arrays(saved: SavedModel) -> Iterator[tuple[str, np.ndarray]]:
    from importlib.metadata import version

    tree, count = saved.taxonomy, len(saved.taxonomy.names)
    parts = {"vocabulary_": saved.vocabulary, "gate_": saved.gate}
    optional = {
        "tree_lengths": tree.lengths,
        "category_sizes": saved.category_sizes,
        "trained_on": saved.trained_on,
    }
    arrays = {
        "options": np.array(json.dumps([option._asdict() for option in saved.options])),
        "tree_branching": np.array([len(below) for below in tree.children[count:]]),
        "tree_children": np.concatenate(tree.children[count:]),
        **{key: array for key, array in optional.items() if array is not None},
        **{prefix + key: array for prefix, part in parts.items() for key, array in part.items()},
        **dict(stage_arrays(saved.stages)),
    }
    for number, calibration in enumerate(saved.calibrations):
        arrays.update(calibration.arrays(f"calibration{number}_"))
    manifest = {
        "format": FORMAT,
        "vistax": version("vistax"),
        "settings": saved.settings,
        "categories": tree.names,
        "groups": tree.labels and tree.labels[count:],
        "calibrations": len(saved.calibrations),
        "arrays": list(arrays),
    }
    yield "manifest", np.array(json.dumps(manifest))
    yield from arrays.items()


def _saved(manifest: Mapping[str, Any], arrays: Arrays) -> SavedModel:
    names, below = tuple(manifest["categories"]), iter(arrays["tree_children"].tolist())
    inner = (
        tuple(next(below) for _ in range(count)) for count in arrays["tree_branching"].tolist()
    )
    labels = manifest["groups"] and (*names, *manifest["groups"])
    return SavedModel(
        manifest["settings"],
        under(arrays, "vocabulary_"),
        stages_in(arrays),
        options_in(arrays["options"]),
        [
            Calibration.from_arrays(arrays, f"calibration{k}_")
            for k in range(manifest["calibrations"])
        ],
        Tree(names, (*[()] * len(names), *inner), arrays.get("tree_lengths"), labels=labels),
        under(arrays, "gate_"),
        arrays.get("category_sizes"),
        arrays.get("trained_on"),
    )
