"""Downloads come only from a server that the test starts on loopback."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from jdc_cli.datasets import public
from jdc_cli.datasets.settings.recordings import RecordingsSettings
from tests.sounds import class_folders


@pytest.fixture
def server(monkeypatch):
    served = SimpleNamespace(files={}, asked=[], cut_short=None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            body = served.files.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if self.path == served.cut_short else body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(public, "HOST", f"http://127.0.0.1:{http.server_port}")
        yield served
        http.shutdown()


@pytest.fixture
def small_set(server, tmp_path, monkeypatch):
    listed = []
    for file in sorted(class_folders(tmp_path / "origin", (2, 2)).glob("*/*.wav")):
        body, label = file.read_bytes(), file.parent.name
        listed.append(
            public.PublicFile(label, file.stem, len(body), hashlib.sha256(body).hexdigest(), f"x/{label}{file.name}")
        )
        server.files[f"/{listed[-1].address}"] = body
    monkeypatch.setattr(public, "files_of", lambda name: listed)
    return tmp_path / "data/vcv"


@pytest.mark.parametrize("fault", ["cut short", "missing", "altered"])
def test_a_failed_fetch_keeps_only_whole_files_and_resumes(jdc, server, small_set, fault):
    whole = dict(server.files)
    server.cut_short = "/x/b0.wav" if fault == "cut short" else None
    server.files["/x/b0.wav"] = {"missing": b"", "altered": b"other"}.get(fault, whole["/x/b0.wav"])
    failed = jdc("data", "fetch", "vcv", exit_code=1)
    assert re.search("b0.wav.*2 of 4 files.*resume", failed.output, re.DOTALL)
    assert sorted(file.name for file in small_set.iterdir()) == ["CREDITS.txt", "a0.wav", "a1.wav"]

    server.files, server.asked, server.cut_short = whole, [], None
    resumed = jdc("data", "fetch", "vcv")
    assert server.asked == ["/x/b0.wav", "/x/b1.wav"]
    for text in (resumed.output, (small_set / "CREDITS.txt").read_text()):
        assert "Non-commercial" in text
        assert "Boys Town" in text
    dataset = RecordingsSettings(path=small_set).open()
    assert (dataset.classes, list(dataset.groups)) == (("a", "b"), [0, 1, 0, 1])


def test_a_users_own_file_is_not_overwritten(jdc, small_set):
    small_set.mkdir(parents=True)
    (small_set / "a0.wav").write_text("mine")
    jdc("data", "fetch", "vcv", exit_code=2)
    assert (small_set / "a0.wav").read_text() == "mine"


def test_a_mistyped_name_gets_the_nearest(jdc, server):
    result = jdc("data", "fetch", "trumpet", exit_code=2)
    assert server.asked == []
    assert "Did you mean 'trumpets'" in result.output


def test_the_shipped_sum_is_that_of_the_real_room(jdc, server, shared, tmp_path):
    (file,) = public.files_of("room-irs")
    server.files[f"/mirror/{file.address}"] = (shared / "data/sofa" / file.name).read_bytes()
    jdc("data", "fetch", "room-irs", "--mirror", f"{public.HOST}/mirror/")
    assert (tmp_path / "data/room-irs" / file.name).stat().st_size == file.size_bytes


@pytest.mark.parametrize("name", public.SETS)
def test_every_file_is_pinned_and_has_a_name_of_its_own(name):
    files = public.files_of(name)
    assert len({file.name.casefold() for file in files}) == len(files) > 0
    assert all(re.search("/[0-9a-f]{40}/", file.address) and len(file.sha256) == 64 for file in files)
