"""Detections that are not faces. They are shown once seen twice, so that they do not flicker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from cascades.arrays import Array
from cascades.pose import Pose
from live_recog.results import Label, Look, Sighting
from live_recog.tracking.patch import UNCHANGED, patch

_LINGER_S = 0.6


@dataclass
class _Decoy:
    look: Look
    patch: Array
    seen_at_s: float
    number: int | None


class Decoys:
    def __init__(self, numbers: Iterator[int], recheck: Callable[[Pose], None]) -> None:
        self._numbers, self._recheck = numbers, recheck
        self._decoys: list[_Decoy] = []

    def add(self, look: Look, grey: Array, time_s: float) -> None:
        pose = look.face.pose
        earlier = next((d for d in self._decoys if d.look.face.pose.overlaps(pose)), None)
        number = None
        if earlier:
            self._decoys = [decoy for decoy in self._decoys if decoy is not earlier]
            number = earlier.number or next(self._numbers)
        self._decoys.append(_Decoy(look, patch(grey, pose), time_s, number))
        if not earlier:
            self._recheck(pose)

    def sightings(self, grey: Array, time_s: float, faces: Sequence[Pose]) -> list[Sighting]:
        for decoy in self._decoys:
            if decoy.number and time_s - decoy.seen_at_s > _LINGER_S / 2:
                if patch(grey, decoy.look.face.pose) @ decoy.patch > UNCHANGED:
                    decoy.seen_at_s = time_s
                else:
                    self._recheck(decoy.look.face.pose)
        self._decoys = [
            decoy
            for decoy in self._decoys
            if time_s - decoy.seen_at_s < _LINGER_S
            and not any(decoy.look.face.pose.overlaps(face) for face in faces)
        ]
        return [
            Sighting(decoy.look.face.box, Label.NOT_FACE, track=decoy.number, look=decoy.look)
            for decoy in self._decoys
            if decoy.number
        ]
