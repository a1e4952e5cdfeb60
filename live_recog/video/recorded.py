"""Videos and folders of frames: every frame is delivered, decoded a little ahead on a thread."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path

import cv2

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.photos import UnreadablePhoto, entries_in, read_photo
from enroll.video import Timed, timed_frames
from live_recog.video.frame import Frame

FOLDER_FPS = 10.0
"""Frames saved as pictures carry no clock, and are usually a thinned-out recording."""

_AHEAD = 12
_CATCH_UP_S = 0.2
_POLL_S = 0.05  # how soon a waiting thread notices that the recording was closed
_log = logging.getLogger(__name__)

Pictures = Generator[Array | Timed]
"""Those with no time of their own come at the frame rate."""


class Recording:
    """`pictures` starts the recording from its beginning. With `paced`, it plays in real time."""

    live = False

    def __init__(self, pictures: Callable[[], Pictures], fps: float, paced: bool = False) -> None:
        self.pictures, self.fps, self.paced = pictures, fps, paced
        self._stop = threading.Event()
        self._decoder: threading.Thread | None = None

    def timed(self) -> Generator[Timed]:
        with closing(self.pictures()) as pictures:
            for index, picture in enumerate(pictures):
                yield picture if isinstance(picture, Timed) else Timed(picture, index / self.fps)

    def __iter__(self) -> Iterator[Frame]:
        ready: queue.Queue[Frame | Exception | None] = queue.Queue(_AHEAD)
        self._decoder = threading.Thread(target=self._decode, args=(ready,), daemon=True)
        self._decoder.start()
        began = time.monotonic()
        while not self._stop.is_set():
            try:
                item = ready.get(timeout=_POLL_S)
            except queue.Empty:
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            if self.paced:
                # After a pause it goes on from where it was, and does not race to catch up.
                began = max(began, time.monotonic() - item.time_s - _CATCH_UP_S)
                self._stop.wait(began + item.time_s - time.monotonic())
            yield item

    def close(self) -> None:
        self._stop.set()
        if self._decoder:
            self._decoder.join()

    def _decode(self, ready: queue.Queue[Frame | Exception | None]) -> None:
        def deliver(item: Frame | Exception | None) -> bool:
            while not self._stop.is_set():
                with suppress(queue.Full):
                    ready.put(item, timeout=_POLL_S)
                    return True
            return False

        try:
            with closing(self.timed()) as pictures:
                began_at = time.time()
                for index, (picture, time_s) in enumerate(pictures):
                    if not deliver(Frame.of(index, time_s, picture, captured_at=began_at + time_s)):
                        return
            deliver(None)
        except Exception as error:  # raised again on the caller's thread
            deliver(error)


def video_pictures(address: str, shown_as: str, threads: int = 0, colour: bool = True) -> Pictures:
    with timed_frames(address, shown_as, threads, colour) as (pictures, _):
        yield from pictures


def folder_pictures(folder: Path) -> Pictures:
    found = False
    for path in entries_in(folder):
        if path.is_dir():
            continue
        try:
            picture = cv2.cvtColor(read_photo(path, "RGB"), cv2.COLOR_RGB2BGR)
        except UnreadablePhoto as error:
            _log.warning("Skipped %s: %s", path, error)
        else:
            found = True
            yield picture
    if not found:
        raise LiveRecogError(f"{folder} holds no pictures. Give the folder that the frames are in.")
