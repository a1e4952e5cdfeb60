"""What the window shows: the labelled video, the panel, prompts and the list of keys."""

from dataclasses import replace

import cv2
import numpy as np

from cascades.arrays import Array
from enroll.guided import Guidance
from live_recog.explainer import Explainer
from live_recog.overlay import panel
from live_recog.overlay.labels import draw_result
from live_recog.overlay.text import (
    AMBER,
    GREEN,
    GREY,
    INK,
    WHITE,
    paste,
    paste_centred,
    text_picture,
)
from live_recog.results import FrameResult
from live_recog.window.controls import KEYS, Controls

_BAR_PX = 30
_MIN_SIZE, _MAX_SIZE = (640, 480), (1280, 800)
_QUESTIONS = {"enrol": "Name to enrol:", "correct": "This is:"}


def draw_window(
    result: FrameResult, controls: Controls, explainer: Explainer, mirrored: bool
) -> Array:
    recogniser = controls.session.refitter.latest()
    if controls.guidance:
        return draw_guidance(result, controls.guidance, mirrored)
    video = _fitted(draw_result(result, mirrored))
    if controls.asking:
        question = f"{_QUESTIONS[controls.asking]} {controls.name[-32:]}_"
        paste_centred(video, text_picture(question, 24, INK, WHITE), video.shape[0] - 70)
    elif controls.message:
        paste_centred(video, text_picture(controls.message, 16), 12)
    elif not recogniser.names:
        paste_centred(video, text_picture("Nobody is enrolled yet. Press E to enrol.", 16), 12)
    if controls.panel:
        face = result.main_face or next(iter(result.faces), None)
        seen = explainer.explain(face.look, recogniser) if face and face.look else None
        side = _padded(panel.draw_panel(seen, recogniser.threshold), panel.WIDTH, video.shape[0])
        video = np.hstack([video, side])
    return _with_bar(video, "Enter confirm    Esc cancel" if controls.asking else KEYS)


def draw_guidance(result: FrameResult, guidance: Guidance, mirrored: bool) -> Array:
    video = draw_result(replace(result, faces=()), mirrored)
    if face := result.main_face:
        x, y, width, height = face.box
        centre = (video.shape[1] - x - width // 2 if mirrored else x + width // 2, y + height // 2)
        radius, line_px = round(0.85 * width), max(width // 16, 4)
        for share, colour in ((1.0, WHITE), (guidance.progress, GREEN)):
            cv2.ellipse(
                video, centre, (radius, radius), -90, 0, 360 * share, colour, line_px, cv2.LINE_AA
            )
    video = _fitted(video)
    paste_centred(video, text_picture(guidance.prompt, 24), video.shape[0] - 92)
    if guidance.advice:
        advice = text_picture(guidance.advice.capitalize(), 18, INK, AMBER)
        paste_centred(video, advice, video.shape[0] - 46)
    return _with_bar(video, "Esc cancel")


def _fitted(video: Array) -> Array:
    """Small enough for a laptop's screen, and large enough for the writing."""
    scale = min(_MAX_SIZE[0] / video.shape[1], _MAX_SIZE[1] / video.shape[0])
    if scale < 1:
        video = cv2.resize(video, None, fx=scale, fy=scale)
    return _padded(video, *_MIN_SIZE)


def _padded(picture: Array, width: int, height: int) -> Array:
    wider, taller = max(width - picture.shape[1], 0), max(height - picture.shape[0], 0)
    sides = (taller // 2, taller - taller // 2, wider // 2, wider - wider // 2)
    return cv2.copyMakeBorder(picture, *sides, cv2.BORDER_CONSTANT, value=INK)


def _with_bar(video: Array, keys: str) -> Array:
    canvas = cv2.copyMakeBorder(video, 0, _BAR_PX, 0, 0, cv2.BORDER_CONSTANT, value=INK)
    paste(canvas, text_picture(keys, 14, GREY), 6, video.shape[0] + 4)
    return canvas
