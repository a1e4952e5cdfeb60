"""Cameras in browsers. A page sends one picture, and the next once it has that one's labels."""

import io
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import count

import cv2

from cascades.errors import LiveRecogError
from enroll.photos import UnreadablePhoto, read_photo
from live_recog.kiosk.limits import MAX_BROWSER_CAMERAS, TooFast
from live_recog.kiosk.station import Shown, Station
from live_recog.pipeline import Pipeline

_SILENT_S = 2.0
_MOST_DECODING_BYTES = 5_000_000  # a plain JPEG of 1920 by 1280. The page sends 640 by 480


@dataclass(eq=False)
class _Camera:
    station: Station
    pipeline: Pipeline
    screen_id: str = ""
    heard_at: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_silent(self) -> bool:
        return time.monotonic() - self.heard_at > _SILENT_S


class BrowserCameras:
    """Safe to share between threads."""

    def __init__(self, open_station: Callable[[str], tuple[Station, Pipeline]]) -> None:
        self._open, self._lock = open_station, threading.Lock()
        self._cameras: dict[str, _Camera] = {}
        self._noted_at = 0.0

    def stations(self) -> list[Station]:
        return [camera.station for camera in list(self._cameras.values())]

    def label(
        self, screen_id: str, wanted_name: str, jpeg: bytes, reserved: Collection[str]
    ) -> tuple[Station, Shown]:
        try:
            picture = read_photo(io.BytesIO(jpeg), "RGB", _MOST_DECODING_BYTES)
        except UnreadablePhoto as error:
            raise LiveRecogError(f"Cannot read the camera's picture: {error}") from None
        camera = self._camera_for(screen_id, wanted_name, reserved)
        with camera.lock:
            camera.pipeline.update(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
            return camera.station, camera.station.shown

    def release(self, screen_id: str) -> None:
        """For a page that is closing or reloading, so that its name is free at once."""
        for camera in list(self._cameras.values()):
            if camera.screen_id == screen_id:
                camera.heard_at = time.monotonic() - _SILENT_S

    def note_silences(self) -> None:
        """Call it often, so that those at a sleeping tablet depart."""
        if time.monotonic() - self._noted_at < _SILENT_S / 8:
            return
        self._noted_at = time.monotonic()
        for camera in [each for each in list(self._cameras.values()) if each.is_silent]:
            with camera.lock:
                if camera.is_silent:
                    camera.pipeline.update_blind(f"{camera.station.name} is asleep or offline.")

    def close(self) -> None:
        for camera in list(self._cameras.values()):
            with camera.lock:
                camera.pipeline.close()

    def _camera_for(self, screen_id: str, wanted: str, reserved: Collection[str]) -> _Camera:
        """A name that another page is using gets a number."""

        def is_free(name: str) -> bool:
            camera = self._cameras.get(name)
            is_ours = camera is None or camera.screen_id == screen_id or camera.is_silent
            return is_ours and name not in reserved

        with self._lock:
            own = (name for name, each in self._cameras.items() if each.screen_id == screen_id)
            numbered = (wanted if n == 1 else f"{wanted} {n}" for n in count(1))
            name = next(own, None) or next(filter(is_free, numbered))
            if name not in self._cameras:
                self._make_room()
                self._cameras[name] = _Camera(*self._open(name))
            camera = self._cameras[name]
            camera.screen_id, camera.heard_at = screen_id, time.monotonic()
            return camera

    def _make_room(self) -> None:
        if len(self._cameras) >= MAX_BROWSER_CAMERAS:
            oldest = min(self._cameras.values(), key=lambda camera: camera.heard_at)
            if not oldest.is_silent:
                raise TooFast(f"{MAX_BROWSER_CAMERAS} cameras are connected already. Close one.")
            with oldest.lock:
                self._cameras.pop(oldest.station.name).pipeline.close()
