"""One column of the window's panel, with the few things that are drawn on it."""

import cv2
import numpy as np

from cascades.arrays import Array
from live_recog.overlay.text import GREY, INK, Colour, lines_within, paste, text_picture

WIDTH, HEIGHT = 296, 480
LEFT, RIGHT = 16, WIDTH - 16
TRACK = (70, 60, 54)
"""The colour of an empty bar."""

Area = tuple[int, int, int, int]
"""Left, top, right and bottom."""


class Board:
    def __init__(self) -> None:
        self.picture = np.full((HEIGHT, WIDTH, 3), INK, np.uint8)

    def write(
        self,
        text: str,
        y: int,
        x: int = LEFT,
        size_px: int = 12,
        colour: Colour = GREY,
        right: int = RIGHT,
        lines: int = 1,
    ) -> None:
        """Text that does not fit in that many lines ends in an ellipsis."""
        for line in lines_within(text, size_px, right - x, lines):
            picture = text_picture(line, size_px, colour)
            paste(self.picture, picture, x - round(size_px * 0.4), y)
            y += round(1.4 * size_px)

    def show(self, picture: Array, x: int, y: int, side_px: int) -> None:
        """A grey or a BGR one."""
        self.picture[y : y + side_px, x : x + side_px] = np.atleast_3d(
            cv2.resize(picture, (side_px, side_px))
        )

    def fill(self, area: Area, colour: Colour) -> None:
        cv2.rectangle(self.picture, area[:2], area[2:], colour, -1)
