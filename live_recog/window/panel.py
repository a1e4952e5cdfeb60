"""The window's panel: which face it explains, and what its slider and buttons do."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from cascades.arrays import Array
from live_recog.overlay import board
from live_recog.overlay.eigenface_panel import BUTTONS, SLIDER, draw_eigenfaces, rank_at
from live_recog.overlay.panel import draw_decision
from live_recog.recognition.explainer import Votes
from live_recog.recognition.model import Features
from live_recog.recognition.recogniser import Recogniser
from live_recog.recognition.reconstruction import RANK, GalleryEigenfaces, Rebuilt
from live_recog.results import FrameResult, Observation, Sighting
from live_recog.session import Session

WIDTH = 2 * board.WIDTH
KEYS = "Space pause    F texture or pixels    - + eigenfaces"

_HOLD_S = 2.0  # the last face stays on it for this long
_STEPS = (0, 1, 2, 3, 5, 8, 12, 20, 30, 50, 75, 100, RANK)  # of the keys
_RIVALS = 2


class Panel:
    def __init__(
        self, session: Session, later: Callable[[Callable[[], str]], None], shown: bool
    ) -> None:
        """`later` makes a change on another thread, and tells the user what it returns."""
        self._session, self._later, self.shown = session, later, shown
        self.rank, self.paused = RANK, False
        self.face: Sighting | None = None
        self._seen_at_s, self._dragging = 0.0, False
        self._eigenfaces = GalleryEigenfaces(session.gallery, session.analyser.model)
        self._frozen: tuple[FrameResult, Recogniser] | None = None
        # A face is measured only a few times a second, and drawn on every frame.
        self._explain, self._rebuild = lru_cache(1)(_explain), lru_cache(1)(Rebuilt.of)

    def on_show(self, result: FrameResult) -> FrameResult:
        """While paused, the last frame that was shown. It still follows a change of method."""
        recogniser = self._session.refitter.latest()
        if not (self.paused and self._frozen):
            self._frozen = result, recogniser
        elif self._frozen[1] is not recogniser:
            self._frozen = _labelled_again(self._frozen[0], recogniser), recogniser
        return self._frozen[0]

    def see(self, face: Sighting | None, result: FrameResult) -> None:
        """With no `face`, it keeps the last for a while, and then shows what is not a face."""
        now = result.frame.time_s
        if face:
            self.face, self._seen_at_s = face, now
        elif not (self.face and 0 <= now - self._seen_at_s < _HOLD_S):
            self.face = next(iter(result.faces), None)

    def press(self, key: str) -> None:
        if key == " ":
            self.paused = not self.paused
        elif key == "p":
            self.shown = not self.shown
        elif self.shown and key == "f":
            self._switch("pixels" if self._features == "texture" else "texture")
        elif self.shown and key in ("+", "="):
            self.rank = min((step for step in _STEPS if step > self.rank), default=RANK)
        elif self.shown and key == "-":
            self.rank = max((step for step in _STEPS if step < self.rank), default=0)

    def point(self, point: complex, is_click: bool) -> None:
        """A click or a drag, in the panel's own pixels."""
        point -= board.WIDTH
        if is_click:
            self._dragging = _within(point, SLIDER)
            self.paused ^= _within(point, BUTTONS["pause"])
            for features in ("texture", "pixels"):
                if _within(point, BUTTONS[features]):
                    self._switch(features)
        if self._dragging:
            self.rank = rank_at(point.real)

    def draw(self) -> Array:
        recogniser, face = self._session.refitter.latest(), self.face
        basis, model = self._eigenfaces.of(recogniser), recogniser.model
        votes, rivals, rebuilt = None, list[tuple[str, float]](), None
        if face and face.observation:
            votes, rivals = self._explain(face.observation, face.closest, recogniser)
            rebuilt = self._rebuild(face.observation, basis, model)
        return np.hstack(
            [
                draw_decision(face, votes, rivals, model),
                draw_eigenfaces(basis, rebuilt, self.rank, model.features, self.paused),
            ]
        )

    @property
    def _features(self) -> Features:
        return self._session.refitter.model.features

    def _switch(self, features: Features) -> None:
        def refit() -> str:
            self._session.refitter.fresh()
            return ""

        if features != self._features:
            self._session.decide_on(features)
            self._later(refit)


def _explain(
    seen: Observation, closest: str | None, recogniser: Recogniser
) -> tuple[Votes | None, list[tuple[str, float]]]:
    if closest not in recogniser.names:  # it is not a face, or that person was just forgotten
        return None, []
    ranking = recogniser.rank(seen.code[None], _RIVALS + 1)[0]
    ranking.sort(key=lambda each: -each.score)  # they come in order of closeness
    rivals = [(str(each.closest), each.score) for each in ranking if each.closest != closest]
    return Votes.on(seen, closest, recogniser), rivals[:_RIVALS]


def _labelled_again(result: FrameResult, recogniser: Recogniser) -> FrameResult:
    stills = recogniser.label([face.observation for face in result.faces if face.observation])
    faces = [
        replace(still, box=face.box, track=face.track, snapshots=face.snapshots, live=face.live)
        for face, still in zip(result.faces, stills, strict=True)
    ]
    return replace(result, faces=tuple(faces))


def _within(point: complex, area: board.Area) -> bool:
    return area[0] <= point.real <= area[2] and area[1] <= point.imag <= area[3]
