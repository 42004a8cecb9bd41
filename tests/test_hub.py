"""Downloads and damaged weights, with the hub's real client and a small hub on the loopback."""

import errno
import hashlib
import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants, file_download, hf_api

from vistax.collection.files import content_digest
from vistax.encoders import hub, hub_download, weight_hashes
from vistax.errors import UserError
from vistax.features.storage.reuse import write_shard_reusing

MODEL, COMMIT, WEIGHTS = "facebook/dinov2-small", "1" * 40, "model.safetensors"
FILES = {WEIGHTS: bytes(range(256)), "config.json": b'{"a": 1}', "preprocessor_config.json": b"{}"}


def published(name):
    content = FILES[name]
    if name == WEIGHTS:
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def listed(name):
    size, oid = len(FILES[name]), published(name)
    large = {"lfs": {"oid": oid, "size": size, "pointerSize": 1}} if name == WEIGHTS else {}
    return {"type": "file", "path": name, "size": size, "oid": oid[:40], **large}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, name = 200, {}, self.path.rpartition("/")[2]
        if self.server.statuses:
            status, body = self.server.statuses.pop(0), b"{}"
            headers = {"Retry-After": "0"}
        elif "/resolve/" in self.path:
            body = self.server.files[name]
            headers = {"ETag": f'"{published(name)}"', "X-Repo-Commit": COMMIT}
        elif "/tree/" in self.path:
            body = json.dumps([listed(name) for name in FILES]).encode()
        else:
            siblings = [{"rfilename": name} for name in FILES]
            body = json.dumps({"id": MODEL, "sha": COMMIT, "siblings": siblings}).encode()
        self.send_response(status)
        for key, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.statuses, server.files = [], dict(FILES)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        for name in hub_download.CACHE_VARIABLES:
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield server
        server.shutdown()


def damage(path):
    """Keep the file's size and its date."""
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"1", b"2"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("name", [WEIGHTS, "config.json"])
@pytest.mark.parametrize("cache", ["whole", "without lists", "without links"])
def test_a_damaged_file_of_the_right_size_is_downloaded_again(server, name, cache, caplog):
    folder = hub.folder_of(**hub.fetch(MODEL))
    if cache == "without lists":
        shutil.rmtree(folder.parents[1] / "trees")
    elif cache == "without links":
        (folder / name).resolve().replace(folder / name)
    damage(folder / name)
    assert (hub.folder_of(MODEL, COMMIT) / name).read_bytes() == FILES[name]
    assert f"{name} of {MODEL!r} is damaged" in caplog.text


def test_a_damaged_blob_is_not_linked_again_after_its_snapshot_was_deleted(server):
    folder = hub.folder_of(**hub.fetch(MODEL))
    damage(folder / WEIGHTS)
    shutil.rmtree(folder)
    hub.fetch(MODEL)
    assert (folder / WEIGHTS).read_bytes() == FILES[WEIGHTS]


def test_damaged_weights_that_cannot_be_replaced_are_refused(server, monkeypatch):
    server.files[WEIGHTS] = FILES[WEIGHTS][::-1]
    with pytest.raises(UserError, match="still damaged after a new download"):
        hub.fetch(MODEL)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match="is damaged, and cannot be replaced: HF_HUB_OFFLINE"):
        hub.folder_of(MODEL, COMMIT)


def test_a_busy_hub_is_asked_again(server):
    server.statuses = [429, 503, 429]
    assert hub.fetch(MODEL)["revision"] == COMMIT


@pytest.mark.parametrize(
    ("status", "model", "words"),
    [
        (403, MODEL, r"refused access \(HTTP 403\).*proxy"),
        (403, "some/model", "accept its terms"),
        (404, "some/model", "no such model.*Check its name"),
        (429, MODEL, "limiting requests"),
        (502, MODEL, "fault of its own"),
    ],
)
def test_the_hubs_refusal_is_named(server, status, model, words):
    server.statuses = [status] * 20
    with pytest.raises(UserError, match=words):
        hub.fetch(model)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError(errno.ENOSPC, "full"), "is full.*HF_HOME"),
        (RuntimeError("I/O error: No space left on device (os error 28)"), "is full"),
        (OSError(errno.EROFS, "Read-only file system", "x"), r"written \(Read-only.*Set HF_HOME"),
    ],
)
def test_a_disks_refusal_is_named(server, monkeypatch, error, words):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(file_download, "http_get", fail)
    with pytest.raises(UserError, match=words):
        hub.fetch(MODEL)


def test_a_cache_that_is_a_file_is_named(server, tmp_path):
    (tmp_path / "hf").touch()
    with pytest.raises(UserError, match=r"hf/hub' cannot be written \(Not a directory.*HF_HOME"):
        hub.fetch(MODEL)


def test_large_weights_are_hashed_once_until_they_change(server, monkeypatch):
    monkeypatch.setattr(weight_hashes, "LARGE", 100)
    monkeypatch.setattr(weight_hashes, "CLOCK_TICK", -1)
    path = hub.folder_of(**hub.fetch(MODEL)) / WEIGHTS
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert not weight_hashes.is_damaged(path)
    damage(path)
    assert weight_hashes.is_damaged(path)


def test_vectors_from_other_weights_of_one_revision_are_not_reused(server, tmp_path):
    settings, image, calls = hub.fetch(MODEL), tmp_path / "a.png", []
    image.write_bytes(b"picture")

    def run():
        (tmp_path / "shard0.npz").unlink(missing_ok=True)
        digests = {str(image): content_digest(str(image))}
        write_shard_reusing(
            tmp_path / "shard0.npz",
            0,
            digests,
            settings,
            lambda _: calls.append(1) or [[np.ones(2)]],
        )
        return len(calls)

    assert (run(), run()) == (1, 1)
    folder = hub.folder_of(**settings)  # made into a cache that has no record of the right hash
    shutil.rmtree(folder.parents[1] / "trees")
    (folder / WEIGHTS).unlink()
    (folder / WEIGHTS).write_bytes(b"other weights")
    assert run() == 2
