"""Corrections do what they say, and erase nothing by themselves."""

import time
from contextlib import closing
from dataclasses import replace

import pytest

from cascades.errors import LiveRecogError
from enroll.video import video_frames
from enroll.visits import list_visits, record_arrival
from live_recog import Label, Reason, open_gallery
from live_recog.eigenfaces.features import texture
from live_recog.events.visit_log import VisitLog
from tests.support import (
    EventList,
    assert_one_line,
    names,
    photo_of,
    recording,
    room,
    run,
    standing,
)


def face_of(session, who, number=2):
    return session.identify(photo_of(who, number))[0]


def named(session, who):
    return {name for n in range(1, 11) for name in names(session.identify(photo_of(who, n)))}


def test_this_is_wins_over_a_misspelt_name_and_offers_the_merge(cast):
    cast.enroll("Dna", [photo_of("stranger", number) for number in (1, 2, 3)])
    (offer,) = cast.this_is(face_of(cast, "stranger"), "Dan").misfiled
    assert (offer.name, offer.all_of_them) == ("Dna", True)
    assert named(open_gallery(), "stranger") == {"Dan"}
    assert len(cast.gallery.person("Dna").snapshot_ids) == 3
    cast.move_snapshots(offer.snapshot_ids, "Dan")
    assert cast.gallery.find("Dna") is None
    assert len(cast.gallery.person("Dan").in_use) == 3  # one was a repeat
    assert named(cast, "stranger") == {"Dan"}


@pytest.mark.parametrize("who", ["Ada", "Ben", "Dev"])
def test_a_new_name_for_a_member_offers_all_of_their_varied_snapshots(cast, who):
    (offer,) = cast.this_is(face_of(cast, who, 4), "Eve").misfiled
    assert (offer.name, offer.all_of_them) == (who, True)


def test_the_last_of_many_corrections_is_the_one_that_holds(empty):
    for name in ("Dna", "Dan", "Dna", "Daniel", "Dan"):
        empty.this_is(face_of(empty, "stranger"), name)
        assert face_of(empty, "stranger").name == name


def poison(session):
    session.enroll("Ada", [photo_of("other", number) for number in (1, 4)], confirmed=True)
    wrong = face_of(session, "other")
    assert wrong.name == "Ada"
    return wrong


def test_this_is_offers_to_move_only_the_snapshots_of_this_face(cast):
    (offer,) = cast.this_is(poison(cast), "Eve").misfiled
    assert (offer.snapshot_ids, offer.all_of_them) == ((21, 22), False)
    assert (named(cast, "other"), named(cast, "Ada")) == ({"Eve"}, {"Ada"})
    cast.move_snapshots(offer.snapshot_ids, "Eve")
    assert [len(cast.gallery.person(name).in_use) for name in ("Ada", "Eve")] == [5, 3]


def test_not_this_person_holds_after_a_restart_and_can_be_reversed(cast):
    wrong = poison(cast)
    assert cast.not_this_person(wrong).snapshot_ids == (21, 22)
    reopened = open_gallery()
    assert (named(reopened, "other"), named(reopened, "Ada")) == (set(), {"Ada"})
    reopened.this_is(wrong, "ada")
    assert face_of(reopened, "other").name == "Ada"
    assert not reopened.gallery.person("Ada").set_aside


def test_a_look_alike_does_not_cost_the_real_person_their_snapshots(data):
    session = open_gallery(strictness=20)
    session.enroll("Ada", data / "nuaa/0012/day3")
    faces = [found[0] for found in session.identify_many(sorted(data.glob("nuaa/0004/day3/*")))]
    wrong = replace(max(faces, key=lambda face: face.score), label=Label.KNOWN)
    assert wrong.name == "Ada"
    assert session.not_this_person(wrong) is None
    assert not any(names(result.faces) for result in session.watch(data / "nuaa/0004/day3"))
    assert all(names(result.faces) for result in session.watch(data / "nuaa/0012/day3"))


def test_the_runner_up_is_named_once_the_closest_is_ruled_out(cast):
    cast.enroll("Twin", photo_of("Ben", 2))
    face = face_of(cast, "Ben")
    assert face.name == "Twin"
    cast.not_this_person(face)
    assert face_of(cast, "Ben").name == "Ben"


