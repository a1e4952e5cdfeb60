"""The system's Chromium, driven by Playwright and kept off the network."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
from playwright.sync_api import Browser, Playwright, sync_playwright

_QUIET = [
    f"--disable-{part}"
    for part in ("gpu", "quic", "background-networking", "component-update", "sync")
]


def launch(playwright: Playwright, camera: Path | None = None) -> Browser:
    """`camera` is a file from `write_camera`, which then plays as the webcam, round and round."""
    fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera}"]
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=_QUIET + fake * bool(camera)
    )


@contextmanager
def chromium(camera: Path | None = None) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield launch(playwright, camera)


def write_camera(path: Path, frames_bgr: Iterable, fps: int) -> Path:
    """As Y4M, which Chromium reads. The frames are 640 by 480."""
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W640 H480 F{fps}:1 Ip A1:1 C420jpeg\n".encode())
        for frame in frames_bgr:
            file.write(b"FRAME\n" + cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420).tobytes())
    return path.absolute()
