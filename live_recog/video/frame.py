"""What every source gives."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, runtime_checkable

import cv2
import numpy as np

from cascades.arrays import Array
from cascades.errors import LiveRecogError
from enroll.intake import grey_pixels
from enroll.photos import UnreadablePhoto


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    time_s: float
    """Since the source began."""
    picture: Array
    """As the source gave it: BGR, BGRA or grey."""
    grey: Array
    notice: str | None = None
    """Set when there is no true picture, to say why. The frame is then blank."""
    captured_at: float = field(default_factory=time.time)
    """In Unix time. A recording's frames keep their own pace, however fast they are played."""

    @classmethod
    def of(
        cls,
        index: int,
        time_s: float,
        picture: Array,
        notice: str | None = None,
        *,
        captured_at: float | None = None,
    ) -> Frame:
        """From a BGR or grey uint8 picture."""
        try:
            grey = grey_pixels(picture)
        except UnreadablePhoto as error:
            raise LiveRecogError(f"Cannot read frame {index}: {error}") from None
        # A caller may reuse its array, and `grey` is a copy.
        kept = grey if picture.size == grey.size else picture
        return cls(index, time_s, kept, grey, notice, captured_at or time.time())

    @cached_property
    def bgr(self) -> Array:
        if self.picture is self.grey:
            return cv2.cvtColor(self.grey, cv2.COLOR_GRAY2BGR)
        return self.picture[:, :, :3] if self.picture.shape[2] > 3 else self.picture

    @classmethod
    def blank(
        cls, index: int, time_s: float, notice: str, shape: tuple[int, ...] = (480, 640)
    ) -> Frame:
        return cls.of(index, time_s, np.zeros(shape, np.uint8), notice)


@runtime_checkable
class Source(Protocol):
    @property
    def fps(self) -> float: ...

    @property
    def live(self) -> bool:
        """Whether frames that are not taken in time are dropped."""

    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None: ...
