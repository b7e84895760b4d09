"""`capture` from a snapshot address, which a server on loopback stands in for."""

import base64
import contextlib
import hashlib
import io
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.request import parse_http_list, parse_keqv_list

import inkmote
import pytest
from helpers import draw
from inkmote.fields.pictures import pictures_in

draw("4711").save(_file := io.BytesIO(), "JPEG")
PICTURE = _file.getvalue()
SOUND = 200, {"Content-Type": "image/jpeg"}, PICTURE


@pytest.fixture
def camera(monkeypatch):
    """It gives its `answers` in turn, and then the last again."""
    monkeypatch.setattr("inkmote.device.capture.PAUSE_SECONDS", 0)
    camera = SimpleNamespace(answers=[SOUND], requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            camera.requests.append(self)
            status, headers, body = (
                camera.answers.pop(0) if camera.answers[1:] else camera.answers[0]
            )
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        camera.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield camera
        server.shutdown()


def test_no_file_is_replaced_or_lends_its_label(camera, tmp_path, monkeypatch):
    clock = SimpleNamespace(now=lambda: datetime(2027, 3, 4, 5, 6, 7))
    monkeypatch.setattr("inkmote.device.capture.datetime", clock)
    mine = [tmp_path / "20270304-050607.jpg", tmp_path / "20270304-050607_2.gt.txt"]
    for path in mine:
        path.write_text("mine")
    saved = inkmote.capture(tmp_path, url=f" {camera.host}/süd cam?a=%20", count=9, interval=0)
    assert camera.requests[0].path == "/s%C3%BCd%20cam?a=%20"
    assert saved[0].name == "20270304-050607_3.jpg"
    assert list(pictures_in(tmp_path, wait=False)) == [mine[0], *saved]
    assert [path.read_bytes() for path in mine + saved] == [b"mine"] * 2 + [PICTURE] * 9


def test_basic_and_digest_passwords(camera, tmp_path):
    def authorization(challenge):
        camera.answers = [(401, {"WWW-Authenticate": challenge}, b""), SOUND]
        inkmote.capture(tmp_path, url=f"http://me:p@ss%23@{camera.host}/shot")
        return camera.requests[-1].headers["Authorization"].partition(" ")[2]

    def md5(text):
        return hashlib.md5(text.encode()).hexdigest()

    assert base64.b64decode(authorization('Basic realm="cam"')) == b"me:p@ss#"
    digest = parse_keqv_list(parse_http_list(authorization('Digest realm="cam", nonce="n"')))
    assert digest["response"] == md5(f"{md5('me:cam:p@ss#')}:n:{md5('GET:/shot')}")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((404, {}, b""), "status 404"),
        ((401, {"WWW-Authenticate": 'Basic realm="cam"'}, b""), "right user and password"),
        ((401, {"WWW-Authenticate": "Bearer"}, b""), "no picture"),
        ((200, {"Content-Type": "text/html"}, b"<html>"), "no whole picture"),
        ((200, {}, PICTURE[:-300]), "no whole picture"),
        ((200, {"Content-Type": "multipart/x-mixed-replace"}, b""), "is a stream"),
    ],
)
def test_a_fault_is_named_without_secrets_and_earlier_pictures_stay(
    camera, tmp_path, answer, message
):
    camera.answers = [(503, {}, b""), SOUND, answer]
    url = f"http://me:secret@{camera.host}/?token=secret"
    with pytest.raises(inkmote.InkmoteError, match=f"{message}.*The 1 so far") as raised:
        inkmote.capture(tmp_path, url=url, count=2, interval=0)
    assert "secret" not in str(raised.value)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [PICTURE]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": None}, "name one camera"),
        ({"port": "loop://"}, "name one camera"),
        ({"url": "rtsp://127.0.0.1/"}, "takes a snapshot's address"),
        ({"url": "http://me:pass#word@127.0.0.1/"}, "takes a snapshot's address"),
        ({"count": 0}, "--count"),
        ({"interval": float("nan")}, "--interval"),
        ({"flip": True}, "for a board"),
        ({"play": ["a.png"]}, "only an emulated camera"),
        ({"out": __file__}, "is a file, where a folder is needed"),
        ({"url": None, "emulate": "esp32cam"}, "cannot be emulated"),
        ({"url": None, "emulate": "stm32f405", "play": [__file__]}, "not an image"),
    ],
)
def test_bad_arguments(camera, tmp_path, options, message):
    with pytest.raises(inkmote.InkmoteError, match=message):
        inkmote.capture(**{"out": tmp_path / "new", "url": camera.host} | options)
    assert not camera.requests
    assert not (tmp_path / "new").exists()
