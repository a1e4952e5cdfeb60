"""A box and a label for each face."""

from collections.abc import Iterable

import cv2

from cascades.arrays import Array
from live_recog.overlay.text import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    INK,
    paste,
    paste_centred,
    text_picture,
)
from live_recog.results import FrameResult, Label, Sighting

_STYLES = {
    Label.KNOWN: (GREEN, ""),
    Label.UNKNOWN: (AMBER, "unknown"),
    Label.CHECKING: (BLUE, "checking"),
    Label.NOT_FACE: (GREY, "not a face"),
}


def caption(face: Sighting) -> str:
    if face.live is False:
        return f"picture of {face.name}" if face.name else "picture"
    return face.name or _STYLES[face.label][1] + f": {face.obstacle}" * bool(face.obstacle)


def draw_labels(picture_bgr: Array, faces: Iterable[Sighting], mirrored: bool = False) -> Array:
    """A labelled BGR copy. Mirroring flips the picture but not the writing."""
    canvas = cv2.flip(picture_bgr, 1) if mirrored else picture_bgr.copy()
    if canvas.shape[2:] != (3,):
        canvas = cv2.cvtColor(
            canvas, cv2.COLOR_BGRA2BGR if canvas.shape[2:] == (4,) else cv2.COLOR_GRAY2BGR
        )
    size_px = max(15, max(canvas.shape[:2]) // 56)
    line_px = size_px // 7
    for face in faces:
        x, y, width, height = face.box
        if mirrored:
            x = canvas.shape[1] - x - width
        colour = GREY if face.live is False else _STYLES[face.label][0]
        cv2.rectangle(canvas, (x, y), (x + width, y + height), colour, line_px)
        tag = text_picture(caption(face), size_px, INK, colour)
        paste(canvas, tag, x - line_px // 2, y - tag.shape[0])
        if face.name and face.confidence:
            top = y + height + 2 * line_px
            for share, fill in ((1.0, INK), (face.confidence, colour)):
                cv2.rectangle(
                    canvas, (x, top), (x + round(width * share), top + 2 * line_px), fill, -1
                )
    return canvas


def draw_result(result: FrameResult, mirrored: bool = False) -> Array:
    canvas = draw_labels(result.frame.bgr, result.faces, mirrored)
    if result.frame.notice:
        paste_centred(canvas, text_picture(result.frame.notice, 17), canvas.shape[0] // 2)
    return canvas
