"""A picture is not a visitor."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascades.pose import Pose
from live_recog import open_gallery, visit_events
from live_recog.liveness.sheet import Sheet
from live_recog.overlay.labels import caption
from tests.support import grey_of, room, standing, turning


@pytest.fixture
def strict(cast):
    return open_gallery()


@pytest.mark.parametrize("who", ["Ben", "stranger"])
@pytest.mark.parametrize("noise", [2, 12])
def test_a_poster_in_a_noisy_room_is_marked_and_never_arrives(strict, who, noise):
    rng, wall = np.random.default_rng(0), room((who, 250, 150))[:, :, 0]
    grain = rng.normal(0, noise, (600, 640))
    frames = ((wall + grain[n % 120 :][:480]).clip(0, 255).astype("u1") for n in range(0, 1400, 7))
    results = list(strict.watch(frames, fps=10))
    assert not any(face.live for result in results for face in result.faces)
    assert results[0].main_face.to_json()["live"] is None
    assert caption(results[-1].main_face) == {"Ben": "picture of Ben"}.get(who, "picture")
    assert list(visit_events(results)) == []


def test_a_photo_that_is_moved_about_arrives_only_where_pictures_are_allowed(strict, cast):
    frames = standing("Ben", 120)
    assert list(visit_events(strict.watch(frames))) == []
    assert [event.name for event in visit_events(cast.watch(frames))] == ["Ben", "Ben"]


def test_a_turn_of_the_head_is_a_sign_of_life_that_lasts_for_the_track(strict):
    still = turning("Ben", 1) * 120
    results = list(strict.watch(still + turning("Ben", 19) + still))
    assert [results[n].main_face.live for n in (0, 119, -1)] == [None, False, True]
    assert [event.kind for event in visit_events(results)] == ["arrival", "departure"]


def test_a_portrait_on_the_wall_does_not_take_its_sitters_name(strict):
    poster = grey_of("Ben", 1)  # an enrolled photo, and so the better match
    frames = [room((poster, 30, 150))] * 120 + turning("Ben", 40)
    for frame in frames[120:]:
        frame[150:, 30:][: len(poster), : poster.shape[1]] = poster[:, :, None]
    assert {(face.live, face.name) for face in list(strict.watch(frames))[-1].faces} == {
        (False, None),
        (True, "Ben"),
    }


@given(st.integers(0, 2**32 - 1))
def test_a_tilt_and_a_change_of_light_leave_far_less_than_closed_eyes(analyser, seed):
    rng, grey = np.random.default_rng(seed), grey_of("Ada", 2, 2.0)
    pose = analyser.finder.find(grey)[0].pose
    matrix = np.eye(2, 3) + rng.normal(0, [0.008, 0.008, 1], (2, 3))
    tilted = cv2.convertScaleAbs(
        cv2.warpAffine(grey, matrix, grey.shape[::-1]), alpha=rng.uniform(0.5, 1)
    )
    blinking = grey.copy()
    for eye in pose.landmarks[:2]:
        cv2.ellipse(blinking, (int(eye.real), int(eye.imag)), (12, 6), 0, 0, 360, 150, -1)
    tilt, blink = (Sheet(grey, pose).add(view, pose) for view in (tilted, blinking))
    assert 10 * tilt.eye_change < blink.eye_change


def test_a_blank_view_is_measured_as_nothing():
    blank, pose = np.zeros((99, 99), np.uint8), Pose(50 + 50j, 60 + 0j)
    assert not any(Sheet(blank, pose).add(blank, pose))


def test_people_pass_and_prints_do_not(data, strict):
    def first_sign_s(path):
        return next(
            (r.frame.time_s for r in strict.watch(path) if any(f.live for f in r.faces)), 99
        )

    live, prints = (
        np.mean([first_sign_s(path) < 99 for path in sorted(data.glob(f"prints/{kind}/*"))[::2]])
        for kind in ("live", "print")
    )
    assert (live >= 0.95, prints <= 0.1) == (True, True)
    assert max(map(first_sign_s, data.glob("clips/?/*"))) <= 1.5
