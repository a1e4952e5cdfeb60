"""One `update` a frame: follow the faces, search for newcomers, observe, associate and name."""

import math
from itertools import count
from weakref import WeakKeyDictionary

from cascades.arrays import Array
from cascades.detection import Detection
from cascades.face import Face
from cascades.finder import FACE_FIT, TRACK_FIT, is_part_of
from cascades.pose import Pose
from live_recog.liveness.signs import LifeWatch
from live_recog.recognition.analyser import FaceAnalyser
from live_recog.recognition.recogniser import Recogniser
from live_recog.results import FrameResult, Observation, Sighting
from live_recog.tracking.album import Album
from live_recog.tracking.association import Association
from live_recog.tracking.following import Follower
from live_recog.tracking.names import Names
from live_recog.tracking.non_faces import NonFaces
from live_recog.tracking.search import Search
from live_recog.tracking.track import Track
from live_recog.video.frame import Frame
from live_recog.video.settings import Scene


class Tracker:
    def __init__(
        self, analyser: FaceAnalyser, camera: str, allow_pictures: bool, scene: Scene
    ) -> None:
        self._analyser, self._finder, self._camera = analyser, analyser.finder, camera
        self._numbers, self._names = count(1), Names()
        self._followers: WeakKeyDictionary[Track, Follower] = WeakKeyDictionary()
        self._albums: WeakKeyDictionary[Track, Album] = WeakKeyDictionary()
        self._watches: WeakKeyDictionary[Track, LifeWatch] = WeakKeyDictionary()
        self._allow_pictures, self._scene = allow_pictures, scene
        self._shape: tuple[int, ...] = ()
        self._time_s = -math.inf

    def update(self, frame: Frame, recogniser: Recogniser) -> FrameResult:
        grey, now = frame.grey, frame.time_s
        if frame.notice:
            self._shape = ()
            return FrameResult(frame, (), camera=self._camera)
        if grey.shape != self._shape or now < self._time_s:
            self._start_again(grey.shape)
        self._time_s, association = now, self._association

        motions = {track: self._followers[track].follow(grey) for track in association.tracks}
        due = association.move(motions, now)
        faces = [self._followers[track].face(grey) for track in due] + self._newcomers(grey, now)
        observations = self._analyser.measure(faces, model=recogniser.model)
        unclaimed = observations[len(due) :]
        for track, seen in zip(due, observations, strict=False):
            if association.confirm(track, seen, recogniser, now):
                self._albums[track].add(seen, now, keep=track.clear_at_s == now)
            else:
                unclaimed.append(seen)
        for seen in unclaimed:
            self._place(seen, grey, now)

        for track in filter(self._awaits_life, association.tracks):
            self._watch_for_life(track, grey, now)
        self._names.update(association.tracks, recogniser, now)
        found = [self._sighting(track, grey.shape) for track in association.tracks]
        found += self._non_faces.sightings(grey, now, [track.pose for track in association.tracks])
        found.sort(key=lambda face: -face.box[2] * face.box[3])
        return FrameResult(
            frame, tuple(found), self._names.withdrawn, self._camera, recogniser.people
        )

    def _start_again(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._association = Association(self._analyser.model, self._numbers)
        self._search = Search(self._finder.detector, self._analyser.searchers, shape, self._scene)
        self._near_misses: list[Detection] = []
        self._non_faces = NonFaces(self._numbers, self._search.recheck)

    def _newcomers(self, grey: Array, now: float) -> list[Face]:
        for pose in self._association.take_vacated():
            self._search.recheck(pose, at_once=True)
        followed = [track.pose for track in self._association.tracks]
        hits = self._search.candidates(grey, now, followed)
        faces = self._finder.settle(grey, hits + self._near_misses)
        faces = [
            face
            for face in faces
            if self._is_wanted(face.pose) and not is_part_of(face, followed, followed)
        ]
        doubtful = [face for face in faces if FACE_FIT < face.fit < TRACK_FIT]
        # They get one more try, on the next frame.
        self._near_misses = [Detection(face.pose, faint=True) for face in doubtful if hits]
        return [face for face in faces if face not in doubtful]

    def _is_wanted(self, pose: Pose) -> bool:
        """A face that is followed into an ignored area keeps its track."""
        too_small = pose.width < (self._scene.smallest_face or 0)
        return not (too_small or self._scene.ignores(pose.centre))

    def _place(self, seen: Observation, grey: Array, now: float) -> None:
        if not seen.is_face:
            self._non_faces.add(seen, grey, now)
            return
        track = self._association.place(seen, now)
        self._followers[track] = Follower(self._finder.aligner, grey, seen.face)
        self._albums.setdefault(track, Album()).add(seen, now)

    def _awaits_life(self, track: Track) -> bool:
        return not (track.live or self._allow_pictures)

    def _watch_for_life(self, track: Track, grey: Array, now: float) -> None:
        if track in self._watches:
            track.live = self._watches[track].see(grey, track.pose, now)
        else:
            weights = self._analyser.model.signs_of_life
            self._watches[track] = LifeWatch(weights, self._finder.aligner, grey, track.pose, now)

    def _sighting(self, track: Track, shape: tuple[int, ...]) -> Sighting:
        album, decision = self._albums[track], track.decision
        return Sighting.of(
            album.latest,
            decision,
            track.evidence.checking,
            box=track.pose.box(shape),
            pose=track.pose,
            track=track.number,
            snapshots=album.snapshots,
            live=track.live,
            lineage=track.lineage,
            awaits_life=self._awaits_life(track),
        )
