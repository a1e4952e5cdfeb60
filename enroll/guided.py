"""Guided capture: prompts, advice and snapshots. It is fed faces and owns no camera."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from cascades.arrays import Array
from cascades.face import Face, Portrait
from cascades.heads import head_moved_to
from cascades.pose import Box, Pose
from enroll.quality import Likeness, assess, pick_varied, several_of_similar_size

DURATION_S = 10.0
MOST_SNAPSHOTS = 12

_WALKED_AWAY_S = 4.0
_MISSED_S = 1.0  # a quick turn hides a face for less, and is not worth a word
_GIVE_UP_S = 45.0
_CANDIDATE_EVERY_S = 0.1
_PROMPTS = (
    "Look at the camera",
    "Turn a little to your left",
    "Turn a little to your right",
    "Lift your chin a little",
    "Look at the camera and smile",
)


@dataclass(frozen=True)
class Guidance:
    state: Literal["capturing", "done", "abandoned"]
    progress: float
    """0 to 1. It moves only while the person is in view."""
    prompt: str
    advice: str | None = None
    box: Box | None = None
    """Of the face that is being taken, while it is in view."""
    track: int | None = None


class Candidate(NamedTuple):
    face: Face
    signature: Array
    track: int | None
    pose: Pose
    """Where it is now. `face` may have been measured a few frames ago."""


class GuidedCapture:
    """Follows one face, the first that it is sure of, and ignores every other.

    Pass `signatures`, and its `track`, to say which face that must be.
    """

    def __init__(
        self,
        likeness: Likeness,
        signatures: Sequence[Array] = (),
        duration_s: float = DURATION_S,
        track: int | None = None,
    ) -> None:
        self._likeness, self._duration_s = likeness, duration_s
        self._given, self._last = signatures, next(iter(signatures), None)
        self._track = track
        self._before: tuple[Array, Pose] | None = None  # the last frame, if they were in it
        self._portraits: list[Portrait] = []
        self._signatures: list[Array] = []
        self._scores: list[float] = []
        self._captured_s, self._kept_at_s = 0.0, -1.0
        self._times: tuple[float, float, float] | None = None  # began, last fed, last seen

    @property
    def started(self) -> bool:
        """Whether it has a face to follow."""
        return self._last is not None

    def feed(self, faces: Sequence[Candidate], grey: Array, time_s: float) -> Guidance:
        """`faces` are the real ones in the `grey` frame, largest first."""
        began, fed, seen = self._times or (time_s, time_s, time_s)
        crowded = self._last is None and several_of_similar_size([each.face for each in faces])
        found, advice = None if crowded else self._find(faces, grey), None
        self._before = (grey, found.pose) if found else None
        if found:
            self._captured_s += min(time_s - fed, 0.5)
            advice = self._keep(found)
        elif crowded:
            advice = "one person at a time, please"
        elif not self.started or time_s - seen > _MISSED_S:
            advice = "look at the camera" if faces else "step into view"
        self._times = began, time_s, time_s if found else seen
        progress = min(self._captured_s / self._duration_s, 1.0)
        prompt = _PROMPTS[min(int(progress * len(_PROMPTS)), len(_PROMPTS) - 1)]
        if progress == 1:
            return Guidance("done", 1.0, "Done")
        waiting = self._last is None  # they may still be walking from the keyboard
        gone = not found and not waiting and time_s - seen > _WALKED_AWAY_S
        if gone or time_s - began > _GIVE_UP_S:
            return Guidance("abandoned", progress, "Cancelled. Nothing was stored.")
        where = (found.pose.box(grey.shape), found.track) if found else (None, None)
        return Guidance("capturing", progress, prompt, advice, *where)

    def snapshots(self) -> list[Portrait]:
        """The sharp, varied ones among those seen so far."""
        if not self._portraits:
            return []
        picked = pick_varied(
            np.array(self._signatures), self._scores, MOST_SNAPSHOTS, self._likeness.same_moment
        )
        return [self._portraits[index] for index in picked]

    def _find(self, faces: Sequence[Candidate], grey: Array) -> Candidate | None:
        """On its own track; or like an earlier view; or, as a quick turn changes a face beyond
        recognition, on the same head as a frame ago.
        """
        if self._last is None:
            return next(iter(faces), None)
        if own := [each for each in faces if each.track == self._track]:
            return own[0]
        known = np.array([self._last, *self._given, *self._signatures])
        head = self._before and head_moved_to(self._before[0], grey, self._before[1])
        for each in faces:
            same_head = head and head.overlaps(each.pose)
            least = self._likeness.other_face if same_head else self._likeness.same_face
            if (known @ each.signature).max() > least:
                return each
        return None

    def _keep(self, found: Candidate) -> str | None:
        face, signature, self._track, _ = found
        self._last, quality = signature, assess(face)
        if self._captured_s - self._kept_at_s >= _CANDIDATE_EVERY_S:
            self._kept_at_s = self._captured_s
            self._portraits.append(face.portrait)
            self._signatures.append(signature)
            self._scores.append(quality.score)
        return quality.advice
