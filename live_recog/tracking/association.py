"""Which track each face belongs to. No pixels are seen here.

A track goes on only while each observation is like its earlier ones, wherever the pixels have led
it. So neither a cut nor a crossing can hand a name to someone else. A head that turns away keeps
its name for a while, if it is followed with no jump and no other head is beside it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from cascades.pose import Pose
from live_recog.recognition.model import Model
from live_recog.recognition.recogniser import Recogniser
from live_recog.tracking.evidence import Evidence
from live_recog.tracking.track import Measurement, Motion, Track

_HIDDEN_S = 1.0  # how long a head is followed with no face showing
_TURNED_AWAY_S = 5.0  # how long a name outlasts the last good view of its face
_REMEMBERED_S = 2.0  # how long a lost track can be taken up again


class Association:
    """For each frame, call `move`, then `confirm` and `place` with what was observed."""

    def __init__(self, model: Model, numbers: Iterator[int]) -> None:
        self._model, self._numbers = model, numbers
        self.tracks: list[Track] = []
        self._lost: list[Track] = []
        self._vacated: list[Pose] = []

    def move(self, motions: Mapping[Track, Motion | None], time_s: float) -> list[Track]:
        """Takes where each track's face went, if anywhere. Returns those to observe now."""
        self._lost = [each for each in self._lost if time_s - each.observed_at_s < _REMEMBERED_S]
        for track, motion in motions.items():
            if motion:
                track.motion = motion
            else:
                track.motion = replace(track.motion, same_head=False)
                self._lose(track)
        # Where two tracks have met on one face, it belongs to the one that has changed less.
        kept: list[Track] = []
        for track in sorted(self.tracks, key=lambda track: -track.motion.like_last_frame):
            if any(track.pose.overlaps(other.pose) for other in kept):
                self._lose(track)
            else:
                kept.append(track)
        return [track for track in self.tracks if track.observation_is_due(time_s)]

    def confirm(
        self, track: Track, seen: Measurement, recogniser: Recogniser, time_s: float
    ) -> bool:
        """Whether what was seen at a track's place is still its face. If not, the track is lost.

        A poor view of a named face that has turned away is excused: it is no evidence either way.
        """
        likeness, name, counts = self._model.likeness, track.evidence.decision.name, False
        # Where heads touch, a face that cannot be checked may be the other one's.
        others = [each.pose for each in (*self.tracks, *self._lost) if each is not track]
        alone = not any(map(track.pose.touches, others))
        if seen.is_face:
            least = likeness.turning_face if track.motion.same_head else likeness.same_face
            alike, away = track.likeness(seen) > least, track.is_turned_away(seen)
            in_doubt = name and (away or not alike)
            found = recogniser.decide(seen.code[None])[0].name if in_doubt else None
            same = found == name if found else alike
            if same and (found or not away):
                track.clear_at_s = time_s
            excused = name and alone and 0 < time_s - track.clear_at_s <= _TURNED_AWAY_S
            counts = not excused
        else:
            same = alone and track.motion.same_head and time_s - track.face_at_s <= _HIDDEN_S
        if same:
            track.add(seen, time_s, counts)
        else:
            self._lose(track)
        return same

    def place(self, seen: Measurement, time_s: float) -> Track:
        """Give a face that no track followed to the lost track that it is like, or to a new one."""
        track = max(self._lost, key=lambda lost: lost.likeness(seen), default=None)
        if track and track.likeness(seen) > self._model.likeness.same_face:
            self._lost.remove(track)
            track.add(seen, time_s)
        else:
            follows_stranger = any(
                lost.is_strangers and lost.pose.overlaps(seen.pose) for lost in self._lost
            )
            track = Track(
                next(self._numbers), self._model, seen, time_s, Evidence(follows_stranger)
            )
            track.lineage = self._lineage(seen) or track.lineage
        self.tracks.append(track)
        return track

    def _lineage(self, seen: Measurement) -> int | None:
        """That of a track lost here, if its head went on or this face is rather like it."""
        in_use, least = {track.lineage for track in self.tracks}, self._model.likeness.turning_face
        for lost in reversed(self._lost):
            is_here = lost.pose.overlaps(seen.pose) and lost.lineage not in in_use
            if is_here and (lost.motion.same_head or lost.likeness(seen) > least):
                return lost.lineage
        return None

    def take_vacated(self) -> list[Pose]:
        """Where tracks have been lost since the last call, unless another is there now."""
        vacated, self._vacated = self._vacated, []
        return [old for old in vacated if not any(old.overlaps(now.pose) for now in self.tracks)]

    def _lose(self, track: Track) -> None:
        self.tracks.remove(track)
        self._lost.append(track)
        self._vacated.append(track.pose)
