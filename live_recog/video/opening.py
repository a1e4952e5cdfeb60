"""From what the user typed after --source to an open source."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Literal

import cv2

from cascades.errors import LiveRecogError
from enroll.video import frame_rate, not_a_video, open_video
from live_recog.addresses import Unreachable
from live_recog.video import cameras, streams
from live_recog.video.frame import Frame, Source
from live_recog.video.live import Capture, LiveSource
from live_recog.video.passwords import without_secrets
from live_recog.video.recorded import FOLDER_FPS, Recording, folder_pictures, video_pictures
from live_recog.video.replay import as_camera
from live_recog.video.settings import DEFAULT_CAMERA, CameraSettings

Playback = Literal["fast", "paced", "camera"]
"""How a recording plays: at full speed, in real time, or looped and dropping late frames."""

# A compressed stream of a still scene repeats a frame exactly until its next key frame.
_STREAM_PATIENCE_S = 2.5
_ONE_THREAD_PIXELS = 1280 * 720  # sharing out smaller frames costs more than it saves
_log = logging.getLogger(__name__)


def open_source(source: int | str | Path, playback: Playback = "fast") -> Source:
    """A camera number, a device, a video, a folder of frames or a stream's URL. Close it after."""
    text = str(source.absolute() if isinstance(source, Path) and str(source).isdigit() else source)
    return open_camera(CameraSettings(text), playback)


def open_camera(
    camera: CameraSettings, playback: Playback, patient: bool = False, colour: bool = True
) -> Source:
    """If `patient`, one that may only be down is waited for. A bare device number never is, since
    that is also what a newcomer with no webcam asks for. Without `colour`, frames may be grey.
    """
    device = camera_device(camera.source)
    try:
        return _mounted(camera, _open(camera, playback, colour))
    except LiveRecogError as error:
        is_fixture = device is not None and (camera.is_configured or "by-" in camera.source)
        waiting = (
            patient
            and (is_fixture or isinstance(error, Unreachable))
            and waiting_for(camera, colour)
        )
        if not waiting:
            raise
        _log.warning(
            "%s%s Waiting for it.", f"{camera.name}: " * (camera.name != DEFAULT_CAMERA), error
        )
        return waiting


def waiting_for(camera: CameraSettings, colour: bool) -> Source | None:
    """A source that gives notices until the camera can be opened. None for a recording."""
    return _mounted(camera, _live(camera, None, colour)) if is_live(camera) else None


def is_live(camera: CameraSettings) -> bool:
    return "://" in camera.source or camera_device(camera.source) is not None


def camera_device(source: str) -> int | Path | None:
    """The camera that `source` names, if it names one."""
    if source.isascii() and source.isdigit() and len(source) < 5:
        return int(source)
    path = Path(source)
    is_device = path.is_relative_to(cameras.DEVICES) and not (path.is_file() or path.is_dir())
    return path if is_device else None


def _open(camera: CameraSettings, playback: Playback, colour: bool) -> Source:
    text = camera.source
    if "://" in text:
        stream = streams.connect(text, colour)
        fps = frame_rate(stream.video.capture)
        if not stream.has_an_end:
            return _live(camera, stream, colour, fps)
        stream.release()
        pictures = partial(video_pictures, text, streams.as_shown(text), 0, colour)
        return _play(Recording(pictures, fps), playback)
    if (device := camera_device(text)) is not None:
        capture = cameras.open_device(device, camera.resolution)
        return _live(camera, capture, colour, frame_rate(capture))
    path = Path(text).absolute()
    if path.is_dir():
        return _play(Recording(partial(folder_pictures, path), FOLDER_FPS), playback)
    if not path.exists():
        raise LiveRecogError(
            f"There is no {without_secrets(text)}. "
            "Give a camera number, a video, a folder of frames or a stream's URL."
        )
    # No picture is taken here, since the first of an HDR video takes seconds to convert.
    capture = open_video(str(path), 1)
    is_open, fps = capture.isOpened(), frame_rate(capture)
    pixels = capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    capture.release()
    if not is_open:
        raise not_a_video(text)
    threads = int(pixels <= _ONE_THREAD_PIXELS)
    return _play(
        Recording(partial(video_pictures, str(path), text, threads, colour), fps), playback
    )


def _play(recording: Recording, playback: Playback) -> Source:
    if playback == "camera":
        return as_camera(recording)
    return Recording(recording.pictures, recording.fps, paced=playback == "paced")


def _live(camera: CameraSettings, first: Capture | None, colour: bool, fps: float = 30.0) -> Source:
    name = camera.name if camera.name != DEFAULT_CAMERA else ""
    if (device := camera_device(camera.source)) is not None:
        reopen = partial(cameras.open_device, device, camera.resolution)
        return LiveSource(name or "The camera", first, reopen, fps)
    connect = partial(streams.connect, camera.source, colour)
    return LiveSource(
        name or "The stream",
        first,
        connect,
        fps,
        patience_s=_STREAM_PATIENCE_S,
        slow_to_connect=True,
    )


def _mounted(camera: CameraSettings, source: Source) -> Source:
    return _Upright(source, camera) if camera.alters_pictures else source


class _Upright:
    def __init__(self, source: Source, camera: CameraSettings) -> None:
        self._source, self._camera = source, camera
        self.fps, self.live, self.close = source.fps, source.live, source.close

    def __iter__(self) -> Iterator[Frame]:
        for frame in self._source:
            picture = self._camera.upright(frame.picture)
            yield Frame.of(
                frame.index, frame.time_s, picture, frame.notice, captured_at=frame.captured_at
            )
