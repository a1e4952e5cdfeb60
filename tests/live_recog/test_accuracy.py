"""Floors a little under the figures in docs/accuracy.md. Misnaming has no slack."""

import cv2
import numpy as np
import pytest

from benchmarks import accuracy, clips, one_room, poor_cameras, protocol
from enroll.photos import entries_in
from live_recog.recognition.labelled_faces import LabelledFaces
from live_recog.video.recorded import Recording
from tests.support import names


@pytest.mark.parametrize(
    ("name", "closest", "named", "named_at_1"),
    [
        ("nuaa", 99, 77, 96),
        ("gatech", 99, 96, 98),
        ("orl", 97, 96.5, 97),
        ("yale", 99, 94.5, 98),
        ("yaleb", 98, 88, 96),
        ("lfw", 89, 68, 79),
    ],
)
def test_scoring_sets(data, name, closest, named, named_at_1):
    figures = protocol.score(data / name, accuracy.recognise)
    assert figures["misnamed"] <= 1.0
    assert figures["closest"] >= closest
    assert figures["named"] >= named
    assert figures["named@1%"] >= named_at_1


@pytest.mark.parametrize(
    ("name", "run", "named"),
    [
        *((day, {"size": size}, 98) for day in ("room-day2", "room-day3") for size in (1, 2)),
        *((day, {"shots": 1}, 87) for day in ("room-day2", "room-day3")),
        *(("cmu", run, 91) for run in ({"size": 1}, {"size": 2}, {"shots": 1})),
    ],
    ids=str,
)
def test_strangers_in_the_enrolment_room(data, name, run, named):
    figures = protocol.score(data / name, accuracy.recognise, **run)
    assert figures["misnamed"] <= 1.0
    assert figures["named"] >= named


def test_a_look_alike_in_the_same_glare_is_not_named_in_photos_or_a_long_stay(data, empty):
    empty.enroll("Ada", data / "nuaa/0012/day3")
    photos = entries_in(data / "nuaa/0004/day3")
    assert not any(names(faces) for faces in empty.identify_many(photos))
    stay = [cv2.imread(str(photo)) for photo in photos] * 10
    two_minutes = Recording(lambda: (frame for frame in stay), len(stay) / 120)
    assert not any(names(result.faces) for result in empty.watch(two_minutes))


def test_a_gallery_of_one_names_no_strangers(data):
    figures = protocol.score(data / "orl", accuracy.recognise, size=1)
    assert figures["misnamed"] <= 1.0
    assert figures["named"] >= 93


@pytest.mark.parametrize("camera", ["tiny", "dark"])
def test_a_poor_camera_costs_names_and_does_not_give_wrong_ones(data, camera):
    figures = poor_cameras.score_through(poor_cameras.CAMERAS[camera], data / "nuaa")
    assert figures["misnamed"] <= 1.0
    assert figures["named"] >= 12


def test_a_few_people_with_many_snapshots_name_few_strangers(data, empty):
    faces, rng, named = (
        LabelledFaces.of_tree(data / "orl", empty.analyser, empty.refitter, False),
        np.random.default_rng(0),
        [],
    )
    for _ in range(60):
        enrolled = np.isin(faces.people, rng.choice(len(faces.names), 4, replace=False))
        recogniser = faces.subset(np.flatnonzero(enrolled)).recogniser()
        named += [bool(found.name) for found in recogniser.decide(faces.codes[~enrolled])]
    assert np.mean(named) <= 0.007


def test_side_light_does_not_make_strangers_look_like_the_one_person_enrolled(data):
    figures = one_room.in_one_light(data / "yaleb", one_room.LIGHTS["side"], 1)
    assert figures["misnamed"] <= 1.0
    assert figures["named"] >= 98


@pytest.mark.parametrize(
    ("enrolled", "strangers"), [("A/no", "B/*"), ("A/no", "D/*"), ("E/hungry", "A/[ny]*")]
)
def test_a_stranger_in_the_same_room_is_not_named(data, enrolled, strangers):
    tally = one_room.play([data / f"clips/{enrolled}.mkv"], (data / "clips").glob(strangers))
    assert tally["stranger frames"] > 100
    assert tally["frames with a wrong name"] == 0


def test_members_are_named_in_video_on_another_day(data):
    tally = accuracy.visits(data / "nuaa")
    assert tally["frames with a wrong name"] == 0
    assert tally["visits named"] == tally["member visits"] > 0
    assert tally["frames named"] >= 0.9 * tally["member frames"]


def test_scenes_that_no_fit_saw_hold_almost_no_false_faces(data, cast):
    labels = accuracy.false_faces(sorted((data / "nonfaces").glob("*.jpg"))[1::2], cast)
    assert labels["known"] == 0
    assert labels["unknown"] <= 3


def test_webcam_clips(data, tmp_path):
    session = clips.enroll_people(data, tmp_path / "abc.db", "ABC")
    for person, own in clips.clips_by_person(data).items():
        member = person in "ABC"
        found = [names(result.faces) for clip in own[member:] for result in session.watch(clip)]
        assert {name for frame in found for name in frame} == ({person} if member else set())
        assert not member or sum(map(bool, found)) >= 0.85 * len(found)
    assert not any(result.main_face for result in session.watch(data / "clips/no-faces.mp4"))


def test_no_name_crosses_a_cut_between_clips(data, tmp_path):
    truth = clips.join(data, tmp_path / "joined.mp4")
    found = [
        names(r.faces) for r in clips.enroll_people(data, tmp_path / "five.db").watch("joined.mp4")
    ]
    assert all(frame in ([], [person]) for frame, person in zip(found, truth, strict=True))
    assert sum(map(bool, found)) >= 0.9 * len(found)
