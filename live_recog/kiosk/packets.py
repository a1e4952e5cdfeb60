"""What a screen is sent for each frame. It is made once, however many are watching.

Anyone may stand at a screen. So it learns no name but those on the faces in view, and nothing that
is worked out from the gallery's pictures: its eigenfaces are those of faces in general.
"""

import base64
import json
from dataclasses import dataclass

import cv2
import numpy as np

from cascades.detection import shrink
from live_recog.eigenfaces.faceness import FAR_DISTANCE
from live_recog.kiosk.hub import Hub, Shown
from live_recog.recognition.explainer import RANKS
from live_recog.recognition.reconstruction import rebuild
from live_recog.results import Label, Sighting

_PUBLIC = ("track", "label", "name")  # of a face's JSON
_MAX_WIDTH_PX = 1280
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 82]
_COEFFICIENTS = 32
_MOST_ON_MAP = 60


@dataclass(frozen=True)
class _Shared:
    shown: Shown
    jpeg: bytes
    state: dict[str, object]


class Packer:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._shared: _Shared | None = None
        self._insight: tuple[object, dict[str, object]] = None, {}

    def pack(self, shown: Shown, insight: bool, enrolment: dict[str, object] | None) -> bytes:
        """Four bytes of length, that much JSON, then the JPEG."""
        if self._shared is None or self._shared.shown is not shown:
            self._shared = self._share(shown)
        state = self._shared.state | {"enrolment": enrolment}
        things = (face for face in shown.result.faces if face.label is Label.NOT_FACE)
        if insight and (face := shown.face if shown.visitor else next(things, None)):
            state["insight"] = self._explain(face)
        header = json.dumps(state).encode()
        return len(header).to_bytes(4, "big") + header + self._shared.jpeg

    def _share(self, shown: Shown) -> _Shared:
        result = shown.result
        picture = result.frame.bgr
        height, width = picture.shape[:2]
        faces = [
            {key: value for key, value in face.to_json().items() if key in _PUBLIC}
            | {
                "box": (np.array(face.box) / (width, height, width, height)).round(4).tolist(),
                "confidence": face.confidence if face.name else None,
                "obstacle": face.obstacle,
                "visit": self._hub.visit_numbers.get(face.name or ""),
            }
            for face in result.faces
        ]
        state: dict[str, object] = {
            "capturedAt": result.frame.captured_at,
            "notice": result.frame.notice,
            "recordsVisits": self._hub.records_visits,
            "faces": faces,
            "visitor": shown.visitor and shown.visitor.number,
            "visitorTrack": shown.face and shown.face.track,
        }
        jpeg = cv2.imencode(".jpg", shrink(picture, min(_MAX_WIDTH_PX / width, 1.0)), _JPEG)[1]
        return _Shared(shown, jpeg.tobytes(), state)

    def _explain(self, face: Sighting) -> dict[str, object]:
        recogniser = self._hub.session.refitter.latest()
        key = face.observation, face.name, recogniser
        if face.observation and key != self._insight[0]:
            background, crop = recogniser.model.background, face.crop
            covered = background.covered_pixels(face.observation.code)
            rebuilt = rebuild(background.eigenfaces, crop, covered, RANKS)
            strip = cv2.imencode(".png", np.hstack([crop, *rebuilt.pictures.values()]))[1]
            places = _ring(min(len(recogniser.names), _MOST_ON_MAP))
            place = places[0] * (face.confidence or 0) if face.name and places else 0j
            insight = {
                "strip": "data:image/png;base64," + base64.b64encode(strip.tobytes()).decode(),
                "ranks": RANKS,
                "coefficients": rebuilt.coefficients[:_COEFFICIENTS].tolist(),
                "distance": float(background.distance(face.observation.code)),
                "far": FAR_DISTANCE,
                "people": [
                    [dot.real, dot.imag, None if n else face.name] for n, dot in enumerate(places)
                ],
                "place": [place.real, place.imag],
            }
            self._insight = key, insight
        return self._insight[1]


def _ring(people: int) -> list[complex]:
    """A dot for each person. The visitor's own, if they are named, is the first."""
    order = np.arange(people)
    radius = np.where((people > 14) & (order % 2 == 1), 0.7, 1.0)
    return list(map(complex, radius * np.exp(1j * np.pi * (2 * order / max(people, 1) - 0.5))))
