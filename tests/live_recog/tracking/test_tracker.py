import itertools
from contextlib import closing
from dataclasses import replace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cascades.pose import Pose
from live_recog import Label, open_gallery, visit_events
from live_recog.demo.scene import CAST, scene
from live_recog.pipeline import Pipeline
from live_recog.tracking.evidence import HOLD, Evidence
from live_recog.tracking.search import Search
from live_recog.video.recorded import Recording
from live_recog.video.replay import as_camera
from live_recog.video.settings import Scene
from tests.support import SUBJECTS, eventually, grey_of, names, photo_of, recording, room, standing


def test_the_demo_shows_every_kind_of_label_without_flicker(cast):
    history = {}
    for result in cast.watch(scene()):
        for face in result.faces:
            history.setdefault(face.track, []).append(face.name or face.label)
    long_tracks = [labels for labels in history.values() if len(labels) > 60]
    assert {labels[-20] for labels in long_tracks} == {*CAST, "unknown", "not_face"}
    assert all(len(list(itertools.groupby(labels[:-10]))) <= 2 for labels in long_tracks)


def test_no_name_crosses_a_cut(cast):
    order = [who for pair in itertools.permutations(SUBJECTS, 2) for who in pair]
    frames = [frame for who in order for frame in standing(who, 4)]
    shown = [names(result.faces) for result in cast.watch(frames)]
    assert all(found in ([], [order[n // 4]]) for n, found in enumerate(shown))
    assert shown[3::4] == [[who] * (who in CAST) for who in order]


@settings(max_examples=12)
@given(st.permutations(list(SUBJECTS)), st.integers(2, 9), st.integers(-30, 30))
def test_names_stay_with_their_faces_when_two_people_cross(cast, people, speed, rise):
    back, front = people[:2]
    places = [(100 + n * speed, 400 - n * speed) for n in range(320 // speed)]
    frames = [room((back, x, 150 + rise), (front, y, 150), seed=x) for x, y in places]
    for result, (back_x, front_x) in zip(cast.watch(recording(frames)), places, strict=True):
        for face in filter(lambda face: face.name, result.faces):
            x = {back: back_x, front: front_x}[face.name]
            assert abs(face.box[0] + face.box[2] / 2 - (x + 64)) < 35
    assert set(names(result.faces)) == {back, front} & set(CAST)


@pytest.mark.parametrize("length", [10, 45, 120])
@pytest.mark.parametrize(
    ("first", "second"), [("Ben", "stranger"), ("Ada", "other"), ("Dev", "Ben")]
)
def test_a_name_is_gone_by_the_end_of_a_dissolve(cast, first, second, length):
    before, after = room((first, 250, 150)), room((second, 250, 150))
    shares = [0] * 60 + [*np.linspace(0, 1, length)] + [1] * 30
    results = list(
        cast.watch(recording([cv2.addWeighted(before, 1 - s, after, s, 0) for s in shares]))
    )
    assert names(results[59].faces) == [first]
    assert not any(first in names(result.faces) for result in results[-30:])
    assert names(results[-1].faces) == [second] * (second in CAST)


def test_one_name_is_on_one_face_and_does_not_pass_to_the_lesser_match(empty):
    empty.enroll("Ben", [photo_of("Ben", number) for number in (1, 3)])
    scores = {n: empty.identify(photo_of("Ben", n))[0] for n in range(4, 11)}
    lesser = min((n for n in scores if scores[n].name), key=lambda n: scores[n].score)
    better, worse = (grey_of("Ben", 1), 60, 150), (grey_of("Ben", lesser), 400, 150)
    frames = [room(*[better] * (30 <= n < 60), worse, seed=n) for n in range(90)]
    sides = [
        ["left" if face.box[0] < 300 else "right" for face in result.faces if face.name]
        for result in empty.watch(recording(frames))
    ]
    assert max(map(len, sides)) == 1
    assert (sides[29], sides[59], sides[89]) == (["right"], ["left"], [])


@pytest.mark.parametrize("lead", range(10, 16))
def test_a_newcomer_is_boxed_and_named_promptly(cast, lead):
    frames = [
        room(("Ada", 30, 150), *[("Ben", 400, 150)] * (n >= lead), seed=n) for n in range(lead + 16)
    ]
    results = list(cast.watch(recording(frames)))
    assert len(results[lead + 7].faces) == 2
    assert sorted(names(results[lead + 15].faces)) == ["Ada", "Ben"]


@pytest.mark.parametrize("lead", range(20, 36, 3))
@pytest.mark.parametrize(("waving", "most_frames"), [(False, 8), (True, 19)])
def test_a_newcomer_in_front_of_someones_body_is_boxed(cast, lead, waving, most_frames):
    hand = np.full((70, 70), 230, np.uint8)
    frames = [
        room(
            ("Ada", 250, 20),
            *[(hand, 130 + 9 * (n % 12), 250)] * waving,
            *[("Ben", 330, 260)] * (n >= lead),
            seed=n,
        )
        for n in range(lead + most_frames)
    ]
    *_, last = cast.watch(recording(frames))
    assert len([face for face in last.faces if face.label is not Label.NOT_FACE]) == 2


def test_a_recheck_is_not_put_off_with_the_body_that_it_is_in_front_of():
    detector = Mock(tilts=(), detect=Mock(return_value=[]))
    at_once = Mock(submit=lambda work, *arguments: Mock(result=Mock(return_value=work(*arguments))))
    search, followed = Search(detector, at_once, (480, 640), Scene()), [Pose(320 + 100j, 80)]
    searches = []
    for step in range(4):
        grey = np.full((480, 640), 100, np.uint8)
        grey[250:330, 280:360] = 40 + 160 * (step % 2)
        if step == 3:
            search.recheck(Pose(320 + 290j, 70))
        search.candidates(grey, 0.17 * step, followed)
        searches.append(detector.detect.call_count)
    assert searches == [1, 2, 2, 3]


def scoring(cast, margin):
    """A stranger's code, blended with Ben's until it scores this much above the threshold."""
    recogniser = cast.refitter.fresh()
    stranger = cast.identify(photo_of("stranger", 1))[0].observation.code
    ben = cast.identify(photo_of("Ben"))[0].observation.code
    mixes = np.linspace(stranger, ben, 200)
    return next(
        mix
        for mix, match in zip(mixes, recogniser.decide(mixes), strict=True)
        if match.closest == "Ben" and match.score > recogniser.threshold + margin
    )


def labels_along(cast, evidence, codes, step_s):
    recogniser, labels = cast.refitter.fresh(), []
    for n, code in enumerate(codes):
        evidence.add(code, 1.0, n * step_s)
        evidence.decide(recogniser)
        labels.append(Label.of(evidence.decision, evidence.checking))
    return labels


def test_a_stranger_who_stays_for_minutes_is_not_named_by_luck(cast):
    """Every hundredth one passes the threshold on its own, as the default strictness allows."""
    usual = [cast.identify(photo_of("stranger", n))[0].observation.code for n in range(1, 11)]
    lucky = scoring(cast, 1)
    codes = [lucky if n % 100 == 50 else usual[n // 7 % 10] for n in range(1200)]
    assert Label.KNOWN not in labels_along(cast, Evidence(), codes, 0.25)


def test_one_lucky_observation_after_a_gap_does_not_name_a_stranger(cast):
    evidence = Evidence()
    labels_along(cast, evidence, [scoring(cast, -5)] * 4, 0.1)
    evidence.add(scoring(cast, 1.5), 1.0, 2.2)
    evidence.decide(cast.refitter.fresh())
    assert evidence.decision.name is None


def test_a_track_that_takes_over_from_a_strangers_must_wait_for_a_narrow_pass(cast):
    codes = [scoring(cast, 1.5)] * 10
    assert labels_along(cast, Evidence(), codes, 0.25).index(Label.KNOWN) == 1
    assert labels_along(cast, Evidence(follows_stranger=True), codes, 0.25).index(Label.KNOWN) == 8


@pytest.mark.parametrize("step_s", [0.1, 0.25, 0.8])
def test_a_long_held_name_goes_within_two_seconds_of_observations_that_deny_it(cast, step_s):
    codes = [scoring(cast, 5)] * round(30 / step_s) + [scoring(cast, -4)] * round(2 / step_s)
    labels = labels_along(cast, Evidence(), codes, step_s)
    assert (labels[round(29 / step_s)], labels[-1]) == (Label.KNOWN, Label.UNKNOWN)


def test_a_stricter_setting_applies_at_once_to_a_name_that_is_up(cast):
    evidence, usual = Evidence(), cast.refitter.fresh()
    assert labels_along(cast, evidence, [scoring(cast, 1)] * 10, 0.25)[-1] is Label.KNOWN
    stricter = replace(usual, strictness=0.25)
    assert 0 < stricter.threshold - evidence.decision.score < HOLD
    evidence.decide(stricter)
    assert evidence.decision.name is None


def test_good_observations_outweigh_poor_ones(cast):
    evidence = Evidence()
    for n, (who, quality) in enumerate([("stranger", 0.02), ("Ben", 1.0)] * 4):
        evidence.add(cast.identify(photo_of(who))[0].observation.code, quality, n / 4)
    assert (
        evidence.code @ cast.identify(photo_of("Ben"))[0].observation.code
        > 0.95 * evidence.code @ evidence.code
    )


def test_a_running_loop_picks_up_changes_and_stores_nothing_itself(cast):
    stored = cast.gallery.path.read_bytes()
    with closing(cast.watch(as_camera(recording(standing("stranger", 44))))) as results:
        face = next(r.main_face for r in results if r.main_face and r.main_face.label == "unknown")
        assert cast.gallery.path.read_bytes() == stored
        open_gallery().this_is(face, "Eve")
        assert any(names(result.faces) == ["Eve"] for result in itertools.islice(results, 300))
        open_gallery().forget("Eve")
        assert any(not names(result.faces) for result in itertools.islice(results, 300))


def test_slow_labelling_skips_frames_and_each_that_is_shown_has_its_own_labels(cast):
    ben, stranger, taken = standing("Ben", 44), standing("stranger", 44), []

    def by_turns():
        for n in itertools.count():
            taken.append(n)
            yield (stranger if n // 20 % 2 else ben)[n % 44]

    def slowly():
        seen = len(taken)
        eventually(lambda: len(taken) > seen + 4)
        return cast.refitter.latest()

    with closing(as_camera(Recording(by_turns, 30.0))) as source:
        results = list(itertools.islice(Pipeline(cast.analyser, slowly, "slow").play(source), 12))
    shows_ben = [any(result.frame.bgr is frame for frame in ben) for result in results]
    assert len(set(shows_ben)) == 2
    assert [names(result.faces) for result in results] == [["Ben"] * each for each in shows_ben]


def test_a_glance_away_does_not_end_a_visit(cast):
    nobody = [room()] * 30
    frames = (
        standing("Ben", 10) + nobody + standing("Ben", 10) + nobody * 9 + standing("stranger", 90)
    )
    events = [
        (event.kind, event.name, event.visit)
        for event in visit_events(cast.watch(recording(frames)))
    ]
    assert events == [
        ("arrival", "Ben", 1),
        ("departure", "Ben", 1),
        ("arrival", None, 2),
        ("departure", None, 2),
    ]


def test_a_name_that_rests_on_a_poor_view_is_checked_again_soon(cast):
    evidence, code = Evidence(), scoring(cast, 5)
    labels_along(cast, evidence, [code] * 4, 0.25)
    assert not evidence.shaky
    evidence.add(code, 0.2, 1.0)
    evidence.decide(cast.refitter.fresh())
    assert (evidence.decision.name, evidence.shaky) == ("Ben", True)
