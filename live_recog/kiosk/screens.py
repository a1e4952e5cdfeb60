"""The pages that are showing the visitor's screen. Each chooses a random id when it loads."""

import time
from dataclasses import dataclass

from live_recog.kiosk.limits import MAX_VIEWERS, TooFast
from live_recog.kiosk.self_enrolment import Attempt

_GONE_S = 10.0


@dataclass(eq=False)
class Screen:
    heard_at: float = 0.0
    attempt: Attempt | None = None


class Screens:
    """Used from the server's one event loop."""

    def __init__(self) -> None:
        self._screens: dict[str, Screen] = {}

    def __len__(self) -> int:
        return len(self._watching())

    def hear(self, screen_id: str) -> Screen:
        if screen_id not in self._screens:
            self._screens = self._watching()
            if len(self._screens) >= MAX_VIEWERS:
                raise TooFast(f"{MAX_VIEWERS} screens are open already. Close one.")
        screen = self._screens.setdefault(screen_id, Screen())
        screen.heard_at = time.monotonic()
        if screen.attempt:
            screen.attempt.watched_at = screen.heard_at
        return screen

    def _watching(self) -> dict[str, Screen]:
        since = time.monotonic() - _GONE_S
        return {id_: each for id_, each in list(self._screens.items()) if each.heard_at > since}
