"""The demo's moving scene: photos on cards, drifting across a wall."""

import math
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from cascades.arrays import Array
from enroll.photos import read_photo
from live_recog.session import Session
from live_recog.video.recorded import Pictures, Recording

FACES = Path(__file__).parent / "faces"
CAST = {"Ada": "s10", "Ben": "s5", "Cleo": "s35", "Dev": "s12"}
STRANGERS = ("s6", "s26")
ENROLLED_PHOTOS = (1, 3, 5, 7, 9)
"""The scene plays the even-numbered ones."""

_WIDTH, _HEIGHT, _FPS = 640, 480, 30.0
_SLIDE_S = 0.9


@dataclass(frozen=True)
class Entrance:
    subject: str | None
    """None is the thing that is not a face."""
    photo: int
    from_s: float
    until_s: float
    place: complex
    scale: float = 1.45


GROUP = (
    Entrance("s10", 2, 0, 7, 120 + 135j),
    Entrance("s5", 4, 0.6, 7.4, 320 + 150j),
    Entrance("s6", 2, 1.6, 7.8, 520 + 135j),
    Entrance("s35", 6, 2.4, 14, 205 + 365j),
    Entrance(None, 0, 3.0, 14, 440 + 365j),
    Entrance("s12", 8, 7.2, 14, 120 + 135j),
    Entrance("s26", 4, 7.7, 14, 320 + 150j),
    Entrance("s10", 6, 8.2, 14, 520 + 135j),
)
QUEUE = (
    Entrance("s10", 2, 2, 9, 320 + 240j, 2.4),
    Entrance("s6", 2, 12, 42, 320 + 240j, 2.4),
    Entrance("s5", 4, 45, 52, 320 + 240j, 2.4),
    Entrance("s35", 6, 55, 62, 320 + 240j, 2.4),
)
"""One at a time, as at a kiosk. The stranger stays long enough to be added."""


def photo(subject: str, number: int) -> Path:
    return FACES / subject / f"{number}.png"


def enroll_cast(session: Session) -> None:
    for name, subject in CAST.items():
        session.enroll(name, [photo(subject, number) for number in ENROLLED_PHOTOS])


def scene(script: tuple[Entrance, ...] = GROUP, paced: bool = False) -> Recording:
    return Recording(partial(_pictures, script), _FPS, paced)


def _pictures(script: tuple[Entrance, ...]) -> Pictures:
    shades = np.linspace((96, 72, 52), (58, 44, 34), _HEIGHT).astype(np.uint8)
    wall = np.repeat(shades[:, None], _WIDTH, axis=1)
    cards = [_card(entrance) for entrance in script]
    for index in range(round(max(entrance.until_s for entrance in script) * _FPS)):
        time_s, picture = index / _FPS, wall.copy()
        for number, (entrance, card) in enumerate(zip(script, cards, strict=True)):
            present_s = min(time_s - entrance.from_s, entrance.until_s - time_s)
            if present_s <= 0:
                continue
            away = max(1 - present_s / _SLIDE_S, 0) ** 2 * (1 if entrance.place.imag > 200 else -1)
            sway = complex(14 * math.sin(time_s + number), 7 * math.sin(1.7 * time_s + 2 * number))
            place = entrance.place + sway + 400j * away
            middle = card.shape[1] / 2, card.shape[0] / 2
            matrix = cv2.getRotationMatrix2D(middle, 5 * math.sin(0.8 * time_s + number), 1)
            matrix[:, 2] += place.real - middle[0], place.imag - middle[1]
            cv2.warpAffine(
                card, matrix, (_WIDTH, _HEIGHT), picture, borderMode=cv2.BORDER_TRANSPARENT
            )
        yield picture


def _card(entrance: Entrance) -> Array:
    grey = read_photo(photo(entrance.subject, entrance.photo)) if entrance.subject else _socket()
    grey = cv2.resize(
        grey, None, fx=entrance.scale, fy=entrance.scale, interpolation=cv2.INTER_CUBIC
    )
    framed = cv2.copyMakeBorder(grey, 5, 5, 5, 5, cv2.BORDER_CONSTANT, value=(235,))
    return cv2.cvtColor(framed, cv2.COLOR_GRAY2BGR)


def _socket() -> Array:
    """A wall socket, which is like enough to a face to fool the detector."""
    plate = np.full((112, 92), 120, np.uint8)
    cv2.circle(plate, (46, 58), 42, (205,), -1, cv2.LINE_AA)
    for x in (23, 55):
        cv2.rectangle(plate, (x, 43), (x + 14, 50), (35,), -1)
    cv2.rectangle(plate, (37, 78), (55, 84), (60,), -1)
    return cv2.GaussianBlur(plate, (0, 0), 1.0)
