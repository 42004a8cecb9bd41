"""Folders whose images are packed inside a few large files, which vistax does not open."""

from itertools import islice

from vistax.collection.files import walk_pictures
from vistax.collection.layouts.nearby_tables import nearby_files
from vistax.collection.lfs import POINTER, is_pointer
from vistax.collection.suffixes import suffix_of
from vistax.errors import UserError

ARCHIVE_SUFFIXES = ("zip", "tar", "tgz", "gz", "bz2", "xz", "7z", "rar")
CONTAINERS = {
    **dict.fromkeys(("parquet", "pq"), "Parquet"),
    **dict.fromkeys(("arrow", "feather"), "Arrow"),
    **dict.fromkeys(("tfrecord", "tfrecords", "tfrec"), "TFRecord"),
    **dict.fromkeys(("h5", "hdf5"), "HDF5"),
    "mdb": "LMDB",
}
MAX_PREVIEWS = 5  # pictures that a data set's description may come with


def refuse_packed(root: str) -> None:
    """Stop, naming the files that hold the images, if the folder has hardly any of its own."""
    if len(list(islice(walk_pictures(root), MAX_PREVIEWS + 1))) > MAX_PREVIEWS:
        return
    # A shard may be named train.tfrecord-00000-of-00004.
    suffixes = {path: suffix_of(path).partition("-")[0] for path in nearby_files(root)}
    for path, suffix in suffixes.items():
        if (suffix in CONTAINERS or suffix in ARCHIVE_SUFFIXES) and is_pointer(path):
            raise UserError(
                f"{path!r} is {POINTER}, and the file itself was never downloaded: run "
                "`git lfs pull` in its repository."
            ) from None
    for path, suffix in suffixes.items():
        if suffix in CONTAINERS:
            raise UserError(
                f"{root!r} holds {CONTAINERS[suffix]} files, such as {path!r}, and vistax reads no "
                "images from inside them. Write each image to a file, in a folder named after its "
                "category, and set images to the folder above those."
                + " docs/collections.md has a script for this."
                * (CONTAINERS[suffix] == "Parquet")
            ) from None
    for path, suffix in suffixes.items():
        if suffix in ARCHIVE_SUFFIXES:
            raise UserError(
                f"{root!r} holds an archive, {path!r}, and no folders of images. Unpack it, and "
                "set images to the unpacked folder."
            ) from None
