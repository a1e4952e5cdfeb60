"""The window, as a listener to a pipeline."""

from live_recog.pipeline import Listener
from live_recog.recognition.explainer import Explainer
from live_recog.results import FrameResult
from live_recog.session import Session
from live_recog.window.controls import Controls
from live_recog.window.screen import Screen
from live_recog.window.view import draw_window, in_frame

_TYPING_LISTEN_S = 0.026  # most of a frame's time


class Window(Listener):
    """Close it after."""

    def __init__(self, session: Session, mirrored: bool, panel: bool = False) -> None:
        self._explainer = Explainer(session.gallery, session.analyser.model)
        self._screen, self._controls, self._mirrored = Screen(), Controls(session, panel), mirrored

    def on_frame(self, result: FrameResult) -> None:
        controls = self._controls
        controls.see(result)
        picture = draw_window(result, controls, self._explainer, self._mirrored)
        keys = self._screen.show(picture, _TYPING_LISTEN_S if controls.asking else 0.0)
        for click in self._screen.take_clicks():
            controls.click(in_frame(click, result, self._mirrored), result)
        for key in keys or "":
            controls.press(key)
        self.finished = keys is None or controls.quit

    def close(self) -> None:
        self._controls.close()
        self._screen.close()
