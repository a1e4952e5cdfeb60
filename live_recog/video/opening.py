"""From what the user typed after --source to an open source."""

from functools import partial
from pathlib import Path
from typing import Literal

import cv2

from cascades.errors import LiveRecogError
from enroll.video import frame_rate, open_video, video_frames
from live_recog.video import cameras
from live_recog.video.frame import Source
from live_recog.video.live import LiveSource
from live_recog.video.passwords import without_secrets
from live_recog.video.recorded import FOLDER_FPS, Recording, folder_pictures, video_pictures
from live_recog.video.replay import as_camera

Playback = Literal["fast", "paced", "camera"]
"""How a recording plays: at full speed, in real time, or looped and dropping late frames."""

_STREAM_SCHEMES = ("rtsp", "rtsps", "http", "https")
# A compressed stream of a still scene repeats a frame exactly until its next key frame.
_STREAM_PATIENCE_S = 2.5
_ONE_THREAD_BYTES = 1280 * 720 * 3  # sharing out smaller frames costs more than it saves


def open_source(source: int | str | Path, playback: Playback = "fast") -> Source:
    """A camera number, a device, a video, a folder of frames or a stream's URL. Close it after."""
    text = str(source)
    if "://" in text:
        return _open_stream(text, playback)
    if (device := camera_device(source)) is not None:
        return _open_camera(device)
    path = Path(text).absolute()
    if path.is_dir():
        return _play(Recording(partial(folder_pictures, path), FOLDER_FPS), playback)
    if not path.exists():
        raise LiveRecogError(
            f"There is no {without_secrets(text)}. "
            "Give a camera number, a video, a folder of frames or a stream's URL."
        )
    with video_frames(str(path), text) as (frames, fps):
        threads = 1 if next(frames).size <= _ONE_THREAD_BYTES else 0
    return _play(Recording(partial(video_pictures, str(path), text, threads), fps), playback)


def camera_device(source: int | str | Path) -> int | Path | None:
    """The camera that `source` names, if it names one."""
    text = str(source)
    if not isinstance(source, Path) and text.isascii() and text.isdigit() and len(text) < 5:
        return int(text)
    path = Path(text)
    is_device = path.is_relative_to(cameras.DEVICES) and not (path.is_file() or path.is_dir())
    return path if is_device else None


def _play(recording: Recording, playback: Playback) -> Source:
    if playback == "camera":
        return as_camera(recording)
    return Recording(recording.pictures, recording.fps, paced=playback == "paced")


def _open_camera(device: int | Path) -> Source:
    capture = cameras.open_camera(device)
    return LiveSource(
        "The camera", capture, partial(cameras.open_camera, device), frame_rate(capture)
    )


def _open_stream(url: str, playback: Playback) -> Source:
    shown = without_secrets(url.replace(" ", "%20"))
    if url.partition("://")[0].lower() not in _STREAM_SCHEMES:
        raise LiveRecogError(f"{shown} is not a kind of stream that works. Use RTSP or HTTP.")

    def connect() -> cv2.VideoCapture:
        capture = open_video(url)
        if not capture.isOpened():
            raise LiveRecogError(f"Cannot open {shown}. Check the address, user name and password.")
        return capture

    capture = connect()
    fps = frame_rate(capture)
    if capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1:  # a file on a server, which has an end
        capture.release()
        return _play(Recording(partial(video_pictures, url, shown), fps), playback)
    return LiveSource(
        "The stream", capture, connect, fps, patience_s=_STREAM_PATIENCE_S, slow_to_connect=True
    )
