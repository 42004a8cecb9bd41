"""Where a pretrained encoder's files are: in the Hugging Face cache, or in the user's folder.

An encoder is a hub name or an absolute path. Its revision is the hub's commit, or a digest of the
folder's files.
"""

import hashlib
import json
import logging
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from vistax.encoders.hub_download import FILES, cache_folder, download
from vistax.encoders.weight_hashes import is_damaged, sha256_of
from vistax.errors import UserError

log = logging.getLogger("vistax")
WEIGHTS, SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"


def require_torch() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise UserError(
            "Encoders other than dinov2 need torch and transformers: run `make install-pretrained` "
            "in the checkout, or `pip install torch transformers`."
        )


def fetch(encoder: str) -> dict[str, str]:
    """The encoder and its present revision. Only missing or damaged files are downloaded."""
    if Path(encoder).is_absolute():
        return {"encoder": encoder, "revision": files_digest(encoder, reread=True)}
    return {"encoder": encoder, "revision": _snapshot(encoder, None, reread=True).name}


def read_fetched(files: Iterable[str]) -> dict[str, str]:
    """What `fetch` gave, from its JSON file; nothing for a feature that has no such file."""
    return {key: text for file in files for key, text in json.loads(Path(file).read_text()).items()}


def folder_of(encoder: str, revision: str) -> Path:
    """The files of just this revision, checked against their hashes."""
    if not Path(encoder).is_absolute():
        return _snapshot(encoder, revision)
    if files_digest(encoder) != revision:
        raise UserError(
            f"The encoder in {encoder!r} has changed since it was used for training: "
            "put its files back, or train again."
        )
    return Path(encoder)


def model_files(folder: str | Path) -> list[Path]:
    if lacking := _lacking(Path(folder)):
        raise UserError(
            f"{str(folder)!r} has no {lacking}: give the folder to which transformers' "
            "`save_pretrained` wrote an image model and its processor."
        )
    return _files_in(Path(folder))


def _lacking(folder: Path) -> str | None:
    """The first file of a whole model that the folder does not have."""
    # The processor of a model of images and text keeps its image settings in its own file.
    has_nested_processor = (folder / "processor_config.json").is_file()
    needed = ["config.json"] + ([] if has_nested_processor else ["preprocessor_config.json"])
    if (folder / WEIGHTS).is_file() or not any(folder.glob("model-*-of-*.safetensors")):
        needed.append(WEIGHTS)
    else:
        try:
            needed += json.loads((folder / SHARD_INDEX).read_bytes())["weight_map"].values()
        except (OSError, ValueError, KeyError):
            return SHARD_INDEX
    return next((name for name in needed if not (folder / name).is_file()), None)


def files_digest(folder: str | Path, reread: bool = False) -> str:
    """Of the content of a model's files. Whatever is made from them is cached under this."""
    hashes = "".join(sha256_of(path, reread) for path in model_files(folder))
    return hashlib.sha256(bytes.fromhex(hashes)).hexdigest()[:40]


def require_unchanged(folder: Path, digest: str) -> None:
    """Call this before reading the weights: a failing disk changes a file without its dates."""
    if files_digest(folder, reread=True) != digest:
        raise UserError(
            f"The encoder's files in {str(folder)!r} have changed since they were checked: run the "
            "command again, which replaces any damaged download."
        )


def _snapshot(model: str, revision: str | None, reread: bool = False) -> Path:
    """The revision's folder in the cache, after any missing or damaged file was downloaded."""
    folder = _in_cache(model, revision)
    if folder is None or _lacking(folder):
        folder = download(model, revision)
    if damaged := _damaged(folder, reread):
        log.warning("The cached %s of %r is damaged: downloading it again.", damaged[0], model)
        download(model, folder.name, damaged)
        if damaged := _damaged(folder, reread=True):
            raise UserError(
                f"{damaged[0]} of {model!r} is still damaged after a new download: check any proxy "
                f"or mirror (HF_ENDPOINT), and the disk that holds {str(cache_folder())!r}."
            )
    if lacking := _lacking(folder):
        raise UserError(
            f"{model!r} has no {lacking}: choose an image model that transformers can load, "
            "with safetensors weights."
        )
    return folder


def _damaged(folder: Path, reread: bool) -> list[str]:
    try:
        return [path.name for path in _files_in(folder) if is_damaged(path, reread)]
    except OSError as error:
        raise UserError(
            f"Cannot read the encoder in {str(folder)!r} ({error.strerror}): check its "
            "permissions, or set HF_HOME to another folder."
        ) from None


def _files_in(folder: Path) -> list[Path]:
    return sorted(file for pattern in FILES for file in folder.glob(pattern) if file.is_file())


def _in_cache(model: str, revision: str | None) -> Path | None:
    repository = cache_folder() / f"models--{model.replace('/', '--')}"
    try:
        folder = repository / "snapshots" / (revision or (repository / "refs/main").read_text())
        return folder if folder.is_dir() else None
    except (OSError, ValueError):
        return None
