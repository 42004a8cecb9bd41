"""List new images by sample, whether they are pictures or the rows of a file of vectors."""

import os
from collections.abc import Sequence

from vistax.collection.correcting.confirmations import is_vector_file
from vistax.collection.intake import Pictures, list_pictures
from vistax.errors import UserError
from vistax.features.own_vectors.vector_file import TORCH_SUFFIXES, open_vectors, row_names


def holds_vectors(source: str) -> bool:
    """Also for a PyTorch file, which the reader of vectors refuses with advice."""
    is_named_so = is_vector_file(source) or source.lower().endswith(TORCH_SUFFIXES)
    return is_named_so and not os.path.isdir(source)  # noqa: PTH112


def list_new(source: str, loose: str | None = None) -> Pictures:
    """Each image once. One that has no subfolder, and no sample in a table, is in the sample
    `loose`: by default, the source's own name."""
    if not os.path.exists(source):  # noqa: PTH110
        raise UserError(f"{source!r} does not exist: check the path.")
    if holds_vectors(source):
        file = open_vectors(source)
        paths = row_names(file, len(file.columns.get("names") or file.vectors()))
        found = Pictures(paths, _subfolders(paths), [])
    else:
        found = list_pictures([source])
    loose = loose or os.path.basename(os.path.abspath(source))  # noqa: PTH119
    samples = dict(zip(found.paths, found.samples, strict=True))
    return Pictures(list(samples), [own or loose for own in samples.values()], found.notes)


def require_suited(takes_pictures: bool, source: str) -> None:
    """Refuse vectors for a model of pictures, and pictures for a model of vectors."""
    if takes_pictures and holds_vectors(source):
        raise UserError(
            f"The model is one of pictures, and {source!r} holds vectors: give pictures."
        )
    if not takes_pictures and not holds_vectors(source):
        raise UserError(
            f"The model is one of your own vectors: give an .npy or .npz file, not {source!r}."
        )


def _subfolders(names: Sequence[str]) -> list[str]:
    """Of names that stand for paths: the first folder below those that all of them share."""
    paths = [name.replace("\\", "/") for name in names]
    shared = os.path.commonprefix(paths).rfind("/") + 1  # noqa: RUF071
    within = (path[shared:].partition("/") for path in paths)
    return [first if slash else "" for first, slash, _ in within]
