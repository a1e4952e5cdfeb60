"""Guided capture, fed from the loop. The window, the command line and the kiosk share it."""

from cascades.arrays import Array
from cascades.face import Face
from enroll.guided import Guidance, GuidedCapture
from live_recog.eigenfaces.background import shipped_background
from live_recog.results import FrameResult, Label


def guide(capture: GuidedCapture, result: FrameResult) -> Guidance:
    return capture.feed(faces_with_signatures(result), result.frame.time_s)


def faces_with_signatures(result: FrameResult) -> list[tuple[Face, Array]]:
    return [
        (face.look.face, shipped_background().signature(face.look.code))
        for face in result.faces
        if face.label is not Label.NOT_FACE and face.look and face.look.is_face
    ]
