"""The side panel: the crop, its reconstruction, the eigenfaces and the closest people."""

import cv2
import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces.calibration import confidence
from live_recog.overlay.text import AMBER, GREEN, GREY, INK, WHITE, paste, text_picture
from live_recog.recognition.explainer import RANKS, Explanation
from live_recog.recognition.reconstruction import as_picture

WIDTH, HEIGHT = 296, 480
_LEFT = 16
_TRACK = (70, 60, 54)


def draw_panel(seen: Explanation | None) -> Array:
    panel = np.full((HEIGHT, WIDTH, 3), INK, np.uint8)

    def write(
        text: str, x: int, y: int, size_px: int = 12, colour: tuple[int, int, int] = GREY
    ) -> None:
        picture = text_picture(text, size_px, colour)
        paste(panel, picture[:, : WIDTH - x], x - round(size_px * 0.4), y)

    def show(grey: Array, x: int, y: int, side: int) -> None:
        paste(panel, cv2.cvtColor(cv2.resize(grey, (side, side)), cv2.COLOR_GRAY2BGR), x, y)

    write("How it decided", _LEFT, 8, 16, WHITE)
    if seen is None:
        write("Nothing is in view.", _LEFT, 44)
        return panel
    covered = cv2.resize(seen.covered.astype(np.uint8), (128, 128))
    write("Outlined: left out" if covered.any() else "Normalised crop", _LEFT, 38)
    show(seen.crop, _LEFT, 58, 128)
    outlines = cv2.findContours(covered, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    cv2.drawContours(panel, outlines, -1, AMBER, 1, offset=(_LEFT, 58))
    write("Filled in" if covered.any() else f"From {RANKS[-1]} eigenfaces", _LEFT + 136, 38)
    show(seen.rebuilt.pictures[RANKS[-1]], _LEFT + 136, 58, 128)
    write(f"Distance from face space: {seen.distance:.2f} (typical 1)", _LEFT, 190)

    write("Leading eigenfaces", _LEFT, 216)
    for index, component in enumerate(seen.eigenfaces.components[:8]):
        show(as_picture(component), _LEFT + index % 4 * 67, 236 + index // 4 * 67, 63)

    write("Closest people" if seen.closest else "Nobody to compare with", _LEFT, 374)
    for row, match in enumerate(seen.closest):
        y, chance = 394 + row * 27, confidence(match.score)
        write((match.closest or "")[:13], _LEFT, y, 14, WHITE)
        colour = GREEN if match.name else AMBER
        for share, fill in ((1.0, _TRACK), (chance, colour)):
            cv2.rectangle(panel, (140, y + 7), (140 + round(96 * share), y + 15), fill, -1)
        write(f"{min(chance, 0.99):.0%}", 248, y + 2)
    return panel
