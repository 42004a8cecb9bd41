"""The file `model.vistax`: a NumPy archive of plain arrays, one of which is a JSON manifest."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NotRequired

import numpy as np

from vistax.arrays import under, write_archive
from vistax.classify.methods import CLASSIFIERS, EngineSettings
from vistax.classify.model import Model
from vistax.errors import UserError
from vistax.features.methods import FEATURES
from vistax.features.options import FeatureSettings
from vistax.indexes.options import Option, SearchOptions
from vistax.match.methods import MATCHES
from vistax.model.calibration import Calibration
from vistax.model.familiarity import Extent
from vistax.model.migrations import FORMAT, migrated
from vistax.model.sizes import Size, sizes_in
from vistax.taxonomy.tree import Tree

Arrays = dict[str, np.ndarray]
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


class SavedModel(NamedTuple):
    settings: ModelSettings
    vocabulary: Arrays
    scoring: np.ndarray  # what the classifier's engine is made from
    flat: Model
    searches: SearchOptions
    taxonomy: Tree  # its names are the categories, and its labels the groups' names
    gate: Arrays  # the clutter detector, if any
    # One for each of the searches; none if no training image could be held out.
    calibrations: list[Calibration]
    extent: Extent | None
    sizes: Sequence[Size] = ()  # classifiers for smaller pictures

    def with_option(self, option: Option) -> "SavedModel":
        """The model with this way of classifying as its own, and no other but flat."""
        numbers = sorted({0, self.searches.options.index(option)})
        return self._replace(
            settings=self.settings | {"keep": option.sure_share},
            searches=self.searches.only([self.searches.options[k] for k in numbers]),
            calibrations=[self.calibrations[k] for k in numbers if self.calibrations],
        )


def write_model(saved: SavedModel, path: str | Path) -> None:
    write_archive(path, _arrays(saved), compress=True)


def read_model(path: str | Path) -> SavedModel:
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise UserError(
            f"Cannot read the model {str(path)!r} ({error.strerror}): give a model.vistax first."
        ) from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            manifest = json.loads(str(_read_array(archive, "manifest")))
            _require_known(manifest, path)
            arrays = {key: _read_array(archive, key) for key in manifest["arrays"]}
        return _saved(*migrated(manifest, arrays))
    except UserError:
        raise
    except DAMAGE:
        raise UserError(
            f"{path} is damaged, or is not a vistax model: copy it again, or make "
            "results/model.vistax anew."
        ) from None


def _require_known(manifest: Mapping[str, Any], path: str | Path) -> None:
    made_by = f"from vistax {manifest['vistax']}"
    if manifest["format"] > FORMAT:
        raise UserError(
            f"{path} has format {manifest['format']}, {made_by}, "
            f"and this vistax reads up to format {FORMAT}: upgrade vistax."
        )
    settings = manifest["settings"]
    named: list[tuple[str, str, Mapping[str, object]]] = [
        ("feature", settings["features"], FEATURES),
        ("classifier", settings["classifier"], CLASSIFIERS),
        *(("match", name, MATCHES) for name, _ in settings["match"]),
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
    parts = {
        "flat_": dict(saved.flat.arrays()),
        "search_": dict(saved.searches.arrays()),
        "vocabulary_": saved.vocabulary,
        "gate_": saved.gate,
        "extent_": saved.extent._asdict() if saved.extent else {},
    }
    arrays = {
        "scoring": saved.scoring,
        "tree_branching": np.array([len(below) for below in tree.children[count:]]),
        "tree_children": np.concatenate(tree.children[count:]),
        **{prefix + key: array for prefix, part in parts.items() for key, array in part.items()},
    }
    if tree.lengths is not None:
        arrays["tree_lengths"] = tree.lengths
    for number, calibration in enumerate(saved.calibrations):
        arrays.update(calibration.arrays(f"calibration{number}_"))
    for size in saved.sizes:
        arrays.update(size.arrays())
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
        arrays["scoring"],
        Model.from_arrays(arrays, "flat_"),
        SearchOptions.from_arrays(under(arrays, "search_")),
        Tree(names, (*[()] * len(names), *inner), arrays.get("tree_lengths"), labels=labels),
        under(arrays, "gate_"),
        [
            Calibration.from_arrays(arrays, f"calibration{k}_")
            for k in range(manifest["calibrations"])
        ],
        Extent(**under(arrays, "extent_")) if under(arrays, "extent_") else None,
        sizes_in(arrays),
    )
