"""The kiosk's three credentials: a token for programs, a key for screens, and operators' sessions.

Whatever opens the operator's page from an address works only once, since addresses stay in a
browser's history.
"""

import hmac
import os
import secrets
import time
from collections.abc import Callable

from cascades.errors import LiveRecogError
from live_recog.kiosk.limits import IDLE_LOCK_S, SIGN_INS_A_MINUTE, RateLimit

TOKEN_VARIABLE = "LIVE_RECOG_TOKEN"

PAIRING_S = 600

_MIN_TOKEN_LENGTH = 16
_CODE_LETTERS, _CODE_LENGTH = "ABCDEFGHJKMNPQRSTUVWXYZ23456789", 10  # none is mistaken for another


def api_token() -> str:
    """A fixed one lets programs carry on after a restart."""
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(24)
    if len(token) < _MIN_TOKEN_LENGTH or not (
        token.isascii() and token.replace("-", "").replace("_", "").isalnum()
    ):
        raise LiveRecogError(
            f"{TOKEN_VARIABLE} is too weak. Use {_MIN_TOKEN_LENGTH} or more letters and digits."
        )
    return token


def same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


class Access:
    """Used from the server's one event loop."""

    def __init__(self, token: str, screen_key: str) -> None:
        self.token, self.screen_key = token, screen_key
        self.code = _new_code()
        """Opens one session, and is then replaced."""
        self.on_new_code: Callable[[], None] = lambda: None
        self._guesses = RateLimit(SIGN_INS_A_MINUTE)
        self._last_active: dict[str, float] = {}
        self._pairing = "", 0.0

    def new_pairing(self) -> str:
        """A code that sets up one screen, in place of any earlier one. A QR code can be
        photographed from afar, so it never holds the lasting key.
        """
        self._pairing = secrets.token_urlsafe(16), time.monotonic() + PAIRING_S
        return self._pairing[0]

    def use_pairing(self, offered: str) -> bool:
        code, until = self._pairing
        if valid := time.monotonic() < until and same(offered, code):
            self._pairing = "", 0.0
        return valid

    def open_by_code(self, code: str) -> str | None:
        """A new session's id, if the code is right. Raises `TooFast` after many wrong ones."""
        self._guesses.check()
        if not same(code.strip().upper(), self.code):
            self._guesses.spend()
            return None
        self.code = _new_code()
        self.on_new_code()
        return self._open()

    def open_by_typing(self, typed: str) -> str | None:
        """The token is too long to guess, so it works however many wrong codes were tried."""
        return self._open() if same(typed.strip(), self.token) else self.open_by_code(typed)

    def is_open(self, session: str) -> bool:
        return time.monotonic() - self._last_active.get(session, -float("inf")) < IDLE_LOCK_S

    def note_activity(self, session: str) -> None:
        """Only a person's own input counts, and not the page's polling."""
        if self.is_open(session):
            self._last_active[session] = time.monotonic()

    def lock(self, session: str) -> None:
        self._last_active.pop(session, None)

    def _open(self) -> str:
        self._last_active = {s: at for s, at in self._last_active.items() if self.is_open(s)}
        session = secrets.token_urlsafe(24)
        self._last_active[session] = time.monotonic()
        return session


def _new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
