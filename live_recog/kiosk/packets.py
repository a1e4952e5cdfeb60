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


def pack(shown: Shown, extras: Mapping[str, object], picture: bool) -> bytes:
    """Four bytes of length, that much JSON, then the JPEG if the screen has no picture itself."""
    header = json.dumps(_state(shown) | dict(extras)).encode()
    return len(header).to_bytes(4, "big") + header + (shown.jpeg if picture else b"")


def _state(shown: Shown) -> dict[str, object]:
    result = shown.result
    height, width = result.frame.grey.shape
    faces = [
        {
            "track": face.track,
            "label": "picture" if face.live is False else face.label,
            "name": _public_name(face, result),
            "box": (np.array(face.box) / (width, height, width, height)).round(4).tolist(),
            "confidence": face.confidence if _public_name(face, result) else None,
            "obstacle": face.obstacle,
            "visit": shown.visit_numbers.get(face.name or ""),
        }
        for face in result.faces
    ]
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


def _public_name(face: Sighting, result: FrameResult) -> str | None:
    if face.name is None or face.live is False:
        return None
    person = result.people.get(face.name)
    return person.plain_name if person else face.name


def insight_into(shown: Shown, recogniser: Recogniser) -> dict[str, object] | None:
    things = (face for face in shown.result.faces if face.label is Label.NOT_FACE)
    face = shown.face if shown.visitor else next(things, None)
    if face is None or face.observation is None:
        return None
    places = _ring(min(len(recogniser.names), _MOST_ON_MAP))
    name = _public_name(face, shown.result)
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
