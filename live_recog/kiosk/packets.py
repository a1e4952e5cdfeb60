"""What a screen is sent for each frame.

Anyone may stand at a screen. So it learns no name but those on the faces in view, and nothing that
is worked out from the gallery's pictures: its eigenfaces are those of faces in general.
"""

import base64
import json
from collections.abc import Mapping
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from live_recog.eigenfaces.background import Background
from live_recog.eigenfaces.faceness import FAR_DISTANCE
from live_recog.kiosk.station import Shown
from live_recog.recognition.explainer import RANKS
from live_recog.recognition.recogniser import Recogniser
from live_recog.recognition.reconstruction import rebuild
from live_recog.results import FrameResult, Label, Observation, Sighting

_COEFFICIENTS = 32
_MOST_ON_MAP = 60
_EXPLAINED: "WeakKeyDictionary[Observation, dict[str, object]]" = WeakKeyDictionary()


def pack(
    shown: Shown, extras: Mapping[str, object], picture: bool, operator: bool = False
) -> bytes:
    """Four bytes of length, that much JSON, then the JPEG if the screen has no picture itself."""
    header = json.dumps(_state(shown, operator) | dict(extras)).encode()
    return len(header).to_bytes(4, "big") + header + (shown.jpeg if picture else b"")


def _state(shown: Shown, operator: bool) -> dict[str, object]:
    result = shown.result
    height, width = result.frame.grey.shape
    faces = []
    for face in result.faces:
        hidden = _is_unproven(face, shown) and not operator
        name = None if hidden else _plain_name(face, result)
        faces.append(
            {
                "track": face.track,
                "label": "picture"
                if face.live is False and not name
                else Label.CHECKING
                if hidden
                else face.label,
                "name": name,
                "box": (np.array(face.box) / (width, height, width, height)).round(4).tolist(),
                "confidence": face.confidence if name else None,
                "obstacle": None if hidden else face.obstacle,
                "visit": shown.visit_numbers.get(face.name or "") if name else None,
            }
        )
    return {
        "frame": result.frame.index,
        "capturedAt": result.frame.captured_at,
        "notice": result.frame.notice,
        "faces": faces,
        "hasList": bool(result.people),
        "visitor": shown.visitor and shown.visitor.number,
        "visitorTrack": shown.face and shown.face.track,
        "alive": shown.visitor and shown.visitor.alive,
    }


def _is_unproven(face: Sighting, shown: Shown) -> bool:
    """Holding up a photo must not tell anyone whether its person is enrolled."""
    return face.awaits_life and not (face is shown.face and shown.visitor and shown.visitor.alive)


def _plain_name(face: Sighting, result: FrameResult) -> str | None:
    person = result.people.get(face.name or "")
    return person.plain_name if person else face.name


def insight_into(shown: Shown, recogniser: Recogniser) -> dict[str, object] | None:
    things = (face for face in shown.result.faces if face.label is Label.NOT_FACE)
    face = shown.face if shown.visitor else next(things, None)
    if face is None or face.observation is None:
        return None
    places = _ring(min(len(recogniser.names), _MOST_ON_MAP))
    name = None if _is_unproven(face, shown) else _plain_name(face, shown.result)
    place = places[0] * (face.confidence or 0) if name and places else 0j
    if face.observation not in _EXPLAINED:
        _EXPLAINED[face.observation] = _explained(face.observation, recogniser.model.background)
    return _EXPLAINED[face.observation] | {
        "people": [[dot.real, dot.imag, None if n else name] for n, dot in enumerate(places)],
        "place": [place.real, place.imag],
    }


def _explained(seen: Observation, background: Background) -> dict[str, object]:
    crop = seen.face.portrait.crop()
    rebuilt = rebuild(background.eigenfaces, crop, background.covered_pixels(seen.code), RANKS)
    strip = cv2.imencode(".png", np.hstack([crop, *rebuilt.pictures.values()]))[1]
    return {
        "strip": "data:image/png;base64," + base64.b64encode(strip.tobytes()).decode(),
        "ranks": RANKS,
        "coefficients": rebuilt.coefficients[:_COEFFICIENTS].tolist(),
        "distance": float(background.distance(seen.code)),
        "far": FAR_DISTANCE,
    }


def _ring(people: int) -> list[complex]:
    """A dot for each person. The visitor's own, if they are named, is the first."""
    order = np.arange(people)
    radius = np.where((people > 14) & (order % 2 == 1), 0.7, 1.0)
    return list(map(complex, radius * np.exp(1j * np.pi * (2 * order / max(people, 1) - 0.5))))
