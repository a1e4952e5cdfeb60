"""The window as a stage in the loop."""

from collections.abc import Generator, Iterable
from contextlib import closing

from live_recog.api import Session
from live_recog.explainer import Explainer
from live_recog.results import FrameResult
from live_recog.window.controls import Controls
from live_recog.window.screen import Screen
from live_recog.window.view import draw_window, in_frame

_TYPING_LISTEN_S = 0.026  # most of a frame's time


def show(
    results: Iterable[FrameResult], session: Session, mirrored: bool, panel: bool = False
) -> Generator[FrameResult, None, None]:
    """Passes each result on after showing it, until the user quits."""
    explainer = Explainer(session.gallery, session.looker.model)
    with closing(Screen()) as screen, closing(Controls(session, panel)) as controls:
        for result in results:
            controls.see(result)
            picture = draw_window(result, controls, explainer, mirrored)
            keys = screen.show(picture, _TYPING_LISTEN_S if controls.asking else 0.0)
            for click in screen.take_clicks():
                controls.click(in_frame(click, result, mirrored), result)
            for key in keys or "":
                controls.press(key)
            yield result
            if keys is None or controls.quit:
                return
