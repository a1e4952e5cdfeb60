"""Cameras and streams: only the newest frame counts, and faults are outlived."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from itertools import count
from typing import Protocol

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from live_recog.addresses import Unreachable
from live_recog.video.flicker import Flicker
from live_recog.video.frame import Frame

_log = logging.getLogger(__name__)

_WARM_UP_S = 3.0  # cameras send nothing, or black, while they start
_RECONNECT_AFTER_S = 4.0
_POLLED_PATIENCE_S = 8.0
_RETRY_EVERY_S, _REFUSED_RETRY_S = 1.0, 120.0
_NOTICE_EVERY_S = 0.1
_BLACK_BELOW = 20  # for the brightest pixel; video black is 16


class Capture(Protocol):
    """The part of `cv2.VideoCapture` that is used."""

    def read(self) -> tuple[bool, Array]: ...

    def release(self) -> None: ...


class _Feed:
    """The newest good picture, and what was wrong with the last bad one."""

    def __init__(self, checks_pictures: bool) -> None:
        self.checks_pictures = checks_pictures
        self.changed = threading.Condition()
        self.picture: Array | None = None
        self.captured_at = 0.0
        self.fault = "has stopped sending"
        self._sample: Array = np.empty(0)
        self._last: Array = np.empty(0)
        self.is_polled, self._flicker = False, Flicker()

    def offer(self, picture: Array, is_polled: bool) -> None:
        """A camera that is asked for each picture may be slow, and may give the same one again."""
        self.is_polled = is_polled
        if not self.checks_pictures or self._is_good(picture):
            with self.changed:
                self.picture, self.captured_at = picture, time.time()
                self.changed.notify()

    def _is_good(self, picture: Array) -> bool:
        sample = picture[::8, ::8]
        if self._flicker.is_unlit(picture):
            pass
        elif sample.max() < _BLACK_BELOW:
            self.fault = "shows only black (is it covered?)"
        elif (
            not self.is_polled
            and np.array_equal(sample, self._sample)
            and np.array_equal(picture, self._last)
        ):
            self.fault = "is frozen on one frame"
        else:
            self._sample, self._last, self.fault = sample, picture, "has stopped sending"
            return True
        return False

    def take(self, timeout_s: float) -> tuple[Array | None, float]:
        with self.changed:
            self.changed.wait_for(lambda: self.picture is not None, timeout_s)
            picture, self.picture = self.picture, None
            return picture, self.captured_at


class _Reader(threading.Thread):
    """Owns one connection, from its first frame to its release."""

    def __init__(self, connect: Callable[[], Capture | None], feed: _Feed) -> None:
        super().__init__(daemon=True)
        self.connect, self.feed = connect, feed
        self.began = time.monotonic()
        self.connected = False
        self.error: LiveRecogError | None = None
        self.retired = threading.Event()
        self.start()

    def run(self) -> None:
        try:
            capture = self.connect()
        except LiveRecogError as error:
            self.error = error
            return
        if capture is None:
            return
        self.began, self.connected = time.monotonic(), True
        try:
            while not self.retired.is_set():
                readable, picture = capture.read()
                if readable:
                    self.feed.offer(picture, getattr(capture, "is_polled", False))
                # On macOS, reading again after a failure can free a buffer twice.
                elif (
                    sys.platform == "darwin"
                    or self.retired.wait(0.05)
                    or time.monotonic() - self.began > _RETRY_EVERY_S
                ):
                    self.feed.fault = "is disconnected"
                    return
        except cv2.error:  # as for a frame that was cut short on the cable
            self.feed.fault = "sent a broken frame"
        except LiveRecogError:  # a video that plays round and round has been replaced or removed
            self.feed.fault = "can no longer be read"
        finally:
            capture.release()


class LiveSource:
    """While there is no fresh picture, it gives blank frames with a notice, and reconnects.

    `capture` is the first connection, if any. `connect` makes later ones, or raises
    `LiveRecogError`. A picture counts as lost after `patience_s`. With `checks_pictures`, black and
    repeated frames are no picture. Devices are reopened on the iterating thread, which with one
    camera is the main one, as macOS prefers. Streams can take seconds, so have their own.
    """

    live = True

    def __init__(
        self,
        name: str,
        capture: Capture | None,
        connect: Callable[[], Capture],
        fps: float = 30.0,
        *,
        patience_s: float = 1.0,
        slow_to_connect: bool = False,
        checks_pictures: bool = True,
    ) -> None:
        self.name, self.fps = name, fps
        self._connect, self._patience_s, self._slow = connect, patience_s, slow_to_connect
        self._feed = _Feed(checks_pictures)
        self._closed = False
        self._retry_s = _RETRY_EVERY_S
        self._is_awaited = capture is None
        self._reader = _Reader(lambda: capture, self._feed)

    def __iter__(self) -> Iterator[Frame]:
        began = last_good = time.monotonic()
        shape, patience_s, notice = (480, 640), max(_WARM_UP_S, self._patience_s), None
        indices = count()
        if self._is_awaited:
            patience_s, notice = 0.0, f"{self.name} is not there yet. Waiting."
        while not self._closed:
            picture, captured_at = self._feed.take(_NOTICE_EVERY_S)
            now = time.monotonic()
            if picture is not None:
                self._retry_s = _RETRY_EVERY_S
                if notice:
                    _log.warning("%s is back.", self.name)
                shape, patience_s = picture.shape[:2], self._patience_s
                notice, last_good = None, now
                yield Frame.of(next(indices), now - began, picture, captured_at=captured_at)
            elif now - last_good > (_POLLED_PATIENCE_S if self._feed.is_polled else patience_s):
                if notice is None:
                    notice = f"{self.name} {self._feed.fault}. Reconnecting."
                    _log.warning("%s", notice)
                yield Frame.blank(next(indices), now - began, notice, shape)
            if picture is None and (notice or not self._reader.is_alive()):
                self._recover(min(now - last_good, now - self._reader.began))

    def close(self) -> None:
        self._closed = True
        self._reader.retired.set()
        self._reader.join(6.0)  # a stalled stream's read times out within this

    def _back_off(self, error: LiveRecogError | None) -> None:
        """Many cameras lock an account after a few wrong passwords in a row."""
        if error is None or isinstance(error, Unreachable):
            self._retry_s = _RETRY_EVERY_S
            return
        self._retry_s = min(2 * self._retry_s, _REFUSED_RETRY_S)
        # Said at the third refusal, since a server that is starting refuses too.
        if self._retry_s == 8 * _RETRY_EVERY_S:
            _log.warning("%s: %s", self.name, error)

    def _recover(self, tried_for_s: float) -> None:
        if self._reader.is_alive():
            # The old connection is released before a new one is made: a device allows only one.
            if self._reader.connected and tried_for_s > _RECONNECT_AFTER_S:
                self._reader.retired.set()
        elif tried_for_s > self._retry_s and not self._closed:
            if self._slow:
                self._back_off(self._reader.error)
                self._reader = _Reader(self._connect, self._feed)
                return
            try:
                capture = self._connect()
            except LiveRecogError:
                self._reader.began = time.monotonic()
            else:
                self._reader = _Reader(lambda: capture, self._feed)
