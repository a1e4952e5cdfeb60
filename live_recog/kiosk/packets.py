"""What a screen is sent for each frame. It is made once, however many are watching.

A screen needs no token on this machine, so it learns no name but those on the faces in view.
"""

import base64
import json
from dataclasses import dataclass

import cv2
import numpy as np

from cascades.detection import shrink
from live_recog.eigenfaces.faceness import FAR_DISTANCE
from live_recog.explainer import RANKS, Explainer
from live_recog.kiosk.hub import Hub
from live_recog.results import FrameResult, Sighting

_MAX_WIDTH_PX = 1280
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 82]
_COEFFICIENTS = 32


@dataclass(frozen=True)
class _Shared:
    result: FrameResult
    jpeg: bytes
    state: dict[str, object]


class Packer:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._explainer = Explainer(hub.session.gallery, hub.session.looker.model)
        self._shared: _Shared | None = None
        self._insight: tuple[object, dict[str, object]] = None, {}

    def pack(
        self, result: FrameResult, insight: bool, enrolment: dict[str, object] | None
    ) -> bytes:
        """Four bytes of length, that much JSON, then the JPEG."""
        if self._shared is None or self._shared.result is not result:
            self._shared = self._share(result)
        state = self._shared.state | {"enrolment": enrolment}
        if insight and (face := result.main_face or next(iter(result.faces), None)):
            state["insight"] = self._explain(face)
        header = json.dumps(state).encode()
        return len(header).to_bytes(4, "big") + header + self._shared.jpeg

    def _share(self, result: FrameResult) -> _Shared:
        picture = result.frame.bgr
        height, width = picture.shape[:2]
        faces = [
            {
                "track": face.track,
                "box": (np.array(face.box) / (width, height, width, height)).round(4).tolist(),
                "label": face.label.value,
                "name": face.name,
                "confidence": face.confidence if face.name else None,
                "visit": self._hub.visit_numbers.get(face.name or ""),
            }
            for face in result.faces
        ]
        state: dict[str, object] = {
            "capturedAt": result.frame.captured_at,
            "notice": result.frame.notice,
            "recordsVisits": self._hub.records_visits,
            "faces": faces,
        }
        jpeg = cv2.imencode(".jpg", shrink(picture, min(_MAX_WIDTH_PX / width, 1.0)), _JPEG)[1]
        return _Shared(result, jpeg.tobytes(), state)

    def _explain(self, face: Sighting) -> dict[str, object]:
        recogniser = self._hub.session.refitter.latest()
        key = face.look, face.name, recogniser
        if face.look and key != self._insight[0]:
            seen = self._explainer.explain(face.look, recogniser)
            strip = cv2.imencode(".png", np.hstack([seen.crop, *seen.rebuilt.pictures.values()]))[1]
            insight = {
                "strip": "data:image/png;base64," + base64.b64encode(strip.tobytes()).decode(),
                "ranks": RANKS,
                "coefficients": seen.rebuilt.coefficients[:_COEFFICIENTS].tolist(),
                "distance": seen.distance,
                "far": FAR_DISTANCE,
                "people": [
                    [place.real, place.imag, name if name == face.name else None]
                    for name, place in seen.places.items()
                ],
                "place": [seen.place.real, seen.place.imag],
            }
            self._insight = key, insight
        return self._insight[1]
