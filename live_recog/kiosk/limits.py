"""The kiosk's stated limits, all well above real use."""

import threading
import time
from collections import deque

from cascades.errors import LiveRecogError

MAX_REQUEST_BYTES = 100_000_000
MAX_PHOTOS_A_REQUEST = 50
MAX_VIEWERS = 32
VISITOR_ENROLMENTS_A_MINUTE = 10
API_ENROLMENTS_A_MINUTE = 120


class TooFast(LiveRecogError):
    """A rate limit was reached."""


class RateLimit:
    def __init__(self, a_minute: int) -> None:
        self._times: deque[float] = deque(maxlen=a_minute)
        self._lock = threading.Lock()

    def spend(self) -> None:
        with self._lock:
            now = time.monotonic()
            if len(self._times) == self._times.maxlen and now - self._times[0] < 60:
                raise TooFast(
                    f"That is more than {len(self._times)} tries a minute. Wait a moment."
                )
            self._times.append(now)
