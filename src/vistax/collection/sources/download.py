"""Download a published collection, check it, and unpack it."""

import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlretrieve

import pooch
import requests
from tqdm import tqdm
from urllib3.exceptions import IncompleteRead

from vistax.errors import UserError

TIMEOUT_SECONDS = 60.0  # of silence, not for the whole transfer
HEADERS = {"User-Agent": "vistax", "Accept-Encoding": "identity"}
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
BY_HAND = "download and unpack it yourself, and set images to that folder"


def fetch(url: str, md5: str, inner: str, folder: str | Path) -> None:
    """Leave the archive's folder named `inner` as `folder`, which appears whole or not at all."""
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is in the way of the download: move or delete it.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, since a rename is atomic only within one file system.
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        archive, unpacked = Path(scratch, "archive"), Path(scratch, "unpacked").resolve()
        _download(url, archive)
        if (digest := pooch.file_hash(str(archive), "md5")) != md5.lower():
            raise UserError(
                f"{url} has the MD5 checksum {digest}, not {md5}, so it was damaged or has "
                f"changed: run again, or {BY_HAND}."
            )
        try:
            _unpack(archive, unpacked, url)
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError):
            raise UserError(f"{url} is not a whole zip or tar file: check the address.") from None
        found = [path for path in unpacked.glob("**/") if path.name == inner and path != unpacked]
        if not found:
            raise UserError(f"{url} holds no folder named {inner!r}: {BY_HAND}.")
        min(found, key=lambda path: (len(path.parts), path)).replace(folder)


def _download(url: str, path: Path) -> None:
    """An error of the disk passes through, so that it is not blamed on the network."""
    try:
        if url.startswith(("file:", "ftp:")):
            urlretrieve(url, path)
        else:  # pooch corrects the bar's total when the server has answered
            bar = tqdm(total=1, unit="B", unit_scale=True, mininterval=10, delay=10)
            options = {"timeout": TIMEOUT_SECONDS, "headers": HEADERS}
            pooch.HTTPDownloader(bar, chunk_size=2**20, **options)(url, path, None)
    except requests.HTTPError as error:
        assert error.response is not None
        status = f"HTTP {error.response.status_code} ({error.response.reason})"
        raise UserError(f"{url} answered {status}: try later, or {BY_HAND}.") from None
    except (requests.RequestException, URLError) as error:
        cause: BaseException = error
        while cause.__context__:  # the first error of the chain is the one in plain words
            cause = cause.__context__
        what = f"failed ({cause}): check the connection and run again, or {BY_HAND}"
        if isinstance(cause, IncompleteRead):
            promised = cause.partial + cause.expected
            what = f"broke off after {cause.partial:,} of {promised:,} bytes: run again"
        raise UserError(f"The download of {url} {what}.") from None


def _unpack(archive: Path, target: Path, url: str) -> None:
    """Write the regular files, also those of a tar file within a zip.

    pooch's own Untar would create links, and before Python 3.12 follow `..` out of the folder.
    """
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as outer:
            for name in outer.namelist():
                if not any(part.startswith(("__MACOSX", "._")) for part in name.split("/")):
                    path = Path(outer.extract(name, target))  # which keeps it within `target`
                    if name.endswith(TAR_SUFFIXES):
                        _unpack(path, target, url)
        return
    with tarfile.open(archive) as bundle:
        for member in bundle:
            if not (path := (target / member.name).resolve()).is_relative_to(target):
                raise UserError(f"{url} holds the unsafe path {member.name!r}: check the address.")
            if member.isfile() and (content := bundle.extractfile(member)):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.read())
