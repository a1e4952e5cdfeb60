"""Association and evidence, from scripted coordinates. No picture is involved."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascades.pose import Pose
from live_recog.recognition.model import shipped_model
from live_recog.recognition.recogniser import Recogniser
from live_recog.tracking.association import Association
from live_recog.tracking.track import Motion


@dataclass(frozen=True, eq=False)
class Seen:
    pose: Pose
    code: np.ndarray
    is_face: bool = True
    quality: float = 1.0


def at(x):
    return Pose(complex(x, 100), 80 + 0j)


def seen(person, x, is_face=True):
    """Each person's code lies along an axis of its own, so no two are alike."""
    return Seen(at(x), np.eye(1, shipped_model().background.code_size, person)[0], is_face)


@pytest.fixture(scope="module")
def nobody():
    return Recogniser.fit(shipped_model(), [], [], seen(0, 0).code[None][:0])


def started(*faces):
    association = Association(shipped_model(), count(1))
    return association, [association.place(face, 0.0) for face in faces]


def test_a_face_that_glides_keeps_its_track_and_is_observed_only_now_and_then(nobody):
    association, (track,) = started(seen(0, 0))
    observed = 0
    for frame in range(1, 91):
        for due in association.move({track: Motion(at(3 * frame))}, frame / 30):
            assert association.confirm(due, seen(0, 3 * frame), nobody, frame / 30)
            due.evidence.decide(nobody)
            observed += 1
    assert (association.tracks, track.pose) == ([track], at(270))
    assert 5 <= observed <= 15


def test_another_face_in_the_same_place_is_observed_at_once_and_gets_a_new_track(nobody):
    association, (track,) = started(seen(0, 0))
    assert association.move({track: Motion(at(0), like_last_frame=0.5)}, 0.01) == [track]
    assert not association.confirm(track, seen(1, 0), nobody, 0.01)
    assert association.place(seen(1, 0), 0.01).number == 2


@pytest.mark.parametrize(("away_s", "number"), [(1.0, 1), (5.0, 2)])
def test_a_lost_face_gets_its_track_back_if_it_returns_soon(away_s, number):
    association, (track,) = started(seen(0, 0))
    association.move({track: None}, 0.1)
    assert (association.tracks, association.take_vacated()) == ([], [at(0)])
    association.move({}, away_s)
    assert association.place(seen(0, 400), away_s).number == number


def test_where_two_tracks_meet_the_one_that_changed_less_stays():
    association, (back, front) = started(seen(0, 0), seen(1, 200))
    association.move({back: Motion(at(100), 0.4), front: Motion(at(105), 0.95)}, 0.1)
    assert association.tracks == [front]


def test_a_track_outlives_a_passing_hand_but_not_a_lasting_one(nobody):
    association, (track,) = started(seen(0, 0))
    assert association.confirm(track, seen(0, 0, is_face=False), nobody, 0.3)
    assert not association.confirm(track, seen(0, 0, is_face=False), nobody, 3.0)


@given(st.lists(st.permutations(range(4)), min_size=2, max_size=20))
def test_however_people_swap_places_each_keeps_their_own_track(nobody, orders):
    association, numbers = started()[0], {}
    for frame, order in enumerate(orders):
        faces = {at(200 * place): (who, seen(who, 200 * place)) for place, who in enumerate(order)}
        jumps = {track: Motion(track.pose, 0.5) for track in association.tracks}
        for track in association.move(jumps, frame / 30):
            association.confirm(track, faces[track.pose][1], nobody, frame / 30)
        for pose, (who, face) in faces.items():
            kept = [track for track in association.tracks if track.pose == pose]
            track = kept[0] if kept else association.place(face, frame / 30)
            assert numbers.setdefault(who, track.number) == track.number
    assert len(set(numbers.values())) == 4
