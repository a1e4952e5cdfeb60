"""Why a face has its label, in the terms that the window's panel and the kiosk both show."""

from dataclasses import dataclass

import cv2
import numpy as np

from cascades.arrays import Array
from live_recog.eigenfaces.cover import SPAN
from live_recog.eigenfaces.votes import by_part
from live_recog.recognition.decision import Reason
from live_recog.recognition.recogniser import Recogniser
from live_recog.results import Label, Observation

SCORE_RANGE = (-8.0, 16.0)
"""The ends of a score's bar."""

_WORDS = {
    Reason.MATCH: "Named, because the score is over the line.",
    Reason.LOW_SCORE: "Unknown: not enough like anyone who is enrolled.",
    Reason.TURNED: "Unknown: the head is turned too far.",
    Reason.COVERED: "Unknown: too much of the face is covered.",
    Reason.BLURRED: "Unknown: the picture is too blurred or too small.",
    Reason.TWO_CLOSE: "Unknown: two people are close, and it will not guess.",
    Reason.RULED_OUT: "Unknown: a correction said that it is not this person.",
    Reason.NAME_IN_USE: "Unknown: another face is a better match for this name.",
    Reason.NOBODY_ENROLLED: "Unknown: nobody is enrolled yet.",
    None: "Not a face: eyes, nose and mouth do not fit it, or it is far from face space.",
}
_CHECKING = "Still checking: a new face needs a higher score for a moment."
_FOR_BGR, _AGAINST_BGR = (90, 230, 40), (200, 60, 255)  # green and pink differ in brightness too
_PICTURE_PX, _FACE_GREY = 128, 100  # both tints show well on that grey


def in_words(label: Label, reason: Reason | None) -> str:
    return _CHECKING if label is Label.CHECKING else _WORDS[reason]


@dataclass(frozen=True, eq=False)
class Votes:
    """What the parts of one face said about one name."""

    picture_bgr: Array
    """The face, tinted green where it spoke for the name, and pink where it spoke against."""
    for_name: list[str]
    against: list[str]
    """Both have the strongest part first."""

    @classmethod
    def on(cls, seen: Observation, name: str, recogniser: Recogniser) -> Votes:
        portrait = seen.face.portrait
        votes = recogniser.votes(portrait, name)
        parts = by_part(votes)
        smooth = cv2.GaussianBlur(votes, (0, 0), 0.6)
        smooth = cv2.resize(smooth, (_PICTURE_PX,) * 2, interpolation=cv2.INTER_CUBIC)[..., None]
        opacity = 0.6 * np.abs(smooth) / max(float(np.abs(smooth).max()), 1e-9)
        grey = portrait.crop(_PICTURE_PX, SPAN)[..., None]
        grey = grey * (_FACE_GREY / max(float(grey.mean()), 1))
        tinted = grey + (np.where(smooth > 0, _FOR_BGR, _AGAINST_BGR) - grey) * opacity
        return cls(
            tinted.clip(0, 255).astype(np.uint8),
            [part for part, vote in parts.items() if vote > 0],
            [part for part, vote in reversed(parts.items()) if vote < 0],
        )
