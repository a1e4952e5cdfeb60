"""Faces that are covered, turned, leaning or washed out."""

import subprocess
import sys
from dataclasses import replace
from itertools import permutations

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import accuracy, protocol, unposed
from cascades.errors import LiveRecogError
from cascades.face import Portrait
from enroll.intake import Subject, Take
from enroll.photos import read_photo
from enroll.video import video_frames
from live_recog.demo.scene import CAST
from live_recog.eigenfaces.cover import filled_in
from live_recog.overlay.labels import caption
from live_recog.recognition.decision import Reason
from live_recog.recognition.enrolment import admit
from live_recog.recognition.recogniser import Recogniser
from tests.support import SUBJECTS, grey_of, names, require, room
from training.covers import cover
from training.turning import turn

# Top and bottom in face widths, and the grey level.
BANDS = {"mask": (0.02, 0.7, 190), "visor": (-0.24, -0.03, 30)}


def scene_of(session, who, number=2):
    grey = room((grey_of(who, number), 250, 150))[:, :, 0].copy()
    return grey, session.identify(grey)[0].pose


def wearing(session, who, band, number=2, level=None):
    grey, pose = scene_of(session, who, number)
    top, bottom, usual = BANDS[band]
    corners = pose.centre + pose.axis * (
        np.array([-0.45, 0.45, 0.45, -0.45]) + 1j * np.repeat([top, bottom], 2)
    )
    return cv2.fillPoly(grey, [np.int32(np.c_[corners.real, corners.imag])], level or usual)


def turned(session, who, degrees):
    grey, pose = scene_of(session, who)
    return turn(grey, pose.landmarks, degrees, True)[0] if degrees else grey


@pytest.mark.parametrize("band", BANDS)
def test_a_covered_member_is_named_and_a_covered_stranger_is_told_why_not(cast, band):
    assert names(cast.identify(wearing(cast, "Ada", band))) == ["Ada"]
    (face,) = cast.identify(wearing(cast, "stranger", band))
    assert (caption(face), face.to_json()["reason"]) == ("unknown: covered", "covered")


@pytest.mark.parametrize("band", BANDS)
def test_what_is_covered_is_found_and_filled_in(cast, band):
    background, bare = cast.analyser.background, cast.identify(scene_of(cast, "Ada")[0])[0]
    face = cast.identify(wearing(cast, "Ada", band, level=10))[0]
    covered = background.covered_pixels(face.observation.code)
    assert np.mean(covered == (face.crop < 20)) > 0.85
    assert background.covered_pixels(bare.observation.code).mean() < 0.02
    filled = filled_in(face.crop, covered, cast.eigenfaces)
    assert np.array_equal(filled[~covered], face.crop[~covered])
    assert cv2.norm(filled, bare.crop) < 0.5 * cv2.norm(face.crop, bare.crop)


def test_someone_can_enrol_in_a_mask_and_it_does_not_lend_their_name(empty):
    assert empty.enroll("Ada", [wearing(empty, "Ada", "mask", n) for n in (1, 3, 5)]).added == 3
    for who in SUBJECTS:
        assert names(empty.identify(wearing(empty, who, "mask"))) == ["Ada"] * (who == "Ada")


@settings(max_examples=10)
@given(st.sampled_from(list(CAST)), st.floats(-45, 45), st.floats(0.15, 1))
def test_a_leaning_or_washed_out_face_is_named(cast, who, degrees, contrast):
    grey = cv2.warpAffine(
        room((who, 250, 150))[:, :, 0],
        cv2.getRotationMatrix2D((320, 240), degrees, 1),
        (640, 480),
        borderValue=110,
    )
    assert names(cast.identify((grey * contrast + 150 * (1 - contrast)).astype(np.uint8))) == [who]


def test_a_leaning_face_beside_an_upright_one_is_found(cast):
    leaning = cv2.warpAffine(
        grey_of("Ben"), cv2.getRotationMatrix2D((64, 90), 42, 1), (128, 157), borderValue=110
    )
    assert sorted(names(cast.identify(room(("Ada", 40, 150), (leaning, 400, 150))))) == [
        "Ada",
        "Ben",
    ]


def test_a_face_that_is_side_on_is_never_named_or_enrolled(cast):
    portrait = cast.identify(grey_of("Ben"))[0].snapshots[0]
    side_on = Portrait(portrait.grey, portrait.landmarks + np.array([0, 0, 24, 0, 0], "f4"))
    codes = cast.analyser.background.encode([side_on])
    alone = replace(Recogniser.of_one(cast.analyser.model, codes), strictness=20)
    assert alone.decide(codes)[0].reason is Reason.TURNED
    face = replace(cast.identify(grey_of("Ben"))[0], snapshots=(side_on,))
    for refused in (
        lambda: cast.add_snapshots("Eve", [side_on]),
        lambda: cast.this_is(face, "Eve"),
    ):
        with pytest.raises(LiveRecogError, match="turned too far"):
            refused()
    take = Take("side.jpg", [Subject([side_on], codes)])
    outcome = admit("Eve", [take], codes[:0], cast.analyser.model).outcome
    assert (outcome.added, "turned too far" in outcome.skipped[0].text) == (0, True)


TURN = [0] * 20 + [*range(5, 70, 5)] + [70] * 30


def test_a_head_that_turns_and_comes_back_is_one_track_with_one_name(cast):
    views = {degrees: turned(cast, "Ada", degrees) for degrees in set(TURN)}
    results = list(cast.watch([views[degrees] for degrees in TURN + TURN[::-1]]))
    assert {(face.track, face.name) for r in results[15:] for face in r.faces} == {(1, "Ada")}


