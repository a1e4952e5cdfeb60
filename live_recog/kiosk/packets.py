"""What a screen is sent for each frame.

Anyone may stand at a screen, so it learns no name but those on the faces in view.
"""

import json
from collections.abc import Mapping

import numpy as np

from live_recog.kiosk.station import Shown
from live_recog.results import FrameResult, Label, Sighting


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
        hidden = is_unproven(face, shown) and not operator
        name = None if hidden else plain_name(face, result)
        label = Label.CHECKING if hidden else face.label
        faces.append(
            {
                "track": face.track,
                "label": "picture" if face.live is False and not name else label,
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


def is_unproven(face: Sighting, shown: Shown) -> bool:
    """Holding up a photo must not tell anyone whether its person is enrolled."""
    visitor = shown.visitor
    return face.awaits_life and not (visitor and visitor.alive and face is shown.last_face)


def plain_name(face: Sighting, result: FrameResult) -> str | None:
    person = result.people.get(face.name or "")
    return person.plain_name if person else face.name
