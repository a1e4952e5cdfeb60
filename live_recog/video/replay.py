"""A recording played as if it were a camera: in real time, round and round."""

import time
from contextlib import suppress

from cascades.arrays import Array
from enroll.video import DamagedVideo
from live_recog.video.live import LiveSource
from live_recog.video.recorded import Pictures, Recording


class _Replay:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._pictures = self._one_round()
        self._next = next(self._pictures)
        self._due = time.monotonic()

    def read(self) -> tuple[bool, Array]:
        picture, following = self._next, next(self._pictures, None)
        if following is None:
            self._pictures = self._one_round()
            following = next(self._pictures)
        self._next = following
        now = time.monotonic()
        self._due = max(self._due + 1 / self._recording.fps, now - 0.1)
        time.sleep(max(self._due - now, 0))
        return True, picture

    def _one_round(self) -> Pictures:
        with suppress(DamagedVideo):  # a camera drops frames too
            yield from self._recording.pictures()

    def release(self) -> None:
        self._pictures.close()


def as_camera(recording: Recording) -> LiveSource:
    return LiveSource(
        "The video",
        _Replay(recording),
        lambda: _Replay(recording),
        recording.fps,
        checks_pictures=False,
    )
