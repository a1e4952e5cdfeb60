"""What the window shows: the labelled video, the panel, prompts and the list of keys."""

import textwrap
from dataclasses import replace

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.pose import Box
from enroll.guided import Guidance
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
from live_recog.window import panel
from live_recog.window.controls import KEYS, Controls

_BAR_PX = 30
_MIN_SIZE, _MAX_SIZE = (640, 480), (1280, 800)  # the panel takes its width from the largest
_QUESTIONS = {"enrol": "Name to enrol:", "correct": "This is:"}


def draw_window(result: FrameResult, controls: Controls, mirrored: bool) -> Array:
    recogniser = controls.session.refitter.latest()
    if controls.guidance:
        return draw_guidance(result, controls.guidance, mirrored)
    video, keys = draw_result(result, mirrored), KEYS
    if controls.face and controls.face in result.faces:
        _mark(video, controls.face.box, mirrored)
    video = _fitted(video, controls.panel.shown)
    notes = ["Paused: press Space"] * controls.panel.paused
    notes += ["Classic method: pixels"] * (recogniser.model.features == "pixels")
    if notes:
        paste(video, text_picture("    ".join(notes), 14, INK, AMBER), 0, video.shape[0])
    if controls.asking:
        question = f"{_QUESTIONS[controls.asking]} {controls.name[-32:]}_"
        paste_centred(video, text_picture(question, 24, INK, WHITE), video.shape[0] - 70)
        if controls.face and controls.face.observation:
            # It may have left the picture, and the name is still for it.
            crop = cv2.cvtColor(
                controls.face.observation.face.portrait.crop(72, 1.4), cv2.COLOR_GRAY2BGR
            )
            paste(video, _padded(crop, 78, 78), 8, video.shape[0] - 92)
        keys = "Enter confirm    Esc cancel    Click another face"
    elif controls.questions:
        _write(video, controls.questions[0].text, video.shape[0] - 76, 18, INK, AMBER)
        keys = "Y yes    N no"
    elif controls.message:
        _write(video, controls.message, 12, 16)
    elif not recogniser.names:
        _write(video, "Nobody is enrolled yet. Press E to enrol.", 12, 16)
    if controls.panel.shown:
        columns = controls.panel.draw()
        below = video.shape[0] - columns.shape[0]
        columns = cv2.copyMakeBorder(columns, 0, below, 0, 0, cv2.BORDER_CONSTANT, value=INK)
        video, keys = np.hstack([video, columns]), keys + f"    {panel.KEYS}" * (keys == KEYS)
    return _with_bar(video, keys)


def point_at(
    point: complex, is_click: bool, result: FrameResult, controls: Controls, mirrored: bool
) -> None:
    """Passes on a click or a drag at a point of the window, to the panel and to the video."""
    height, width = result.frame.grey.shape
    scale = _scale(result.frame.grey, controls.panel.shown)
    margin = complex(max(_MIN_SIZE[0] - width * scale, 0), max(_MIN_SIZE[1] - height * scale, 0))
    if controls.panel.shown and not controls.guidance:
        controls.panel.point(point - width * scale - margin.real, is_click)
    if is_click:
        point = (point - margin / 2) / scale
        controls.click(complex(width - point.real, point.imag) if mirrored else point, result)


def _mark(video: Array, box: Box, mirrored: bool) -> None:
    """White brackets beside the face that the keys act on."""
    x, y, width, height = box
    x = video.shape[1] - x - width if mirrored else x
    line_px = max(max(video.shape[:2]) // 240, 3)
    for edge, outward in ((x, -1), (x + width, 1)):
        near, far = edge + outward * 2 * line_px, edge + outward * 5 * line_px
        top, bottom = y + height // 6, y + height - height // 6
        bracket = np.array([(near, top), (far, top), (far, bottom), (near, bottom)])
        for colour, thickness in ((INK, line_px + 3), (WHITE, line_px)):
            cv2.polylines(video, [bracket], False, colour, thickness, cv2.LINE_AA)


def _write(video: Array, text: str, y: int, size_px: int, *colours: tuple[int, int, int]) -> None:
    for line in textwrap.wrap(text, round(1.8 * video.shape[1] / size_px)):
        picture = text_picture(line, size_px, *colours)
        paste_centred(video, picture, y)
        y += picture.shape[0]


def draw_guidance(result: FrameResult, guidance: Guidance, mirrored: bool) -> Array:
    video = draw_result(replace(result, faces=()), mirrored)
    if guidance.box:
        x, y, width, height = guidance.box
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


def _scale(video: Array, with_panel: bool) -> float:
    widest = _MAX_SIZE[0] - panel.WIDTH * with_panel
    return float(min(widest / video.shape[1], _MAX_SIZE[1] / video.shape[0], 1))


def _fitted(video: Array, with_panel: bool = False) -> Array:
    """Small enough for a laptop's screen, and large enough for the writing."""
    scale = _scale(video, with_panel)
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
