"""A recording played as if it were a camera: in real time, round and round."""

import time
from collections.abc import Generator
from contextlib import suppress

from cascades.arrays import Array
from enroll.video import DamagedVideo, Timed
from live_recog.video.live import LiveSource
from live_recog.video.recorded import Recording

_LONGEST_S = 0.9  # between two frames, or it would count as a lost camera


class _Replay:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._pictures = self._one_round()
        self._next = next(self._pictures)
        self._due, self._last_s = time.monotonic(), 0.0

    def read(self) -> tuple[bool, Array]:
        (picture, time_s), following = self._next, next(self._pictures, None)
        if following is None:
            self._pictures = self._one_round()
            following = next(self._pictures)
        self._next, step_s, self._last_s = following, time_s - self._last_s, time_s
        now = time.monotonic()
        self._due = max(
            self._due + (min(step_s, _LONGEST_S) if step_s > 0 else 1 / self._recording.fps),
            now - 0.1,
        )
        time.sleep(max(self._due - now, 0))
        return True, picture

    def _one_round(self) -> Generator[Timed]:
        with suppress(DamagedVideo):  # a camera drops frames too
            yield from self._recording.timed()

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
