"""The panel's first column: what decided one face's label."""

from collections.abc import Sequence

import cv2
import numpy as np

from cascades.arrays import Array
from live_recog.overlay.board import LEFT, RIGHT, TRACK, Board
from live_recog.overlay.text import AMBER, GREEN, PINK, WHITE
from live_recog.recognition.explainer import SCORE_RANGE, Votes, in_words
from live_recog.recognition.model import Model
from live_recog.results import Sighting

_SIDE_PX, _SECOND = 128, LEFT + 136
_BAR_LEFT, _BAR_RIGHT = 116, 240


def draw_decision(
    face: Sighting | None, votes: Votes | None, rivals: Sequence[tuple[str, float]], model: Model
) -> Array:
    """`rivals` are the next closest people, with their scores."""
    board = Board()
    board.write(f"How it decided, on {model.features}", 8, size_px=16, colour=WHITE)
    if face is None or face.observation is None:
        board.write("Nothing is in view.", 44)
        return board.picture
    covered = model.background.covered_pixels(face.observation.code) & (model.features == "texture")
    board.write("Outlined: left out" if covered.any() else "The face, upright", 38)
    board.show(face.crop, LEFT, 58, _SIDE_PX)
    outlines = cv2.findContours(
        cv2.resize(covered.astype(np.uint8), (_SIDE_PX, _SIDE_PX)),
        cv2.RETR_EXTERNAL,
        cv2.CHAIN_APPROX_SIMPLE,
    )[0]
    cv2.drawContours(board.picture, outlines, -1, AMBER, 1, offset=(LEFT, 58))
    if votes:
        board.write(f"Like {face.closest}?", 38, _SECOND)
        board.show(votes.picture_bgr, _SECOND, 58, _SIDE_PX)
        board.write(f"For: {', '.join(votes.for_name[:4]) or 'nothing'}", 190, colour=GREEN)
        board.write(f"Against: {', '.join(votes.against[:4]) or 'nothing'}", 208, colour=PINK)
    verdict = in_words(face.label, face.reason)
    board.write(verdict, 234, size_px=14, colour=GREEN if face.name else AMBER, lines=3)
    if face.closest and face.score is not None and face.needed is not None:
        board.write(f"Scores. A name needs {face.needed:.1f}, the white line.", 298)
        for row, (name, score) in enumerate([(face.closest, face.score), *rivals]):
            y = 320 + 24 * row
            board.write(name, y, size_px=13, colour=WHITE, right=_BAR_LEFT - 8)
            board.fill((_BAR_LEFT, y + 6, _BAR_RIGHT, y + 14), TRACK)
            board.fill(
                (_BAR_LEFT, y + 6, _along(score), y + 14), GREEN if name == face.name else AMBER
            )
            board.fill((_along(face.needed), y + 1, _along(face.needed) + 1, y + 19), WHITE)
            board.write(f"{score:.1f}", y + 1, _BAR_RIGHT + 8, right=RIGHT + 8)
    distance = float(model.distance(face.observation.code))
    board.write(f"Distance from face space: {distance:.2f}", 400, colour=WHITE)
    board.write(
        "Face space is all that eigenfaces can build. A typical face lies at 1, and most other "
        "things further out.",
        419,
        lines=3,
    )
    return board.picture


def _along(score: float) -> int:
    return round(float(np.interp(score, SCORE_RANGE, (_BAR_LEFT, _BAR_RIGHT))))
