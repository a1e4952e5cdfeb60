"""Turning a portrait back towards the camera, on a rough head's shape.

A turn shifts each point by its height above the eyes' plane. The nose tip shows how far.
"""

from functools import cache

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.face import PORTRAIT_PX, PORTRAIT_SPAN, Portrait
from cascades.pose import MEAN_LANDMARKS

# Of the nose tip's shift, across and down. The rest is more likely the nose's own shape, or error.
_SHARES = (0.6, 0.5)
_MOST_SHIFTS = (0.2, 0.1)  # in face widths
_MARGIN_PX = 15  # of a portrait, which no view of its texture reaches


def head_depth(x: Array, y: Array) -> Array:
    """A rough head, in face widths: a dome with a nose, eye sockets and lips."""

    def bump(at_x: float, at_y: float, wide: float, tall: float) -> Array:
        return np.asarray(np.exp(-(((np.abs(x) - at_x) / wide) ** 2) - ((y - at_y) / tall) ** 2))

    depth = 0.55 * np.exp(-((x / 0.5) ** 4) / 2 - (x / 0.6) ** 2 - ((y - 0.05) / 0.85) ** 4)
    depth += 0.10 * bump(0, 0.07, 0.08, 0.09) + 0.05 * bump(0, -0.06, 0.05, 0.13)
    depth += 0.025 * bump(0, 0.3, 0.16, 0.07) - 0.05 * bump(0.19, -0.14, 0.13, 0.08)
    return np.asarray(depth)


def towards_ears(x: Array) -> Array:
    """0 over the front of the face, and 1 at the ears, which lie further back than the dome."""
    return np.asarray(((np.abs(x) - 0.3) / 0.3).clip(0, 1))


def facing_front(portrait: Portrait) -> Portrait:
    turn = portrait.turn
    across, down = (
        cv2.scaleAdd(relief, share * min(max(shift, -most), most), pixels)
        for pixels, relief, shift, share, most in zip(
            *_maps(), (turn.real, turn.imag), _SHARES, _MOST_SHIFTS, strict=True
        )
    )
    grey = cv2.remap(portrait.grey, across, down, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return Portrait(grey, portrait.landmarks - _MARGIN_PX * (1 + 1j))


@cache
def _maps() -> tuple[Array, Array]:
    """Each pixel's x and y, and how many pixels it moves when the nose tip moves a face width."""
    pixels = np.indices((PORTRAIT_PX - 2 * _MARGIN_PX,) * 2, np.float32)[::-1] + _MARGIN_PX
    width_px = PORTRAIT_PX / PORTRAIT_SPAN
    x, y = (pixels - (PORTRAIT_PX - 1) / 2) / width_px
    eye, _, nose = head_depth(MEAN_LANDMARKS.real, MEAN_LANDMARKS.imag)[:3]
    height = head_depth(x, y) - eye
    reliefs = np.array([height - 0.3 * towards_ears(x), height]) / (nose - eye) * width_px
    return pixels, reliefs.astype(np.float32)
