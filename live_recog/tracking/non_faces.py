"""Detections that are not faces. They are shown once seen twice, so that they do not flicker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cascades.arrays import Array
from cascades.pose import Pose
from live_recog.results import Observation, Sighting
from live_recog.tracking.following import patch
from live_recog.tracking.track import UNCHANGED

_LINGER_S = 0.6


@dataclass
class _NonFace:
    observation: Observation
    patch: Array
    seen_at_s: float
    number: int | None


class NonFaces:
    def __init__(self, numbers: Iterator[int], recheck: Callable[[Pose], None]) -> None:
        self._numbers, self._recheck = numbers, recheck
        self._things: list[_NonFace] = []

    def add(self, observation: Observation, grey: Array, time_s: float) -> None:
        pose = observation.pose
        earlier = next((old for old in self._things if old.observation.pose.overlaps(pose)), None)
        number = None
        if earlier:
            self._things = [thing for thing in self._things if thing is not earlier]
            number = earlier.number or next(self._numbers)
        self._things.append(_NonFace(observation, patch(grey, pose), time_s, number))
        if not earlier:
            self._recheck(pose)

    def sightings(self, grey: Array, time_s: float, faces: Sequence[Pose]) -> list[Sighting]:
        for thing in self._things:
            if thing.number and time_s - thing.seen_at_s > _LINGER_S / 2:
                if patch(grey, thing.observation.pose) @ thing.patch > UNCHANGED:
                    thing.seen_at_s = time_s
                else:
                    self._recheck(thing.observation.pose)
        self._things = [
            thing
            for thing in self._things
            if time_s - thing.seen_at_s < _LINGER_S
            and not any(thing.observation.pose.overlaps(face) for face in faces)
        ]
        return [
            Sighting.of(thing.observation, track=thing.number)
            for thing in self._things
            if thing.number
        ]
