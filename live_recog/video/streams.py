"""Connections to network cameras."""

import os
import time

import certifi
import cv2

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.video import Video
from live_recog.addresses import (
    HOW_TO_WRITE,
    Unreachable,
    check_reachable,
    has_raw_password,
    parts_of,
)
from live_recog.video.passwords import without_secrets

_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443, "tcp": None, "udp": None}
_GREETINGS = {
    "rtsp": b"OPTIONS * RTSP/1.0\r\nCSeq: 1\r\n\r\n",
    "http": b"HEAD / HTTP/1.0\r\n\r\n",
}
_THREADS = 2  # each one more holds back one more frame
_POLL_EVERY_S = 0.1


def as_shown(url: str) -> str:
    return without_secrets(url.replace(" ", "%20"))


def connect(url: str, colour: bool = True) -> Stream:
    """Raises `Unreachable` if the camera may only be down."""
    scheme, shown = url.partition("://")[0].lower(), as_shown(url)
    if scheme not in _PORTS:
        raise LiveRecogError(
            f"{shown} is not a kind of stream that works. Use RTSP, HTTP, TCP or UDP."
        )
    parts = parts_of(url)
    port, is_secure = parts.port or _PORTS[scheme], scheme.endswith("s")
    if port is None:
        raise LiveRecogError(f"{shown} has no port. Add one, as in {scheme}://HOST:8888")
    if is_secure:
        # FFmpeg believes any certificate unless it is told not to. RTSP's default must be repeated.
        authorities = os.environ.get("SSL_CERT_FILE") or certifi.where()
        options = f"rtsp_flags;prefer_tcp|tls_verify;1|ca_file;{authorities}"
        os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", options)
    stream = Stream(scheme + url[len(scheme) :], colour)
    if stream.video.is_open:
        return stream
    if has_raw_password(url):
        raise LiveRecogError(f"Cannot open the stream. {HOW_TO_WRITE}")
    if _PORTS[scheme] is None:  # a Raspberry Pi serves one connection, which a test would use up
        raise Unreachable(f"No video comes from {shown} yet. Check that it is on, and the address.")
    check_reachable(str(parts.hostname), port, _GREETINGS.get(scheme, b""))
    certificate = " If it has its own certificate, name that file in SSL_CERT_FILE." * is_secure
    raise LiveRecogError(
        f"Cannot open {shown}. Check the path, user name and password.{certificate}"
    )


class Stream:
    """A URL that gives one picture and then ends is a snapshot camera, and is asked again."""

    def __init__(self, url: str, colour: bool) -> None:
        self._url, self._colour, self.is_polled = url, colour, False
        self._open()

    @property
    def has_an_end(self) -> bool:
        """As a file on a server does."""
        return self.video.capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1

    def read(self) -> tuple[bool, Array]:
        readable, picture = self.video.read()
        if not readable and self._frames == 1 and self._url.startswith("http"):
            self.is_polled = True
            self.video.release()
            time.sleep(max(self._opened_at + _POLL_EVERY_S - time.monotonic(), 0))
            self._open()
            readable, picture = self.video.read()
        self._frames += readable
        return readable, picture

    def release(self) -> None:
        self.video.release()

    def _open(self) -> None:
        self._opened_at, self._frames = time.monotonic(), 0
        self.video = Video(self._url, _THREADS, self._colour)
