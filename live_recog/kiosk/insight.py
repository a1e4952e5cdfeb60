"""What "How it sees you" is sent.

Anyone may stand at a screen, so its eigenfaces are those of faces in general. Only a visitor who
is named learns their score, and which parts of their face counted.
"""

import base64
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces.basis import Basis
from live_recog.eigenfaces.faceness import FAR_DISTANCE
from live_recog.kiosk.packets import is_unproven, plain_name
from live_recog.kiosk.station import Shown
from live_recog.recognition.decision import Reason
from live_recog.recognition.explainer import SCORE_RANGE, Votes, in_words
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import Recogniser
from live_recog.recognition.reconstruction import Rebuilt
from live_recog.results import Label, Observation, Sighting

_MOST_ON_MAP = 60
_FIXED_POINT = 4096
_ABOUT_OTHERS = (Reason.TWO_CLOSE, Reason.RULED_OUT, Reason.NAME_IN_USE)
_UNPROVEN = "It is waiting for a sign of life. Turn your head a little."

# Each observation is shown for many frames.
_MIXTURES: WeakKeyDictionary[Observation, dict[str, object]] = WeakKeyDictionary()
_VOTES: WeakKeyDictionary[Observation, dict[str, dict[str, object]]] = WeakKeyDictionary()


def eigenfaces_for_page(basis: Basis) -> bytes:
    """The mean face, then one standard deviation of each eigenface, as int16 in 4096ths."""
    rows = np.vstack([basis.mean, basis.components * basis.spread[:, None]])
    return np.asarray(np.rint(rows * _FIXED_POINT), "<i2").tobytes()


def insight_into(shown: Shown, recogniser: Recogniser) -> dict[str, object] | None:
    """A visitor whose face was missed for a moment is shown as they last were."""
    things = (face for face in shown.result.faces if face.label is Label.NOT_FACE)
    face = shown.last_face or next(things, None)
    if face is None or face.observation is None:
        return None
    hidden = is_unproven(face, shown)
    name = None if hidden else plain_name(face, shown.result)
    reason = Reason.LOW_SCORE if face.reason in _ABOUT_OTHERS else face.reason
    places = _ring(min(len(recogniser.names), _MOST_ON_MAP))
    place = places[0] * (face.confidence or 0) if name and places else 0j
    if face.observation not in _MIXTURES:
        _MIXTURES[face.observation] = _mixture(face.observation, recogniser.model)
    return _MIXTURES[face.observation] | {
        "words": _UNPROVEN if hidden else in_words(face.label, reason),
        "match": _match(face, recogniser) if name else None,
        "people": [[dot.real, dot.imag, None if n else name] for n, dot in enumerate(places)],
        "place": [place.real, place.imag],
    }


def _mixture(seen: Observation, model: Model) -> dict[str, object]:
    rebuilt = Rebuilt.of(seen, model.background.eigenfaces, model)
    return {
        "crop": _as_address(seen.face.portrait.crop()),
        "coefficients": rebuilt.coefficients.astype(float).round(2).tolist(),
        "brightness": rebuilt.brightness,
        "contrast": rebuilt.contrast,
        "distance": float(model.distance(seen.code)),
        "far": FAR_DISTANCE,
    }


def _match(face: Sighting, recogniser: Recogniser) -> dict[str, object] | None:
    if face.observation is None or face.name not in recogniser.names:  # just renamed or forgotten
        return None
    by_name = _VOTES.setdefault(face.observation, {})
    if face.name not in by_name:
        votes = Votes.on(face.observation, face.name, recogniser)
        picture = _as_address(votes.picture_bgr)
        by_name[face.name] = {"picture": picture, "for": votes.for_name, "against": votes.against}
    return by_name[face.name] | {"score": face.score, "needed": face.needed, "range": SCORE_RANGE}


def _as_address(picture: Array) -> str:
    encoded = cv2.imencode(".jpg", picture)[1].tobytes()
    return "data:image/jpeg;base64," + base64.b64encode(encoded).decode()


def _ring(people: int) -> list[complex]:
    """A dot for each person. The visitor's own, if they are named, is the first."""
    order = np.arange(people)
    radius = np.where((people > 14) & (order % 2 == 1), 0.7, 1.0)
    return list(map(complex, radius * np.exp(1j * np.pi * (2 * order / max(people, 1) - 0.5))))
