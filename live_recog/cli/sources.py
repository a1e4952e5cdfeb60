"""From --source and --config to open cameras."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from cascades.errors import LiveRecogError
from enroll.names import name_key
from live_recog.cli.terminal import say
from live_recog.video.frame import Source
from live_recog.video.opening import Playback, is_live, open_camera, waiting_for
from live_recog.video.settings import DEFAULT_CAMERA, CameraSettings, pair_of

_MOST_CAMERAS = 64


def chosen_cameras(
    sources: list[str] | None, config: Path | None, rotate: int, aspect: str | None
) -> list[CameraSettings]:
    cameras = []
    if config:
        from live_recog.video.config import read_config

        cameras = read_config(config)
    typed = sources or ([] if config else ["0"])
    if (rotate or aspect) and not set(typed) - {"browser"}:
        raise LiveRecogError(
            "--rotate and --aspect are for a --source. In --config, set them by camera."
        )
    for number, source in enumerate(typed, 1):
        name = DEFAULT_CAMERA + f" {number}" * (len(typed) > 1)
        cameras.append(CameraSettings(source, name, rotate, pair_of(aspect, "16:9")))
    if len({name_key(camera.name) for camera in cameras}) < len(cameras):
        raise LiveRecogError("Two cameras have the same name. Rename one.")
    if len(cameras) > _MOST_CAMERAS:
        raise LiveRecogError(f"That is more than {_MOST_CAMERAS} cameras. Run a second program.")
    return cameras


def open_cameras(
    stack: ExitStack,
    cameras: list[CameraSettings],
    playback: Playback,
    alone: bool = True,
    colour: bool = True,
) -> dict[CameraSettings, Source]:
    """Among several, one that cannot be opened is reported, and the rest go on. If it may yet
    work, it is tried again. Unless they are `alone`, there are browser cameras too.
    """
    opened: dict[CameraSettings, Source] = {}
    refused = 0
    streams = [camera for camera in cameras if "://" in camera.source and len(cameras) > 1]
    if playback == "fast" and len(cameras) > 1 and any(is_live(camera) for camera in cameras):
        playback = "paced"  # so that recordings keep time with the rest
    opener = partial(open_camera, playback=playback, patient=True, colour=colour)
    # A stream can take seconds to open, and a device must be opened on the main thread.
    pool = stack.enter_context(ThreadPoolExecutor(len(streams) or 1))
    opening = {camera: pool.submit(opener, camera).result for camera in streams}
    for camera in cameras:
        try:
            source: Source | None = opening.get(camera, partial(opener, camera))()
        except LiveRecogError as error:
            if alone and len(cameras) == 1:
                raise
            say(f"{camera.name}: {error}")
            refused, source = refused + 1, waiting_for(camera, colour)
        if source:
            opened[camera] = stack.enter_context(closing(source))
    if alone and refused == len(cameras):
        raise SystemExit(1)
    return opened