@pytest.mark.parametrize(
    ("first", "second"), [("Ada", "stranger"), ("Ben", "Dev"), ("Dev", "other")]
)
@pytest.mark.parametrize("degrees", [0, 70])
def test_nobody_takes_over_the_name_of_a_head_that_is_turned_away(cast, first, second, degrees):
    views = {each: turned(cast, first, each) for each in set(TURN)}
    frames = [views[each] for each in TURN] + [turned(cast, second, degrees)] * 20
    assert not any(first in names(result.faces) for result in list(cast.watch(frames))[-20:])


@pytest.mark.parametrize("second", ["stranger", "other", "Ben"])
@pytest.mark.parametrize("degrees", [40, 70])
def test_a_turned_head_that_stops_in_front_of_another_does_not_take_its_name(cast, second, degrees):
    views = {each: turned(cast, "Ada", each) for each in set(TURN)}
    card = turned(cast, second, degrees)[150:307, 250:379]
    places = [*range(420, 250, -3), *[250] * 20]
    frames = [views[each] for each in TURN[:-25]]
    frames += [room((views[70], 0, 0), (card, x, 150)) for x in places]
    results = list(
        cast.watch([cv2.cvtColor(f, cv2.COLOR_BGR2GRAY) if f.ndim > 2 else f for f in frames])
    )
    assert "Ada" in names(results[len(TURN) - 26].faces)
    assert not any("Ada" in names(result.faces) for result in results[-20:])


@pytest.fixture(scope="module")
def altered(data, tmp_path_factory):
    tool, folder = data.parent / "tools" / "alter", tmp_path_factory.mktemp("altered")
    require(tool.exists(), "the altered sets cannot be made")
    subprocess.run([sys.executable, tool, data / "gatech", folder], check=True)
    return folder


def test_altered_probes(altered):
    floors = {"blur": 60, "far": 85, "fringe": 85, "mask": 72, "sunglasses": 76, "tilt": 95}
    for kind, floor in floors.items():
        figures = protocol.score(altered / f"gatech-{kind}", accuracy.recognise)
        assert (figures["found"] >= 95, figures["misnamed"] <= 1) == (True, True), kind
        assert figures["named"] >= floor, kind


def test_real_sunglasses_tipped_heads_and_profiles(data):
    figures = protocol.score(data / "cmu-sunglasses", accuracy.recognise)
    assert (figures["found"] >= 95, figures["named"] >= 70, figures["misnamed"] <= 1) == (True,) * 3
    figures = protocol.score(data / "cmu-up", accuracy.recognise)
    assert (figures["found"] >= 70, figures["misnamed"] <= 1) == (True, True)
    assert unposed.profiles_boxed(data / "cmu") >= 65


def test_yunet_is_believed_about_tipped_heads_and_profiles(data):
    yunet = {"yunet_model": data / "face_detection_yunet_2023mar.onnx"}
    with accuracy.enrolled({}, **yunet) as session:
        found = [session.identify(photo) for photo in data.glob("cmu/*/up_*_open.png")]
    assert np.mean([any(face.reason for face in faces) for faces in found]) >= 0.8
    assert unposed.profiles_boxed(data / "cmu", **yunet) >= 90


@pytest.mark.parametrize("worn", [11, 1, 12], ids=["mask", "glasses", "hat"])
def test_strangers_in_the_same_room_and_the_same_cover_get_no_name(data, analyser, worn):
    rng, codes = np.random.default_rng(worn), {}
    for folder in sorted(data.glob("nuaa/*/day3")):
        portraits = []
        for photo in sorted(folder.iterdir())[::4]:
            grey = read_photo(photo)
            pose = analyser.finder.find(grey)[0].pose
            grey = cover(grey, pose, rng, worn)[0]
            portraits.append(Portrait.take(grey, analyser.finder.aligner.align(grey, pose)[0]))
        codes[folder] = analyser.background.encode(portraits)
    alone = {who: Recogniser.of_one(analyser.model, own[::2]) for who, own in codes.items()}
    strangers = [d for a, b in permutations(codes, 2) for d in alone[a].decide(codes[b])]
    members = [d for who, own in codes.items() for d in alone[who].decide(own[1::2])]
    assert np.mean([bool(each.name) for each in strangers]) <= 0.01
    assert np.mean([bool(each.name) for each in members]) >= 0.7


def test_people_who_turn_lean_and_walk_up(data):
    tallies = unposed.clips(data / "unposed")
    assert tallies.pop("snapshots")["F"] >= 6
    assert tallies["F-turning.mp4"]["tracks"] == 1
    assert not any(tally["wrong name"] for tally in tallies.values())
    for clip, cast in unposed.CAST.items():
        tally = tallies[clip]
        assert tally["all boxed"] >= 0.9 * tally["frames"]
        assert all(tally[name] >= tally["frames"] / 2 for name in cast if name)


def test_a_real_head_keeps_its_name_to_profile_and_back(data, empty):
    with video_frames(str(data / "unposed/F-turning.mp4"), "") as (frames, fps):
        frames = list(frames)
    empty.enroll("F", [frames[n] for n in (8, 9, 18, 19)])
    results = list(empty.watch(frames[9::-1] + frames, fps))
    assert {(face.track, face.name) for result in results for face in result.faces} == {(1, "F")}
