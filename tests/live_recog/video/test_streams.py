import itertools
import os
import socketserver
import ssl
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascades.errors import LiveRecogError
from live_recog.addresses import Unreachable
from live_recog.kiosk.keys import own_certificate
from live_recog.video import live, streams
from live_recog.video.opening import open_source
from live_recog.video.passwords import without_secrets
from tests.live_recog.video.test_cameras import BEN, StandIn, story
from tests.support import assert_one_line, names, run, standing, write_video


@pytest.fixture
def stream():
    """An MJPEG camera on loopback, whose first connection stalls after a while."""
    stopped, connections = threading.Event(), itertools.count()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path.startswith("/locked"):
                return self.send_error(403)
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            for frame in itertools.islice(itertools.cycle(BEN), 900 if next(connections) else 45):
                jpeg = cv2.imencode(".jpg", frame)[1].tobytes()
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(
                    jpeg
                )
                self.wfile.write(head + jpeg + b"\r\n")
                if stopped.wait(0.03):
                    return None
            return stopped.wait(60)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever).start()
        yield f"http://admin:hunter2@127.0.0.1:{server.server_port}"
        stopped.set()
        server.shutdown()


def test_a_stalled_stream_is_reconnected(cast, stream, caplog, capfd):
    first, notice, again = story(cast, 3, stream + "/video")
    assert (first, again) == ("Ben", "Ben")
    assert "Reconnecting" in notice
    assert "hunter2" not in notice + caplog.text + "".join(capfd.readouterr())


@pytest.mark.parametrize(
    "before", [("run", "--headless", "--source"), ("run",), ("enroll", "Ada"), ("identify",)]
)
def test_a_password_reaches_no_error(cast, stream, before):
    done = run(*before, stream + "/locked?password=hunter2")
    assert_one_line(done, "127.0.0.1")
    assert "hunter2" not in done.stdout + done.stderr


@given(
    st.text("@:/?#%&=\\x", max_size=6),
    st.sampled_from(
        [
            "rtsp://u:{}@cam/1",
            "http://cam/v?pwd={}",
            "rtsp://cam/u_pass={}",
            "cam/cgi?user=a&pwd={}",
            "rtsp:/u:a {}@cam",
        ]
    ),
)
def test_no_part_of_a_password_is_shown(symbols, url):
    shown = without_secrets(f"Cannot open {url.format(f'SEC{symbols}RET')} now")
    assert "SEC" not in shown
    assert "RET" not in shown


def test_a_stream_that_is_slow_to_open_is_reconnected(cast, monkeypatch):
    def connect():
        time.sleep(0.6)
        return StandIn(itertools.cycle(BEN))

    monkeypatch.setattr(live, "_RECONNECT_AFTER_S", 0.3)
    source = live.LiveSource("It", StandIn(BEN), connect, slow_to_connect=True)
    assert story(cast, 3, source) == ["Ben", "It is disconnected. Reconnecting.", "Ben"]


def test_a_camera_that_refuses_is_asked_less_and_less_often(caplog, monkeypatch):
    def connect():
        asked.append(time.monotonic())
        raise LiveRecogError("Check the password.")

    monkeypatch.setattr(live, "_RETRY_EVERY_S", 0.05)
    asked = []
    with closing(live.LiveSource("It", None, connect, slow_to_connect=True)) as source:
        next(frame for frame in source if len(asked) == 6)
    assert asked[5] - asked[4] > 0.7
    assert caplog.messages == ["It: Check the password."]


def test_a_proxy_whose_camera_is_not_up_yet_counts_as_down():
    with socketserver.TCPServer(("127.0.0.1", 0), socketserver.BaseRequestHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(Unreachable):
            streams.connect(f"rtsp://127.0.0.1:{server.server_address[1]}/x")
        server.shutdown()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's FFmpeg is known to check")
def test_an_https_cameras_certificate_is_checked():
    made, context = own_certificate("localhost"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(made.file, made.key_file)
    write_video("a.mkv", BEN)
    with ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = "run", "--headless", "--source", f"https://localhost:{server.server_port}/a.mkv"
        assert_one_line(run(*command), "SSL_CERT_FILE")
        assert (
            "20 frames" in run(*command, env=os.environ | {"SSL_CERT_FILE": str(made.file)}).stderr
        )
        server.shutdown()


def test_a_folder_of_frames_is_a_source(cast, tmp_path, caplog):
    for number, frame in enumerate(BEN[:12]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), frame)
    results = list(cast.watch(tmp_path))
    assert [result.frame.index for result in results] == list(range(12))
    assert names(results[-1].faces) == ["Ben"]
    assert "Skipped" in caplog.text  # the gallery file beside them


def test_a_looped_video_that_is_removed_is_a_lost_camera_and_not_a_crash(monkeypatch):
    crashes = []
    monkeypatch.setattr(threading, "excepthook", crashes.append)
    video = Path(write_video("a.mp4", standing("Ben", 5)))
    with closing(open_source(video, "camera")) as source:
        video.unlink()
        notice = next(frame.notice for frame in source if frame.notice)
    assert ("can no longer be read" in notice, crashes) == (True, [])
