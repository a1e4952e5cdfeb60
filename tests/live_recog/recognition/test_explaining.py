"""The classic method, and whether the explanations are true."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import accuracy, clips, protocol
from cascades.face import Portrait
from live_recog import Reason, open_gallery
from live_recog.demo.scene import CAST
from live_recog.eigenfaces.cues import CLOSENESS
from live_recog.eigenfaces.votes import by_part
from live_recog.recognition.explainer import in_words
from live_recog.recognition.recogniser import Recogniser
from tests.support import SUBJECTS, grey_of, names, photo_of, recording, room, standing


def lit_from_the_side(grey):
    shadow = np.interp(np.linspace(0, 1, grey.shape[1]), (0.42, 0.58), (0.25, 1.15))
    return (grey * shadow).clip(0, 255).astype(np.uint8)


def test_the_classic_method_names_in_steady_light_and_is_silent_when_the_lamp_moves(cast):
    def named(change):
        return [names(cast.identify(room((change(grey_of(who)), 250, 150)))) for who in SUBJECTS]

    everyone = [[who] * (who in CAST) for who in SUBJECTS]
    assert named(lit_from_the_side) == everyone
    cast.decide_on("pixels")
    steady, moved = named(lambda grey: grey), named(lit_from_the_side)
    assert all(
        own in ([], right)
        for found in (steady, moved)
        for own, right in zip(found, everyone, strict=True)
    )
    assert sum(map(len, steady)) >= 2
    assert not any(moved)


def test_the_classic_score_and_distance_read_only_pixels(cast):
    cast.decide_on("pixels")
    recogniser, code = cast.refitter.fresh(), cast.identify(photo_of("Ben"))[0].observation.code
    only, span = np.zeros_like(code), cast.analyser.background.parts["classic"]
    only[span] = code[span]
    assert len({decision.score for decision in recogniser.decide(np.array([only, code]))}) == 1
    assert recogniser.model.distance(only) == recogniser.model.distance(code) > 0


def test_the_classic_distance_is_the_reconstruction_error(cast):
    face = cast.identify(photo_of("Ben"))[0]
    row = (face.crop.ravel() - face.crop.mean()) / face.crop.std()
    error = np.sqrt(np.mean((row - cast.eigenfaces.rebuild(face.coefficients)) ** 2))
    stored = face.observation.code[cast.analyser.background.parts["classic"]][-1]
    assert stored == pytest.approx(error, rel=0.02)


@pytest.mark.parametrize("name", ["orl", "room-day2", "cmu"])
def test_the_classic_method_on_public_sets(data, name):
    found = protocol.score(data / name, partial(accuracy.recognise, features="pixels"))
    assert found["named"] >= 60
    assert found["misnamed"] <= 1


def test_the_classic_method_on_webcam_clips(data, tmp_path):
    clips.enroll_people(data, tmp_path / "three.db", "ABC")
    session = open_gallery(tmp_path / "three.db", features="pixels", allow_pictures=True)
    for person, own in clips.clips_by_person(data).items():
        shown = [names(result.faces) for clip in own[1:] for result in session.watch(clip)]
        assert {name for found in shown for name in found} <= {person}
        assert person not in "ABC" or np.mean([person in found for found in shown]) >= 0.5


@given(st.sampled_from(sorted(SUBJECTS)), st.sampled_from(sorted(CAST)), st.integers(1, 10))
def test_the_votes_add_up_to_the_scores_that_decide(cast, who, name, number):
    seen = cast.identify(photo_of(who, number))[0].observation
    parts, portrait = cast.analyser.background.parts, seen.face.portrait
    cast.decide_on("texture")
    texture = cast.refitter.fresh()
    person = texture.names.index(name)
    scores = {p: w[person] @ seen.code[parts[p]] for p, w in texture.templates.weights.items()}
    scores["asymmetry"] = abs(scores["asymmetry"])
    total = sum(CLOSENESS[part] * score for part, score in scores.items())
    assert sum(by_part(texture.votes(portrait, name)).values()) == pytest.approx(total, abs=0.02)
    cast.decide_on("pixels")
    classic = cast.refitter.fresh()
    found = classic.classic.compare(seen.code[None, parts["classic"]], len(CAST))
    likeness = found.cues[0, list(found.people[0]).index(person), 0]
    assert classic.votes(portrait, name).sum() == pytest.approx(likeness, abs=0.01)


@pytest.mark.parametrize(
    ("features", "part"), [("texture", "eyes"), ("texture", "mouth"), ("pixels", "eyes")]
)
def test_a_part_taken_from_a_stranger_speaks_less_for_the_name(cast, features, part):
    rows = {"eyes": np.s_[54:72], "mouth": np.s_[87:104]}[part]
    cast.decide_on(features)
    own, other = (cast.identify(photo_of(who, 1))[0].snapshots[0] for who in ("Ben", "other"))
    grey, recogniser = own.grey.copy(), cast.refitter.fresh()
    grey[rows, 40:104] = other.grey[rows, 40:104] * (own.crop().mean() / other.crop().mean())
    before, after = (
        by_part(recogniser.votes(each, "Ben")) for each in (own, Portrait(grey, own.landmarks))
    )
    losses = {name: 1 - after[name] / before[name] for name in ("eyes", "mouth", "chin")}
    assert max(losses, key=losses.get) == part


def test_a_blurred_stranger_is_unknown_for_that_reason(cast):
    sharp = grey_of("stranger")
    reasons = [cast.identify(g)[0].reason for g in (sharp, cv2.GaussianBlur(sharp, (0, 0), 3))]
    assert reasons == [Reason.LOW_SCORE, Reason.BLURRED]


def test_two_people_are_close_only_if_one_of_them_alone_would_be_named(cast):
    model = cast.analyser.model
    codes = np.array([cast.identify(photo_of("Ben", n))[0].observation.code for n in range(1, 11)])
    twins = Recogniser.fit(model, ["Ben", "Twin"], [1, 1], codes[[0, 0]])
    reasons = {
        decision.reason
        for strictness in (0.01, 0.1, 1)
        for decision in replace(twins, strictness=strictness).decide(codes[1:])
    }
    assert Reason.TWO_CLOSE in reasons
    stranger = cast.identify(photo_of("stranger"))[0].observation.code
    assert twins.decide(stranger[None])[0].reason is Reason.LOW_SCORE


@pytest.mark.parametrize("features", ["texture", "pixels"])
def test_in_video_a_name_shows_exactly_when_the_score_is_over_its_line(cast, features):
    cast.decide_on(features)
    frames = standing("Ada", 30) + standing("stranger", 20)
    faces = [result.faces[0] for result in cast.watch(recording(frames))]
    assert all((face.score > face.needed) == bool(face.name) for face in faces)
    assert {face.name for face in faces} == {None, "Ada"}


def test_every_reason_has_its_own_words():
    assert len({in_words("unknown", reason) for reason in (*Reason, None)}) == len(Reason) + 1
