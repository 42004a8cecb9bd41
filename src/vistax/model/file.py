"""The file `model.vistax`: a NumPy archive of plain arrays, one of which is a JSON manifest."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple, NotRequired

import numpy as np

from vistax.arrays import write_archive
from vistax.classify.methods import EngineSettings
from vistax.classify.model import Model
from vistax.errors import UserError
from vistax.features.options import FeatureSettings
from vistax.indexes.options import SearchOptions
from vistax.taxonomy.tree import Tree

FORMAT = 1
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
    length: NotRequired[int]  # of a vector
    classes: NotRequired[
        list[Any]
    ]  # the labels that the estimator was given, which need not be text


class SavedModel(NamedTuple):
    settings: ModelSettings
    vocabulary: Arrays
    scoring: np.ndarray  # what the classifier's engine is made from
    flat: Model
    searches: SearchOptions
    taxonomy: Tree  # its names are the categories
    gate: Arrays  # the clutter detector, if any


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
            if manifest["format"] > FORMAT:
                raise UserError(
                    f"{path} has format {manifest['format']}, from vistax {manifest['vistax']}, "
                    f"and this vistax reads up to format {FORMAT}: upgrade vistax."
                )
            return _saved(manifest, {key: _read_array(archive, key) for key in manifest["arrays"]})
    except UserError:
        raise
    except DAMAGE:
        raise UserError(
            f"{path} is damaged, or is not a vistax model: copy it again, or make "
            "results/model.vistax anew."
        ) from None


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """Read whole before it is parsed, so that its checksum is checked first."""
    return np.lib.format.read_array(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)


def _arrays(saved: SavedModel) -> Iterator[tuple[str, np.ndarray]]:
    children = saved.taxonomy.children[len(saved.taxonomy.names) :]
    arrays = {
        "scoring": saved.scoring,
        "tree_fans": np.array([len(below) for below in children]),
        "tree_children": np.concatenate(children),
        **dict(saved.flat.arrays("flat_")),
        **{f"search_{key}": array for key, array in saved.searches.arrays()},
        **{f"vocabulary_{key}": array for key, array in saved.vocabulary.items()},
        **{f"gate_{key}": array for key, array in saved.gate.items()},
    }
    manifest = {
        "format": FORMAT,
        "vistax": version("vistax"),
        "settings": saved.settings,
        "categories": saved.taxonomy.names,
        "arrays": list(arrays),
    }
    yield "manifest", np.array(json.dumps(manifest))
    yield from arrays.items()


def _saved(manifest: Mapping[str, Any], arrays: Arrays) -> SavedModel:
    def under(prefix: str) -> Arrays:
        return {key[len(prefix) :]: a for key, a in arrays.items() if key.startswith(prefix)}

    names = tuple(manifest["categories"])
    inner = np.split(arrays["tree_children"], np.cumsum(arrays["tree_fans"])[:-1])
    children = ((),) * len(names) + tuple(tuple(below.tolist()) for below in inner)
    return SavedModel(
        manifest["settings"],
        under("vocabulary_"),
        arrays["scoring"],
        Model.from_arrays(arrays, "flat_"),
        SearchOptions.from_arrays(under("search_")),
        Tree(names, children),
        under("gate_"),
    )
