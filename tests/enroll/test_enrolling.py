import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cascades.errors import LiveRecogError
from enroll.guided import MOST_SNAPSHOTS
from enroll.quality import assess, pick_varied
from live_recog.eigenfaces.basis import unit
from live_recog.recognition.guided_capture import capture_of, guide
from tests.support import grey_of, names, photo_of, recording, room, standing, write_video


def test_one_photo_is_enough_and_more_are_added(empty):
    empty.enroll("Ben", photo_of("Ben", 1))
    assert names(empty.identify(photo_of("Ben", 2))) == ["Ben"]
    again = empty.enroll("Ben", [photo_of("Ben", 1), photo_of("Ben", 3)])
    assert again.added == 1
    assert "repeats" in again.skipped[0].text


def test_each_skipped_picture_has_its_reason(empty):
    pair = room(("Ada", 60, 100), ("Ben", 400, 100))
    enrolment = empty.enroll("Ada", [pair, room(), "missing.jpg"])
    reasons = {note.source: note.text for note in enrolment.skipped}
    assert "more than one person" in reasons["picture 1"]
    assert "no face" in reasons["picture 2"]
    assert "no such file" in reasons["missing.jpg"]
    assert empty.people() == []


def test_a_small_bystander_is_left_out(cast):
    scene = room((grey_of("Ben", 2, 2.4), 60, 100), (grey_of("Ada", 2, 0.9), 450, 100))
    assert cast.enroll("Twin", scene).resembles == "Ben"


def test_a_tree_with_one_face_under_two_names_is_pointed_out(empty, tmp_path):
    for name, who, numbers in (
        ("a", "Ben", (1, 2, 3)),
        ("b", "Ada", (1, 2)),
        ("c", "Ben", (4, 5, 6)),
    ):
        (tmp_path / "tree" / name).mkdir(parents=True)
        for number in numbers:
            shutil.copy(photo_of(who, number), tmp_path / "tree" / name)
    assert [enrolment.resembles for enrolment in empty.enroll_tree("tree")] == [None, None, "a"]


@pytest.mark.parametrize(
    ("spoiled", "advice"),
    [
        (grey_of("Ben") // 5, "too dark"),
        (grey_of("Ben", 2, 0.55), "come closer"),
        (cv2.GaussianBlur(grey_of("Ben"), (0, 0), 3), "blurred"),
    ],
    ids=range(3),
)
def test_a_poor_photo_is_enrolled_with_advice(empty, spoiled, advice):
    enrolment = empty.enroll("Ben", spoiled)
    assert enrolment.added == 1
    assert advice in enrolment.advice[0].text
    assert (
        assess(empty.identify(spoiled)[0].observation.face).score
        < assess(empty.identify(grey_of("Ben"))[0].observation.face).score
    )


def test_a_video_of_two_people_is_not_guessed_at(empty):
    video = write_video("two.mp4", standing("Ada", 20) + standing("Ben", 20))
    assert "more than one person" in empty.enroll("Ada", video).skipped[0].text


@given(st.integers(0, 999), st.integers(1, 30), st.integers(1, 12))
def test_picking_keeps_the_best_and_no_duplicates(seed, distinct, most):
    rng = np.random.default_rng(seed)
    signatures = np.tile(unit(rng.normal(size=(distinct, 200))), (3, 1))
    scores = rng.uniform(0.5, 1, len(signatures))
    picked = pick_varied(signatures, scores, most, 0.85)
    assert picked[0] == scores.argmax()
    assert len({index % distinct for index in picked}) == len(picked) == min(distinct, most)


def capture_over(session, frames):
    capture, steps = capture_of(None, session.analyser, 2.0), []
    for result in session.watch(recording(frames)):
        steps.append(guide(capture, result, session.analyser, "Eve"))
        if steps[-1].state != "capturing":
            break
    return capture, steps


def test_guided_capture_prompts_and_ignores_a_face_that_steps_in(cast):
    capture, steps = capture_over(
        cast, standing("stranger", 30) + standing("Ben", 45) + standing("stranger", 45)
    )
    assert steps[-1].state == "done"
    assert len({step.prompt for step in steps}) == 6
    assert steps[30].progress == steps[74].progress
    assert (steps[40].advice, steps[70].advice) == (None, "look at the camera")
    assert 1 <= len(capture.snapshots()) <= MOST_SNAPSHOTS
    assert cast.add_snapshots("Eve", capture.snapshots()).resembles is None


def test_walking_away_abandons_the_capture(empty):
    steps = capture_over(empty, standing("Ada", 20) + [room()] * 150)[1]
    assert steps[-1].state == "abandoned"


def test_capture_does_not_start_on_a_pair(empty):
    steps = capture_over(empty, [room(("Ada", 60, 100), ("Ben", 400, 100))] * 10)[1]
    assert (steps[-1].progress, steps[-1].advice) == (0, "one person at a time, please")


@pytest.mark.parametrize(
    "slip", [None, 3, np.zeros((0, 4), np.uint8), np.zeros((9, 9)), "nope.jpg"]
)
def test_what_is_not_a_picture_is_explained(empty, slip):
    with pytest.raises(LiveRecogError, match=r"Cannot read (the picture|nope\.jpg)"):
        empty.identify(slip)
    assert [type(found) for found in empty.identify_many(slip)] == [LiveRecogError]
    assert len(empty.enroll("Ada", slip).skipped) == 1


def test_enrolling_overrules_a_rejection_and_a_correction_is_stored_once(cast):
    face = cast.identify(photo_of("Ben"))[0]
    cast.not_this_person(face)
    cast.enroll("Ben", photo_of("Ben"))
    assert names(cast.identify(photo_of("Ben"))) == ["Ben"]
    other = cast.identify(photo_of("Ben", 4))[0]
    assert [cast.this_is(other, "Ben").added for _ in range(2)] == [1, 0]
