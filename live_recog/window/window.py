"""The window, as a listener to a pipeline."""

from live_recog.pipeline import Listener
from live_recog.results import FrameResult
from live_recog.session import Session
from live_recog.window.controls import Controls
from live_recog.window.screen import Screen
from live_recog.window.view import draw_window, point_at

_LISTEN_S = 0.026  # most of a frame's time


class Window(Listener):
    """Close it after. A pause holds a recording up. With a `live` camera it holds only the picture,
    so that visits and events go on.
    """

    def __init__(self, session: Session, mirrored: bool, live: bool, panel: bool = False) -> None:
        self._screen, self._controls = Screen(), Controls(session, panel)
        self._mirrored, self._live = mirrored, live

    def on_frame(self, result: FrameResult) -> None:
        self._show(result)
        while self._controls.panel.paused and not (self._live or self.finished):
            self._show(result)

    def _show(self, result: FrameResult) -> None:
        controls = self._controls
        result = controls.see(result)
        picture = draw_window(result, controls, self._mirrored)
        is_waiting = controls.asking or controls.panel.paused
        keys = self._screen.show(picture, _LISTEN_S if is_waiting else 0.0)
        for point, is_click in self._screen.take_points():
            point_at(point, is_click, result, controls, self._mirrored)
        for key in keys or "":
            controls.press(key)
        self.finished = keys is None or controls.quit

    def close(self) -> None:
        self._controls.close()
        self._screen.close()
