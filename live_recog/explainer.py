"""How a face was seen, in the terms that the window's panel and the kiosk both show."""

import threading
from dataclasses import dataclass

import numpy as np

from cascades.arrays import Array
from enroll.gallery import Gallery
from live_recog.eigenfaces.basis import Basis, fit_basis, unit
from live_recog.face_space import Rebuilt, gallery_eigenfaces, rebuild
from live_recog.recognition.decision import Decision
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import Recogniser
from live_recog.results import Look

RANKS = (1, 5, 15, 50, 150)
_MOST_ON_MAP = 60


@dataclass(frozen=True, eq=False)
class Explanation:
    crop: Array
    rebuilt: Rebuilt
    eigenfaces: Basis
    distance: float
    """From face space. A typical face is at 1."""
    closest: list[Decision]
    places: dict[str, complex]
    """Enrolled people on a map, within about 1 of its centre."""
    place: complex
    """This face on that map: drawn towards each person by how like them it is."""


@dataclass(frozen=True, eq=False)
class _Fitted:
    recogniser: Recogniser | None
    eigenfaces: Basis
    names: tuple[str, ...]
    signatures: Array
    places: Array


class Explainer:
    """Refits in the background when the recogniser changes, so that drawing never waits."""

    def __init__(self, gallery: Gallery, model: Model) -> None:
        self._gallery, self._model = gallery, model
        self._fitted = _Fitted(
            None, self._model.background.eigenfaces, (), np.empty(0), np.empty(0)
        )
        self._fitting: threading.Thread | None = None

    def explain(self, look: Look, recogniser: Recogniser) -> Explanation:
        fitted, background = self._fitted, self._model.background
        if fitted.recogniser is not recogniser and not (self._fitting and self._fitting.is_alive()):
            self._fitting = threading.Thread(target=self.fit, args=(recogniser,))
            self._fitting.start()
        # Someone who has just been forgotten must not linger on the map.
        on_map = fitted.names if fitted.recogniser is recogniser else ()
        place = 0j
        if on_map:
            pull = np.exp(12 * (fitted.signatures @ background.signature(look.code) - 0.22))
            place = complex(pull @ fitted.places / (pull.sum() + 1))
        crop = look.face.portrait.crop()
        return Explanation(
            crop,
            rebuild(fitted.eigenfaces, crop, RANKS),
            fitted.eigenfaces,
            float(background.distance(look.code)),
            recogniser.rank(look.code[None], 3)[0] if look.is_face else [],
            dict(zip(on_map, fitted.places.tolist(), strict=False)),
            place,
        )

    def fit(self, recogniser: Recogniser) -> None:
        means = recogniser.templates.means[:_MOST_ON_MAP].astype(np.float32)
        signatures = self._model.background.signature(means)
        names = recogniser.names[:_MOST_ON_MAP]
        eigenfaces = gallery_eigenfaces(self._gallery, self._model)
        self._fitted = _Fitted(recogniser, eigenfaces, names, signatures, _places(signatures))


def _places(signatures: Array) -> Array:
    """A ring, ordered by the two leading components, so that alike people are neighbours.

    In thousands of dimensions everyone is about equally far from everyone else, and a stranger
    from them all. A ring with strangers at its centre shows that more truly than a scatter does.
    """
    people = len(signatures)
    order = np.arange(people)
    if people > 3:
        basis = fit_basis(unit(signatures), 2)
        if len(basis.spread) == 2:
            order = np.arctan2(*basis.project(signatures).T).argsort().argsort()
    radius = np.where((people > 14) & (order % 2 == 1), 0.7, 1.0)
    return np.asarray(radius * np.exp(1j * (2 * np.pi * order / max(people, 1) - np.pi / 2)))
