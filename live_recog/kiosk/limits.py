"""The kiosk's stated limits, all well above real use."""

import threading
import time
from collections import deque

from cascades.errors import LiveRecogError

MAX_REQUEST_BYTES = 100_000_000
"""Of one request, and also of all that are being handled at once."""
MAX_PLAIN_REQUEST_BYTES = 100_000
"""Of one that holds no photos."""
MAX_DECODING_BYTES = 500_000_000
"""To read one photo. With the bodies and the loop, the kiosk then stays under 1 GB."""
STALLED_UPLOAD_S = 30.0
MAX_PHOTOS_A_REQUEST = 50
MAX_FRAME_BYTES = 1_000_000
"""Of one picture from a browser's camera."""
MAX_VIEWERS = 32
MAX_BROWSER_CAMERAS = 16
MAX_CLAIMS = 200
VISITOR_ENROLMENTS_A_MINUTE = 10
TAKEN_NAMES_A_VISITOR = 3
SIGN_INS_A_MINUTE = 10
IDLE_LOCK_S = 300.0
API_ENROLMENTS_A_MINUTE = 120


class TooFast(LiveRecogError):
    """A rate limit was reached."""


class RateLimit:
    def __init__(self, a_minute: int) -> None:
        self._times: deque[float] = deque(maxlen=a_minute)
        self._lock = threading.Lock()

    def check(self) -> None:
        if len(self._times) == self._times.maxlen and time.monotonic() - self._times[0] < 60:
            raise TooFast(f"That is more than {len(self._times)} tries a minute. Wait a moment.")

    def spend(self) -> None:
        with self._lock:
            self.check()
            self._times.append(time.monotonic())
