"""What every source gives."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import cv2

from cascades.arrays import Array


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    time_s: float
    """Since the source began."""
    bgr: Array
    grey: Array
    notice: str | None = None
    """Set when there is no true picture, to say why. The frame is then blank."""
    captured_at: float = field(default_factory=time.time)

    @classmethod
    def of(cls, index: int, time_s: float, picture: Array, notice: str | None = None) -> "Frame":
        """From a BGR or grey uint8 picture."""
        if picture.ndim == 2 or picture.shape[2] == 1:
            grey = picture.reshape(picture.shape[:2])
            return cls(index, time_s, cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), grey, notice)
        return cls(index, time_s, picture, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), notice)


class Source(Protocol):
    @property
    def fps(self) -> float: ...

    @property
    def live(self) -> bool:
        """Whether frames that are not taken in time are dropped."""

    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None: ...
