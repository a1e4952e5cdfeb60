"""Opening and listing this machine's cameras."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2

from cascades.errors import LiveRecogError
from enroll.video import silence_opencv

_BACKENDS = {"linux": cv2.CAP_V4L2, "darwin": cv2.CAP_AVFOUNDATION, "win32": cv2.CAP_DSHOW}
_BACKEND = _BACKENDS.get(sys.platform, cv2.CAP_ANY)
_WITHOUT_CAMERA = "To try it with no camera, run: live-recog demo"
DEVICES = Path("/dev")


@dataclass(frozen=True)
class Camera:
    index: int
    name: str
    stable_path: Path | None
    """On Linux, a path that stays the same when cameras are plugged in again in another order."""


def list_cameras() -> list[Camera]:
    from cv2_enumerate_cameras import enumerate_cameras

    links = {str(link.resolve()): link for link in DEVICES.glob("v4l/by-id/*")}
    return [
        Camera(found.index, found.name, links.get(found.path or ""))
        for found in sorted(enumerate_cameras(_BACKEND), key=lambda found: found.index)
    ]


def open_device(device: int | Path, resolution: tuple[int, int] | None = None) -> cv2.VideoCapture:
    """A path is resolved at each call, because a link may lead elsewhere after replugging."""
    silence_opencv()
    address = device if isinstance(device, int) else str(device.resolve())
    capture = cv2.VideoCapture(address, _BACKEND)
    if not capture.isOpened():
        raise LiveRecogError(_why_not(device))
    # Faces need no more than this, and every webcam gives it at 30 frames a second.
    width, height = resolution or (640, 480)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
    if resolution:  # uncompressed, more does not fit through USB 2, and nor do two cameras
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    # V4L2 starts streaming only at the first grab, which is where a full USB bus shows.
    if _BACKEND == cv2.CAP_V4L2 and not capture.grab():
        capture.release()
        raise LiveRecogError(_why_not(device))
    return capture


def _why_not(device: int | Path) -> str:
    if sys.platform != "linux":
        return (
            f"Camera {device} is missing, busy or not allowed. Close other camera programs and "
            f"allow camera access in the system's privacy settings. {_WITHOUT_CAMERA}"
        )
    path = DEVICES / f"video{device}" if isinstance(device, int) else device
    if not path.exists():
        return f"There is no camera at {path}. See live-recog cameras. {_WITHOUT_CAMERA}"
    if not os.access(path, os.R_OK | os.W_OK):
        return f"You may not use {path}. Run sudo usermod -aG video $USER, then log in again."
    return (
        f"{path} is busy or gives no video. Close other camera programs, "
        "or choose another from: live-recog cameras"
    )
