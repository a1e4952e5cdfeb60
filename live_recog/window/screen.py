"""The OpenCV window itself, and whether there is a screen to put it on."""

import ctypes
import locale
import os
import sys
import time
from contextlib import suppress

import cv2

from cascades.arrays import Array
from cascades.errors import LiveRecogError

TITLE = "live-recog"
ENTER, ESCAPE, BACKSPACE = "\n", "\x1b", "\b"

_SPECIAL_KEYS = {10: ENTER, 13: ENTER, 27: ESCAPE, 8: BACKSPACE, 127: BACKSPACE}
_X11_FUNCTION_KEYS = range(0xFE00, 0x10000)


def has_screen() -> bool:
    """Asked of X itself, because OpenCV aborts the process when it cannot reach the display."""
    if sys.platform in ("win32", "darwin"):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        x11 = ctypes.CDLL("libX11.so.6")
    except OSError:
        return False
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = x11.XOpenDisplay(None)
    if display:
        x11.XCloseDisplay(ctypes.c_void_p(display))
    return bool(display)


class Screen:
    """Use it on the main thread, and close it after."""

    def __init__(self) -> None:
        try:
            # That flag hides Qt's toolbar on Linux, but stops a Mac's window from sizing itself.
            plain = cv2.WINDOW_GUI_NORMAL * (sys.platform == "linux")
            cv2.namedWindow(TITLE, cv2.WINDOW_AUTOSIZE | plain)
        except cv2.error:
            raise LiveRecogError(
                "An OpenCV wheel with no windows has replaced ours. Uninstall every opencv-* "
                'package, then run: pip install "opencv-python<5"'
            ) from None
        self._points: list[tuple[complex, bool]] = []
        cv2.setMouseCallback(TITLE, self._on_mouse)

    def take_points(self) -> list[tuple[complex, bool]]:
        """Where the mouse was held down since the last call, as x + iy, and if that was a click."""
        points, self._points = self._points, []
        return points

    def _on_mouse(self, event: int, x: int, y: int, flags: int, _: object) -> None:
        is_click = event == cv2.EVENT_LBUTTONDOWN
        if is_click or (event == cv2.EVENT_MOUSEMOVE and flags & cv2.EVENT_FLAG_LBUTTON):
            self._points.append((complex(x, y), is_click))

    def show(self, picture_bgr: Array, listen_s: float = 0.0) -> str | None:
        """Returns the keys that were pressed, or None once the user has closed the window.

        OpenCV keeps only the last key between two polls, so pass `listen_s` while someone types.
        """
        cv2.imshow(TITLE, picture_bgr)
        until = time.monotonic() + listen_s
        keys = _typed(cv2.waitKeyEx(1))
        while time.monotonic() < until:
            keys += _typed(cv2.waitKeyEx(1))
        with suppress(cv2.error):  # some back ends raise for a window that has gone
            least = 0 if sys.platform == "darwin" else 1  # there, 0 is a minimised window
            if cv2.getWindowProperty(TITLE, cv2.WND_PROP_VISIBLE) >= least:
                return keys
        return None

    def close(self) -> None:
        cv2.destroyAllWindows()


def _typed(code: int) -> str:
    if code in _X11_FUNCTION_KEYS:
        return _SPECIAL_KEYS.get(code & 0xFF, "")
    # Above Latin-1, each system numbers its keys in its own way.
    page = locale.getencoding() if sys.platform == "win32" else "latin-1"
    return _SPECIAL_KEYS.get(code) or (
        bytes([code]).decode(page, "ignore") if 32 <= code < 256 else ""
    )
