"""Guided capture, fed from the loop. The window, the command line and the kiosk share it."""

from enroll.guided import DURATION_S, Candidate, Guidance, GuidedCapture
from enroll.names import name_key
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.results import FrameResult, Label, Sighting


def capture_of(
    face: Sighting | None, analyser: FaceAnalyser, duration_s: float = DURATION_S
) -> GuidedCapture:
    """A capture that takes this face only or, with none, the first that it is sure of."""
    if face is None or face.observation is None:
        return GuidedCapture(analyser.likeness, (), duration_s)
    codes = [face.observation.code, *analyser.background.encode(face.snapshots)]
    return GuidedCapture(
        analyser.likeness, list(map(analyser.signature, codes)), duration_s, face.track
    )


def guide(
    capture: GuidedCapture, result: FrameResult, analyser: FaceAnalyser, name: str
) -> Guidance:
    """A capture that has no face yet starts on the one that already has `name`, if any does."""
    faces = [face for face in result.faces if face.label is not Label.NOT_FACE]
    if not capture.started:
        named = [face for face in faces if face.name and name_key(face.name) == name_key(name)]
        undecided = len(faces) > 1 and any(face.label is Label.CHECKING for face in faces)
        faces = named or ([] if undecided else faces)
    seen = [
        Candidate(
            face.observation.face, analyser.signature(face.observation.code), face.track, face.pose
        )
        for face in faces
        if face.observation and face.observation.is_face and face.pose
    ]
    return capture.feed(seen, result.frame.grey, result.frame.time_s)
