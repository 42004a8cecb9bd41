import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from vistax.collection.sources import download
from vistax.errors import UserError

FILES = {"Objects/ant/1.jpg": b"ant", "Objects/bee/1.jpg": b"bee", "README": b"hello"}


def tar_of(files, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        link = tarfile.TarInfo("Objects/link")
        link.type, link.linkname = tarfile.SYMTYPE, "ant"
        archive.addfile(link)
    return buffer.getvalue()


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def fetch(tmp_path, monkeypatch):
    """Serve one archive on loopback, perhaps badly, and fetch it to tmp_path/images."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def run(content, fault=""):
        finished = threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(404 if fault == "missing" else 200)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content[:100] if fault in ("cut", "stall") else content)
                if fault == "stall":
                    finished.wait(5)

            def log_message(self, *arguments):
                pass

        if fault == "stall":
            monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
        md5 = hashlib.md5(b"" if fault == "checksum" else content).hexdigest()
        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}/archive"
            try:
                download.fetch(url, md5, "Objects", tmp_path / "images")
            finally:
                finished.set()

    return run


NESTED = {"set/Objects.tar.gz": tar_of(FILES, "w:gz"), "__MACOSX/set/._Objects.tar.gz": b"junk"}


@pytest.mark.parametrize(
    "archive", [tar_of(FILES), zip_of(FILES), zip_of(NESTED)], ids=["tar", "zip", "nested"]
)
def test_only_the_files_of_the_inner_folder_remain(fetch, tmp_path, archive):
    fetch(archive)
    left = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*"))
    assert left == ["images", "images/ant", "images/ant/1.jpg", "images/bee", "images/bee/1.jpg"]
    assert (tmp_path / "images/bee/1.jpg").read_bytes() == b"bee"


def test_an_archive_may_be_a_local_file(tmp_path):
    archive = tmp_path / "my set.tar"
    url, md5 = archive.as_uri(), hashlib.md5(tar_of(FILES)).hexdigest()
    with pytest.raises(UserError, match="No such file"):
        download.fetch(url, md5, "Objects", tmp_path / "images")
    archive.write_bytes(tar_of(FILES))
    download.fetch(url, md5.upper(), "Objects", tmp_path / "images")
    assert (tmp_path / "images/ant/1.jpg").read_bytes() == b"ant"


@pytest.mark.parametrize(
    ("archive", "fault", "message"),
    [
        (tar_of(FILES), "checksum", "checksum"),
        (tar_of(FILES), "cut", "broke off after 100 of"),
        (tar_of(FILES), "stall", "timed out"),
        (b"", "missing", "HTTP 404"),
        (b"<html>", "", "not a whole zip or tar"),
        (tar_of({"Other/1.jpg": b"x"}), "", "no folder named 'Objects'"),
        (tar_of({**FILES, "Objects/../../1.jpg": b"x"}), "", "unsafe path"),
    ],
    ids=range(7),
)
def test_a_failure_is_one_message_and_leaves_nothing(fetch, tmp_path, archive, fault, message):
    with pytest.raises(UserError, match=message):
        fetch(archive, fault)
    assert not list(tmp_path.iterdir())
