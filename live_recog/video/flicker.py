"""Infrared cameras that light only every second frame."""

import cv2

from cascades.arrays import Array


class Flicker:
    def __init__(self) -> None:
        self._brightness = 0.0, 0.0  # of the last two frames

    def is_unlit(self, picture: Array) -> bool:
        """Whether the last frame was far brighter than both this one and the one before it."""
        (earlier, last), now = self._brightness, cv2.mean(picture[::16])[0]
        self._brightness = last, now
        return max(earlier, now) < 0.5 * last
