"""One `update` a frame: follow the faces, find newcomers, and keep each name with its own face.

The aligner follows a face. Whenever its patch jumps, or has drifted since the last look, it is
measured again, and the track goes on only if the new look is like the old. So neither a cut nor a
crossing can hand a name to someone else.
"""

from concurrent.futures import Executor
from itertools import count

from cascades.arrays import Array
from cascades.face import Face
from cascades.finder import SURE_FIT
from cascades.pose import Pose
from live_recog.looking import Looker
from live_recog.recognition.recogniser import Recogniser
from live_recog.results import FrameResult, Label, Look
from live_recog.sources.frame import Frame
from live_recog.tracking.decoys import Decoys
from live_recog.tracking.names import Names
from live_recog.tracking.patch import UNCHANGED, patch
from live_recog.tracking.search import Search
from live_recog.tracking.track import Track

_STILL = 0.94  # a patch this like the last one has not moved by a visible amount
_NEAR = 0.8  # it has moved so little that the aligner's last stage is enough
_DRIFTED = 0.7  # a patch that has slowly become this unlike the last look's needs a new one
_HIDDEN_S = 0.5  # how long a track survives looks that are not a face
_REMEMBERED_S = 2.0  # how long a lost track can be taken up again


class Tracker:
    def __init__(self, looker: Looker, searcher: Executor) -> None:
        """`searcher` runs the detector beside the rest."""
        self._looker, self._searcher = looker, searcher
        self._numbers = count(1)
        self._names = Names()
        self._reset(())

    def _reset(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._tracks: list[Track] = []
        self._lost: list[Track] = []
        self._search = Search(self._looker.finder.detector, shape or (1, 1), self._searcher)
        self._decoys = Decoys(self._numbers, self._search.recheck)

    def update(self, frame: Frame, recogniser: Recogniser) -> FrameResult:
        grey, now = frame.grey, frame.time_s
        if frame.notice:
            self._reset(())
            return FrameResult(frame, ())
        if grey.shape != self._shape:
            self._reset(grey.shape)
        self._lost = [track for track in self._lost if now - track.looked_at_s < _REMEMBERED_S]

        due = self._follow(grey, now)
        followed = [track.pose for track in self._tracks]
        newcomers = [
            face
            for face in self._looker.finder.settle(
                grey, self._search.candidates(grey, now, followed)
            )
            if not any(face.pose.overlaps(pose) for pose in followed)
        ]
        if due or newcomers:
            looks = self._looker.measure([*due.values(), *newcomers])
            unclaimed = looks[len(due) :]
            for track, look in zip(due, looks, strict=False):
                hidden_too_long = not look.is_face and now - track.face_at_s > _HIDDEN_S
                if track.continues_with(look, recogniser) and not hidden_too_long:
                    track.add(look, track.patch, now)
                else:
                    self._lose(track)
                    unclaimed.append(look)
            for look in unclaimed:
                self._place(look, grey, now)

        self._names.update(self._tracks, recogniser, now)
        faces = [track.sighting(grey.shape) for track in self._tracks]
        faces += self._decoys.sightings(grey, now, [track.pose for track in self._tracks])
        faces.sort(key=lambda face: -face.box[2] * face.box[3])
        return FrameResult(frame, tuple(faces), self._names.withdrawn)

    def _follow(self, grey: Array, now: float) -> dict[Track, Face]:
        """Move each track to its face. Returns the faces that need a new look."""
        due, steadiness = {}, {}
        aligner = self._looker.finder.aligner
        for track in list(self._tracks):
            here = patch(grey, track.pose)
            steadiness[track] = float(here @ track.patch)
            if steadiness[track] > _STILL and not track.look_is_due(now, here):
                continue
            first_stage = 3 if steadiness[track] > _NEAR else 1
            landmarks, fit = aligner.align(grey, track.pose, first_stage)
            if fit < SURE_FIT:
                wide = aligner.align(
                    grey, Pose.of(aligner.align(grey, track.pose)[0]), first_stage=2
                )
                landmarks, fit = max((landmarks, fit), wide, key=lambda result: result[1])
            pose = Pose.of(landmarks)
            if fit < 0 or min(pose.box(grey.shape)[2:]) < pose.width / 2:
                self._lose(track)
                continue
            here = patch(grey, pose)
            steadiness[track] = float(here @ track.patch)
            track.move(pose, here)
            changed = steadiness[track] < UNCHANGED or here @ track.looked_patch < _DRIFTED
            if changed or track.look_is_due(now, here):
                due[track] = Face.at(grey, landmarks, fit)
        # Where two tracks have met on one face, it belongs to the one that has changed less.
        kept: list[Track] = []
        for track in sorted(self._tracks, key=lambda track: -steadiness[track]):
            if any(track.pose.overlaps(other.pose) for other in kept):
                self._lose(track)
                due.pop(track, None)
            else:
                kept.append(track)
        return due

    def _lose(self, track: Track) -> None:
        self._tracks.remove(track)
        self._lost.append(track)
        self._search.recheck(track.pose, at_once=True)

    def _place(self, look: Look, grey: Array, now: float) -> None:
        """Give a look that no track followed to a lost track, a new track or the decoys."""
        if not look.is_face:
            self._decoys.add(look, grey, now)
            return
        signature, here = self._looker.background.signature(look.code), patch(grey, look.face.pose)
        track = max(self._lost, key=lambda track: track.likeness(signature), default=None)
        if track and track.likeness(signature) > self._looker.likeness.same_face:
            self._lost.remove(track)
            track.add(look, here, now)
        else:
            doubted = any(
                lost.label is Label.UNKNOWN and lost.pose.overlaps(look.face.pose)
                for lost in self._lost
            )
            track = Track(next(self._numbers), self._looker.model, look, here, now, doubted)
        self._tracks.append(track)
