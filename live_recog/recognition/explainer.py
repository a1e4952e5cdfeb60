"""How a face was seen, in the terms that the window's panel and the kiosk both show."""

import logging
import threading
from dataclasses import dataclass

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.gallery import Gallery
from live_recog.eigenfaces.basis import Basis
from live_recog.recognition.decision import Decision
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import Recogniser
from live_recog.recognition.reconstruction import Rebuilt, gallery_eigenfaces, rebuild
from live_recog.results import Observation

RANKS = (1, 5, 15, 50, 150)
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Explanation:
    crop: Array
    covered: Array
    """True where the crop was left out of the decision."""
    rebuilt: Rebuilt
    eigenfaces: Basis
    distance: float
    """From face space. A typical face is at 1."""
    closest: list[Decision]


class Explainer:
    """With the gallery's own eigenfaces, so for its operator only: they show who is in it.

    It refits in the background when the recogniser changes, so that drawing never waits.
    """

    def __init__(self, gallery: Gallery, model: Model) -> None:
        self._gallery, self._model = gallery, model
        self._eigenfaces = model.background.eigenfaces
        self._fitted_for: Recogniser | None = None
        self._fitting: threading.Thread | None = None

    def explain(self, observation: Observation, recogniser: Recogniser) -> Explanation:
        if self._fitted_for is not recogniser and not (self._fitting and self._fitting.is_alive()):
            self._fitted_for, self._fitting = recogniser, threading.Thread(target=self._fit)
            self._fitting.start()
        crop, eigenfaces = observation.face.portrait.crop(), self._eigenfaces
        covered = self._model.background.covered_pixels(observation.code)
        return Explanation(
            crop,
            covered,
            rebuild(eigenfaces, crop, covered, RANKS),
            eigenfaces,
            float(self._model.background.distance(observation.code)),
            recogniser.rank(observation.code[None], 3)[0] if observation.is_face else [],
        )

    def _fit(self) -> None:
        try:
            self._eigenfaces = gallery_eigenfaces(self._gallery, self._model)
        except LiveRecogError as error:
            self._eigenfaces = self._model.background.eigenfaces
            _log.warning("%s", error)