def test_a_face_that_is_ruled_out_says_so(empty):
    empty.enroll("Ben", photo_of("Ben", 1))
    empty.gallery.reject("Ben", texture(face_of(empty, "Ben").snapshots[0]))
    assert face_of(empty, "Ben").reason is Reason.RULED_OUT


@pytest.mark.parametrize("stills", ["walk", "book", "school"])
def test_not_this_person_holds_for_the_rest_of_a_real_clip(data, empty, stills):
    with video_frames(str(data / f"clips/C/{stills}.mkv"), "") as (frames, _):
        empty.enroll("C", list(frames)[::20][:3])
    with video_frames(str(data / "clips/C/walk.mkv"), "") as (frames, _):
        clip = list(frames)
    after = None
    for result in empty.watch(recording(clip + clip[::-1] + clip)):
        if after is not None:
            after += names(result.faces)
        elif names(result.faces):
            empty.not_this_person(result.main_face)
            after = []
    assert after == []


def test_enrolling_the_same_video_again_undoes_a_mistaken_correction(data, empty):
    book, walk = data / "clips/C/book.mkv", data / "clips/C/walk.mkv"
    empty.enroll("C", book)
    face = [r.main_face for r in empty.watch(walk) if names(r.faces)][-1]
    assert empty.not_this_person(face).all_of_them
    done = run("enroll", "C", book)
    assert (done.returncode, "Withdrew a correction" in done.stdout) == (0, True)
    assert any(names(result.faces) for result in empty.watch(walk))


def visits_after(session, frames, correct_at, face_at):
    """Says "not this person" at one frame, of the face that was in view at another."""
    events, faces = EventList(), []
    with closing(VisitLog(session.gallery)) as writer:
        for result in session.tracker(listeners=[writer, events]).play(recording(frames)):
            faces.append(result.main_face)
            if result.frame.index == correct_at:
                session.not_this_person(faces[face_at])
    kinds = [event.kind for event in events if event.name]
    return [visit.name for visit in list_visits(session.gallery)], kinds


@pytest.mark.parametrize("correct_at", [30, 320], ids=["in view", "after leaving"])
def test_the_visit_that_a_wrong_name_recorded_is_withdrawn(cast, correct_at):
    poison(cast)
    frames = standing("other", 60) + [room()] * 270
    assert visits_after(cast, frames, correct_at, 30) == (
        [],
        ["arrival", "departure", "withdrawal"],
    )


def test_a_visit_that_the_right_person_made_too_is_kept(cast):
    poison(cast)
    frames = standing("Ada", 30) + [room()] * 10 + standing("other", 60)
    assert visits_after(cast, frames, 70, 70) == (["Ada"], ["arrival", "departure"])


def test_merging_two_names_brings_the_face_back_and_keeps_the_visits(cast):
    cast.enroll("Benjamin", [photo_of("Ben", number) for number in (2, 4, 6)])
    record_arrival(cast.gallery, "Benjamin", time.time())
    assert run("people", "merge", "benjamin", "ben").stdout == "Merged Benjamin into Ben.\n"
    assert [face_of(cast, "Ben", number).name for number in (8, 10)] == ["Ben", "Ben"]
    assert [visit.name for visit in list_visits(cast.gallery)] == ["Ben"]
    assert len(set(cast.gallery.person("Ben").takes)) == 8
    assert b"Benjamin" not in cast.gallery.path.read_bytes()


@pytest.mark.parametrize(("source", "into"), [("Dna", "Dan"), ("Dan", "Dna")])
def test_merging_either_way_overrules_the_correction_between_the_two(empty, source, into):
    empty.enroll("Dna", [photo_of("stranger", number) for number in (1, 2, 3)])
    empty.this_is(face_of(empty, "stranger"), "Dan")
    empty.merge(source, into)
    assert (named(empty, "stranger"), empty.gallery.rejections()) == ({into}, [])


def test_a_merge_that_looks_like_a_mistake_is_refused(cast):
    assert_one_line(run("people", "merge", "Ada", "Ben"), "two different faces", "--yes")
    assert_one_line(run("people", "merge", "Ada", "ada"), "two different people")
    cast.gallery.add("Guest", face_of(cast, "Ben").snapshots, expires=time.time() + 999)
    for pair in (("Guest", "Ben"), ("Ben", "Guest")):
        with pytest.raises(LiveRecogError, match="just for today"):
            cast.merge(*pair)
    assert len(cast.people()) == 5
    assert run("people", "merge", "Ada", "Ben", "--yes").returncode == 0
