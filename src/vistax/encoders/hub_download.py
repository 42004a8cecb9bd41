"""Download an encoder into the Hugging Face cache, or say why that cannot be done."""

import errno
import logging
import os
import ssl
import tempfile
import time
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from vistax.encoders.graph_cache import cache_home
from vistax.encoders.names import SHORT_NAMES
from vistax.errors import UserError

log = logging.getLogger("vistax")
FILES = ("*.json", "*.safetensors")  # other formats of weights are pickles, which can run code
SECONDS_TO_ANSWER = 10  # after which the hub counts as out of reach
BUSY = (429, 500, 502, 503, 504)  # the statuses after which another try may succeed
WAITS = (1, 2, 4, 8)  # seconds before each further try, unless the hub names a time
LONGEST_WAIT = 60
CACHE_VARIABLES = ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE")


def cache_folder() -> Path:
    """The hub's cache, as its documentation places it. The hub's client is slow to import."""
    home = os.environ.get("HF_HOME") or cache_home() / "huggingface"
    named = next(filter(None, map(os.environ.get, CACHE_VARIABLES)), None)
    return Path(os.path.expandvars(named or Path(home, "hub"))).expanduser()


def download(model: str, revision: str | None, damaged: Sequence[str] = ()) -> Path:
    """The folder of this revision, with the files that it lacked, and new copies of `damaged`."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    waits = iter(WAITS)
    while True:
        try:
            return _try_download(model, revision, damaged)
        except Exception as error:  # the client raises its HTTP library's errors as well as its own
            if (wait := _seconds_to_wait(error, next(waits, None))) is None:
                raise UserError(_message(model, damaged, error)) from None
        log.info("The model hub is busy: trying again in %d s", wait)
        time.sleep(wait)


def _try_download(model: str, revision: str | None, damaged: Sequence[str]) -> Path:
    from huggingface_hub import hf_hub_download, model_info, snapshot_download

    cache = cache_folder()
    cache.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=cache).close()
    # Asked first, because a download waits and retries for long where there is no network.
    listed = model_info(model, revision=revision, timeout=SECONDS_TO_ANSWER).siblings or []
    place: dict[str, Any] = {"revision": revision, "cache_dir": cache}
    folder = Path(
        snapshot_download(model, allow_patterns=list(FILES), ignore_patterns=["*/*"], **place)
    )
    # On some errors, the call above returns whatever the cache has. This one raises them.
    for name in (file.rfilename for file in listed if "/" not in file.rfilename):
        is_wanted = any(fnmatch(name, pattern) for pattern in FILES)
        if name in damaged or (is_wanted and not (folder / name).is_file()):
            # Without force, the client would link to the same damaged blob again.
            hf_hub_download(model, name, force_download=name in damaged, **place)
    return folder


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those that led to it: the client wraps most in one about the network."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _response(error: Exception) -> Any:
    responses = (getattr(cause, "response", None) for cause in _causes(error))
    return next((response for response in responses if response is not None), None)


def _seconds_to_wait(error: Exception, planned: int | None) -> int | None:
    """None if there is no point in trying again."""
    response = _response(error)
    if planned is None or response is None or response.status_code not in BUSY:
        return None
    asked = response.headers.get("Retry-After", "")
    wait = int(asked) if asked.isdecimal() else planned
    return wait if wait <= LONGEST_WAIT else None


def _message(model: str, damaged: Sequence[str], error: Exception) -> str:
    problem = (
        f"The cached {damaged[0]} of the encoder {model!r} is damaged, and cannot be replaced"
        if damaged
        else f"Cannot download the encoder {model!r}"
    )
    cause = _disk_cause(error) or _hub_cause(model, error) or _network_cause(error)
    return (
        f"{problem}: {cause}. Or train with `--features vlad` (in the workflow, features=vlad), "
        "which needs no download."
    )


def _disk_cause(error: Exception) -> str | None:
    cache = str(cache_folder())
    variable = next(filter(os.environ.get, CACHE_VARIABLES), "HF_HOME")
    for cause in _causes(error):
        number = getattr(cause, "errno", None)
        # The client's Rust part reports a full disk only in words.
        if any(number == n or os.strerror(n) in str(cause) for n in (errno.ENOSPC, errno.EDQUOT)):
            return (
                f"the disk that holds {cache!r} is full, or your quota is. Free some space, or set "
                f"{variable} to a folder on another disk"
            )
        if isinstance(cause, OSError) and (cause.filename or number == errno.EROFS):
            return (
                f"the cache in {cache!r} cannot be written ({cause.strerror}). "
                f"Set {variable} to a folder that you can write to"
            )
    return None


def _hub_cause(model: str, error: Exception) -> str | None:
    if (response := _response(error)) is None or (status := response.status_code) < 400:
        return None
    if status == 429:
        return (
            "the hub is limiting requests from this address (HTTP 429). Try again in some "
            "minutes, or run `hf auth login` for a higher limit"
        )
    if status >= 500:
        return f"the hub has a fault of its own (HTTP {status}). Try again later"
    if model in SHORT_NAMES.values():  # it is public, so neither its name nor a licence is at fault
        fix = "Check any proxy or firewall, HF_ENDPOINT, and whether your HF_TOKEN has expired"
    elif status == 403:
        fix = "If it is gated, accept its terms on its page and run `hf auth login`"
    else:
        fix = "Check its name, and run `hf auth login` if it is private or gated"
    refusal = "has no such model or revision" if status == 404 else "refused access"
    return f"the hub {refusal} (HTTP {status}). {fix}"


def _network_cause(error: Exception) -> str:
    from huggingface_hub.errors import OfflineModeIsEnabled

    causes = list(_causes(error))
    kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    detail = " ".join(str(causes[-1]).split())[:200] or type(causes[-1]).__name__
    if any(isinstance(cause, OfflineModeIsEnabled) for cause in causes):
        return "HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE forbids downloads. Unset it for one run"
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return "the hub's certificate is not trusted. Behind a proxy, set SSL_CERT_FILE to its own"
    if "ProxyError" in kinds:
        return f"the proxy refused the connection ({detail}). Check HTTPS_PROXY"
    if kinds & {"TransportError", "ConnectionError", "TimeoutError"}:
        place = os.environ.get("HF_ENDPOINT") and "the hub that HF_ENDPOINT names"
        return f"{place or 'the hub'} is out of reach ({detail}). Connect to the network once"
    return f"the hub's client failed ({detail}). Try again"
