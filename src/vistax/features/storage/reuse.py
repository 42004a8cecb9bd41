"""Describe only the pictures that no earlier run has described.

Snakemake deletes a shard before making it again, and a picture changes shard with its category.
So each finished shard is also linked into a hidden folder, as `SHARD.KEY.CHECKSUM.npz`, beside a
`.digests` file that lists the content digests of its pictures, 16 bytes each.

KEY stands for the settings, weights, code and libraries that described them. CHECKSUM covers both
files, so that a pair which was half written, damaged or copied over is ignored. A job deletes only
its own shard's files, and needs no lock: whatever it fails to read, it computes.
"""

import contextlib
import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from vistax.collection.files import content_digest
from vistax.encoders.hub import files_digest, folder_of
from vistax.features.methods import Description
from vistax.features.storage.shards import Shard, write_shard

log = logging.getLogger("vistax")
FOLDER = ".earlier"
UNKNOWN = bytes(16)  # in place of the digest of a picture that must not be reused
LIBRARIES = ("numpy", "pillow", "opencv-python-headless", "onnxruntime", "torch", "transformers")
UNREADABLE = (OSError, ValueError, EOFError, BadZipFile)

Describe = Callable[[Sequence[str]], Iterable[Description]]
Place = tuple[Shard, int]  # an open shard, and a picture's number in it


def write_shard_reusing(
    path: str | Path,
    shard: int,
    digests: Mapping[str, str],
    settings: Mapping[str, object],
    describe: Describe,
) -> None:
    """Write the bytes that `write_shard` would. `digests` has each image's, by its path."""
    store = EarlierShards(Path(path).parent / FOLDER, shard, settings)
    store.drop_other_settings()
    listed = {image: bytes.fromhex(digest) for image, digest in digests.items()}
    computed = []

    def descriptions(places: Mapping[bytes, Place]) -> Iterator[Description]:
        new = [image for image, digest in listed.items() if digest not in places]
        fresh = iter(describe(new) if new else ())
        for image, digest in listed.items():
            found = _read(*places[digest]) if digest in places else None
            if found is None:
                computed.append(image)
                [found] = describe([image]) if digest in places else [next(fresh)]
            yield found

    write_shard(path, list(listed), descriptions(store.find(listed.values())))
    log.info("reused %d of %d images from earlier runs", len(listed) - len(computed), len(listed))
    # A file that was edited after screening would be remembered under its old content.
    listed |= {image: UNKNOWN for image in computed if content_digest(image) != digests[image]}
    try:
        store.add(Path(path), b"".join(listed.values()))
    except OSError as error:
        log.warning("Features cannot be kept for the next run, which will repeat them: %s", error)


class EarlierShards:
    """The hidden folder, as the job of one shard sees it."""

    def __init__(self, folder: Path, shard: int, settings: Mapping[str, object]) -> None:
        self.folder, self.shard = folder, f"shard{shard}"
        self.key = key_of(settings)

    def find(self, digests: Iterable[bytes]) -> dict[bytes, Place]:
        """Where these pictures are described. Only a shard that has one of them is opened."""
        wanted = set(digests)
        places: dict[bytes, Place] = {}
        lists = self.folder.glob(f"*.{self.key}.*.digests")
        for file in sorted(lists, key=lambda file: not file.name.startswith(f"{self.shard}.")):
            with contextlib.suppress(*UNREADABLE):
                listing, shard = file.read_bytes(), file.with_suffix(".npz")
                is_useful = not wanted.isdisjoint(listed := _split(listing))
                if is_useful and file.stem.endswith(_checksum(shard, listing)):
                    opened = Shard(shard)
                    places |= {
                        d: (opened, number) for number, d in enumerate(listed) if d in wanted
                    }
                    wanted -= places.keys()
        return places

    def add(self, path: Path, listing: bytes) -> None:
        """Keep this shard, and the last one that had other pictures: another job may want them."""
        stem = f"{self.shard}.{self.key}.{_checksum(path, listing)}"
        self.folder.mkdir(exist_ok=True)
        draft = self.folder / f"{stem}.{os.urandom(4).hex()}"
        try:
            os.link(path, draft)
        except OSError:  # exFAT and some network shares have no hard links
            shutil.copyfile(path, draft)
        draft.replace(self.folder / f"{stem}.npz")
        (self.folder / f"{stem}.digests").write_bytes(listing)

        present = {*_split(listing), UNKNOWN}
        lists = self.folder.glob(f"{self.shard}.*.digests")
        useful = [file for file in lists if not present.issuperset(_split(file.read_bytes()))]
        kept = [stem, *(file.stem for file in sorted(useful, key=os.path.getmtime)[-1:])]
        for file in list(self.folder.glob(f"{self.shard}.*")):
            if file.stem not in kept or file.suffix not in (".npz", ".digests"):
                file.unlink(missing_ok=True)

    def drop_other_settings(self) -> None:
        for file in list(self.folder.glob(f"{self.shard}.*")):
            if f".{self.key}." not in file.name:
                file.unlink(missing_ok=True)


def key_of(settings: Mapping[str, object]) -> str:
    """Stands for these settings, with the weights and the libraries that describe a picture."""
    return _hash(json.dumps([settings, _weights(settings), _versions()], sort_keys=True).encode())


def _read(shard: Shard, number: int) -> Description | None:
    try:
        return shard[number]
    except UNREADABLE:
        return None


def _split(listing: bytes) -> list[bytes]:
    return [listing[at : at + len(UNKNOWN)] for at in range(0, len(listing), len(UNKNOWN))]


def _checksum(shard: Path, listing: bytes) -> str:
    with ZipFile(shard) as archive:
        return _hash(listing + repr([(m.filename, m.CRC) for m in archive.infolist()]).encode())


def _hash(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def _weights(settings: Mapping[str, object]) -> str | None:
    if "encoder" not in settings:
        return None
    return files_digest(folder_of(str(settings["encoder"]), str(settings["revision"])))


def _versions() -> dict[str, str]:
    found = {}
    for library in LIBRARIES:
        with contextlib.suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
