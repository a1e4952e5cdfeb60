"""Guided capture, fed from the loop. The window, the command line and the kiosk share it."""

from cascades.arrays import Array
from cascades.face import Face
from enroll.guided import DURATION_S, Guidance, GuidedCapture
from enroll.names import name_key
from live_recog.looking import Looker
from live_recog.results import FrameResult, Label, Sighting


def capture_of(
    face: Sighting | None, looker: Looker, duration_s: float = DURATION_S
) -> GuidedCapture:
    """A capture that takes this face only or, with none, the first that it is sure of."""
    if face is None or face.look is None:
        return GuidedCapture(looker.likeness, (), duration_s)
    codes = [face.look.code, *looker.background.encode(face.snapshots)]
    return GuidedCapture(looker.likeness, list(map(looker.signature, codes)), duration_s)


def guide(capture: GuidedCapture, result: FrameResult, looker: Looker, name: str) -> Guidance:
    """A capture that has no face yet starts on the one that already has `name`, if any does."""
    faces = [face for face in result.faces if face.label is not Label.NOT_FACE]
    if not capture.started:
        named = [face for face in faces if face.name and name_key(face.name) == name_key(name)]
        undecided = len(faces) > 1 and any(face.label is Label.CHECKING for face in faces)
        faces = named or ([] if undecided else faces)
    seen: list[tuple[Face, Array]] = [
        (face.look.face, looker.signature(face.look.code))
        for face in faces
        if face.look and face.look.is_face
    ]
    return capture.feed(seen, result.frame.time_s)
