"""Where a pretrained encoder's files are: in the Hugging Face cache, or in the user's folder.

An encoder is a hub name or an absolute path. Its revision is the hub's commit, or a digest of the
folder's files.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from vistax.errors import UserError
from vistax.features.graph_cache import cache_home
from vistax.features.names import LOCAL, SHORT_NAMES, is_encoder, shares

FILES = ("*.json", "*.safetensors")  # other formats of weights are pickles, which can run code
WEIGHTS, SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
SECONDS_TO_ANSWER = 10  # after which the hub counts as out of reach


def require_extra(features: str = "dinov2") -> None:
    """Stop early if this feature is sure to need torch, and there is none.

    DINOv2 needs none. A folder may hold it, and so is judged when it is loaded.
    """
    encoders = filter(is_encoder, shares(features))
    if not all(name.startswith(("facebook--dinov2", LOCAL)) for name in encoders):
        require_torch()


def require_torch() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise UserError(
            "Encoders other than dinov2 need torch and transformers: run `make install-pretrained` "
            "in the checkout, or `pip install torch transformers`."
        )


def fetch(encoder: str) -> dict[str, str]:
    """The encoder and its present revision. Only a model that the cache lacks is downloaded."""
    if Path(encoder).is_absolute():
        return {"encoder": encoder, "revision": _digest(encoder)}
    return {"encoder": encoder, "revision": _snapshot(encoder, None).name}


def read_fetched(files: Iterable[str]) -> dict[str, str]:
    """What `fetch` gave, from its JSON file; nothing for a feature that has no such file."""
    return {key: text for file in files for key, text in json.loads(Path(file).read_text()).items()}


def folder_of(encoder: str, revision: str) -> Path:
    """The files of just this revision."""
    if not Path(encoder).is_absolute():
        return _snapshot(encoder, revision)
    if _digest(encoder) != revision:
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
    return sorted(file for pattern in FILES for file in Path(folder).glob(pattern))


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


def _digest(folder: str) -> str:
    digest = hashlib.sha256()
    for path in model_files(folder):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _snapshot(model: str, revision: str | None) -> Path:
    folder = _in_cache(model, revision)
    if folder is None or _lacking(folder):
        folder = _download(model, revision)
    if lacking := _lacking(folder):
        raise UserError(
            f"{model!r} has no {lacking}: choose an image model that transformers can load, "
            "with safetensors weights."
        )
    return folder


def _in_cache(model: str, revision: str | None) -> Path | None:
    """Where the hub's documented cache keeps it. The hub's client is slow to import."""
    home = os.environ.get("HF_HOME") or cache_home() / "huggingface"
    named = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    cache = Path(os.path.expandvars(named or Path(home, "hub"))).expanduser()
    repository = cache / f"models--{model.replace('/', '--')}"
    try:
        return repository / "snapshots" / (revision or (repository / "refs/main").read_text())
    except OSError:
        return None


def _download(model: str, revision: str | None) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import model_info, snapshot_download

    try:
        # Asked first, because a download waits and retries for long where there is no network.
        model_info(model, revision=revision, timeout=SECONDS_TO_ANSWER)
        return Path(
            snapshot_download(
                model, revision=revision, allow_patterns=list(FILES), ignore_patterns=["*/*"]
            )
        )
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        if model in SHORT_NAMES.values():
            advice = "connect to the network once"
        else:
            advice = "check its name and the network, run `hf auth login` if it is gated"
        raise UserError(
            f"Cannot download the encoder {model!r} ({type(error).__name__}): {advice}, or train "
            "with `--features vlad` (in the workflow, features=vlad), which needs no download."
        ) from None
