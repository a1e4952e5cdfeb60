"""Arrivals and departures, from scripted labels."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.clips import enroll_people
from live_recog import FrameResult, Label, Reason, Sighting, visit_events
from live_recog.video.frame import Frame


def ada(track=1):
    return Sighting((0, 0, 9, 9), Label.KNOWN, "Ada", 9.0, track, reason=Reason.MATCH)


def unknown(track=1, score=-3.0):
    return Sighting((0, 0, 9, 9), Label.UNKNOWN, "Ada", score, track, reason=Reason.LOW_SCORE)


def events(*frames):
    """Each frame is a list of faces, and lasts a quarter of a second."""
    blank = np.zeros((2, 2), np.uint8)
    results = (FrameResult(Frame.of(n, n / 4, blank), tuple(f)) for n, f in enumerate(frames))
    return [(event.kind, event.name) for event in visit_events(results)]


ONE_VISIT = [("arrival", "Ada"), ("departure", "Ada")]


@given(st.lists(st.booleans(), max_size=200), st.integers(0, 7))
def test_a_members_own_unknown_moments_never_announce_a_stranger(known, lead):
    moments = [False] * lead + [True] + known
    assert events(*([ada() if is_known else unknown()] for is_known in moments)) == ONE_VISIT


def test_a_members_new_track_is_no_stranger_while_it_is_likely_them():
    assert events([ada()], *[[unknown(2, score=1.0)]] * 20) == ONE_VISIT


def test_a_likely_member_who_is_named_a_little_later_was_no_passer_by():
    assert events(*[[unknown(score=1.0)]] * 3, *[[]] * 12, [ada(2)]) == ONE_VISIT
    assert ("arrival", None) in events(*[[ada(), unknown(2, score=1.0)]] * 3)


def test_two_glimpses_do_not_make_a_stranger():
    assert events([unknown()], *[[]] * 9, [unknown()]) == []


def test_a_stranger_is_announced_after_a_member_or_beside_them():
    assert ("arrival", None) in events([ada()], *[[unknown(2)]] * 10)
    assert ("arrival", None) in events(*[[ada(), unknown(2, score=1.0)]] * 10)


def test_a_stranger_who_turns_out_to_be_a_member_departs_at_once():
    found = events(*[[unknown()]] * 10, [ada()])
    assert found == [("arrival", None), ("departure", None), *ONE_VISIT]


@given(st.integers(2, 40), st.integers(0, 60))
def test_a_passer_by_gives_exactly_one_arrival(in_view, then_empty):
    found = events(*[[unknown()]] * in_view, *[[]] * then_empty)
    assert found == [("arrival", None), ("departure", None)]


def test_every_strangers_clip_gives_one_arrival_and_no_members_gives_a_strangers(data, tmp_path):
    session = enroll_people(data, tmp_path / "two.db", "AC")
    for clip in sorted(data.glob("clips/?/*")):
        arrivals = [e.name for e in visit_events(session.watch(clip)) if e.kind == "arrival"]
        assert arrivals == [clip.parent.name if clip.parent.name in "AC" else None], clip
