"""The panel's second column: the eigenfaces at work, with the controls that a teacher needs."""

import cv2
import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces.basis import Basis
from live_recog.overlay.board import LEFT, RIGHT, TRACK, Area, Board
from live_recog.overlay.text import BLUE, GREEN, INK, WHITE, paste, text_picture
from live_recog.recognition.model import Features
from live_recog.recognition.reconstruction import RANK, Rebuilt, as_picture

SLIDER: Area = (LEFT - 12, 228, RIGHT + 12, 256)
BUTTONS: dict[str, Area] = {
    "pause": (LEFT, 444, 96, 470),
    "texture": (112, 444, 196, 470),
    "pixels": (198, 444, RIGHT, 470),
}

_SIDE_PX, _SECOND = 120, LEFT + 144
_SHOWN, _BARS = 6, 44
_BAR_MIDDLE, _BAR_REACH, _MOST_SPREADS = 372, 24, 3.0
_ROLES: dict[Features, str] = {
    "texture": "Texture decides: ripples and edges, which light changes little. Try pixels.",
    "pixels": f"Pixels decide: the snapshot nearest on all {RANK} weights. Move a lamp, and watch.",
}


def rank_at(x: float) -> int:
    """The slider gives the first eigenfaces more room, since they change the picture most."""
    return round(RANK * float(np.interp(x, (LEFT, RIGHT), (0, 1))) ** 2)


def draw_eigenfaces(
    basis: Basis, rebuilt: Rebuilt | None, rank: int, features: Features, paused: bool
) -> Array:
    board = Board()
    board.write("Eigenfaces", 8, size_px=16, colour=WHITE)
    board.write(
        "Patterns in which faces differ. The mean face plus some of each makes any face.",
        34,
        lines=2,
    )
    board.write("The mean face", 70)
    board.show(as_picture(basis.mean), LEFT, 90, _SIDE_PX)
    if rebuilt:
        board.write("This face, rebuilt", 70, _SECOND)
        board.show(rebuilt.picture(rank), _SECOND, 90, _SIDE_PX)
        _draw_weights(board, rebuilt.coefficients, rank)
    board.write(f"Drag: rebuild from {rank} of {RANK} eigenfaces", 213, colour=WHITE)
    knob = LEFT + round((RIGHT - LEFT) * (rank / RANK) ** 0.5)
    board.fill((LEFT, 240, RIGHT, 245), TRACK)
    board.fill((LEFT, 240, knob, 245), GREEN)
    cv2.circle(board.picture, (knob, 243), 8, WHITE, -1, cv2.LINE_AA)
    board.write(f"The first {_SHOWN}, from snapshots and other faces", 257)
    for index, component in enumerate(basis.components[:_SHOWN]):
        board.show(as_picture(component), LEFT + 44 * index, 277, 42)
    board.write(_ROLES[features], 402, lines=2)
    for name, (left, top, right, bottom) in BUTTONS.items():
        lit = paused if name == "pause" else name == features
        colours = (INK, GREEN) if lit else (WHITE, TRACK)
        board.fill((left, top, right, bottom), colours[1])
        label = text_picture("Resume" if lit and name == "pause" else name.title(), 14, *colours)
        paste(board.picture, label, (left + right - label.shape[1]) // 2, top + 2)
    return board.picture


def _draw_weights(board: Board, coefficients: Array, rank: int) -> None:
    board.write("Their weights: up adds, down takes away", 325)
    heights = np.interp(coefficients, (-_MOST_SPREADS, _MOST_SPREADS), (-_BAR_REACH, _BAR_REACH))
    for index, height in enumerate(heights[:_BARS].round().astype(int).tolist()):
        colour = TRACK if index >= rank else GREEN if height > 0 else BLUE
        x = LEFT + 6 * index
        board.fill((x, _BAR_MIDDLE, x + 3, _BAR_MIDDLE - height), colour)
