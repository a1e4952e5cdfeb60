"""A gallery cannot be poisoned by accident, however people are enrolled."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import enrolment
from enroll.intake import read_takes
from live_recog.recognition.selection import select
from tests.support import (
    COMMAND,
    SUBJECTS,
    assert_one_line,
    grey_of,
    names,
    photo_of,
    room,
    run,
    standing,
    write_video,
)


def test_a_stray_photo_is_skipped_with_its_reason(data, empty):
    stray = data / "gatech/s07/01.jpg"
    done = run("enroll", "Ada", *sorted(data.glob("gatech/s01/0[1-7].jpg")), stray)
    assert done.stdout == "Enrolled Ada: 7 snapshots added.\n"
    assert f"Skipped {stray}: it seems to show someone else" in done.stderr
    assert not any(map(names, empty.identify_many(sorted(stray.parent.iterdir()))))


@pytest.mark.parametrize(
    ("enrolled", "own", "other"),
    [("[1-5]", "", "s09/0[1-4]"), ("", "[1-3]", "s07/0[12]"), ("[1-5]", "[67]", "s09/0[1-4]")],
)
def test_one_lucky_photo_of_a_stranger_brings_none_of_theirs_in(data, empty, enrolled, own, other):
    def photos(pattern):
        return sorted(data.glob(f"gatech/{pattern}.jpg"))

    empty.enroll("Ada", photos(f"s01/0{enrolled}"))
    added = empty.enroll("Ada", photos(f"s01/0{own}") + photos(other)).added
    assert added == (0 if enrolled else 3)  # where most are his, the batch is refused


@settings(max_examples=10)
@given(st.permutations(range(8)), st.sampled_from(["Ada", "Dev", "stranger"]))
def test_the_order_of_the_photos_does_not_matter(analyser, order, who):
    photos = [photo_of("other"), *(photo_of(who, number) for number in range(1, 8))]
    takes = read_takes([photos[n] for n in order], analyser)[0]
    found = select(takes, analyser.background.encode([]), analyser.model)
    assert [note.source for note in found.skipped] == [str(photos[0])]


def test_variety_gets_in_and_strays_do_not(data, analyser):
    rates = enrolment.rates(enrolment.takes_by_person(data / "lfw", analyser), analyser.model, 100)
    assert rates["own photos kept, of 8"] >= 90
    assert rates["stray among 8 skipped"] >= 96
    assert rates["crowd refused"] >= 98


def test_sixty_people_are_not_made_one(data, empty, tmp_path):
    (tmp_path / "staff").mkdir()
    for person in sorted((data / "london").iterdir())[:60]:
        shutil.copy(min(person.iterdir()), tmp_path / "staff" / f"{person.name}.jpg")
    for options in ([], ["--yes"]):
        assert_one_line(run("enroll", "Staff", "staff", *options), "several people", "--tree")
    assert empty.people() == []


def test_a_crowd_is_refused_for_an_enrolled_person_too(cast):
    refused = cast.enroll("Ben", [photo_of(who) for who in SUBJECTS])
    assert (refused.added, "--tree" in refused.skipped[0].text) == (0, True)


def test_a_look_alike_who_is_enrolled_is_not_taken_for_the_person(cast):
    found = cast.enroll("Ben", [photo_of("Ben", 2), photo_of("Ben", 4), photo_of("Dev")])
    assert [note.source for note in found.skipped] == [str(photo_of("Dev"))]


def behind_a_bystander(who, number=2, seed=0):
    return room(
        (grey_of("other", number, 2.4), 60, 100), (grey_of(who, number), 430, 150), seed=seed
    )


@pytest.mark.parametrize("way", ["photo", "video", "camera"])
def test_a_nearer_bystander_is_not_stored_in_place_of_the_person(cast, way):
    video = write_video("a.mp4", [behind_a_bystander("Ben", seed=n) for n in range(30)])
    if way == "camera":
        assert run("enroll", "Ben", "--headless", "--source", video).returncode == 0
    else:
        cast.enroll("Ben", behind_a_bystander("Ben") if way == "photo" else video)
    assert len(cast.gallery.person("Ben").snapshot_ids) > 5
    assert names(cast.identify(photo_of("other"))) == []


def test_a_new_persons_other_photos_say_which_face_is_theirs(empty):
    photos = [behind_a_bystander("Ben"), photo_of("Ben", 1), photo_of("Ben", 3)]
    assert empty.enroll("Ben", photos).added == 3
    assert names(empty.identify(photo_of("other"))) == []


def test_the_one_face_that_is_in_every_group_photo_is_taken(empty):
    pairs = [
        room((grey_of(friend), 60, 150), (grey_of("Ben", number), 400, 150))
        for number, friend in enumerate(["Ada", "Cleo", "other"], 1)
    ]
    assert empty.enroll("Ben", pairs).added == 3
    assert [
        who for who in ("Ada", "Ben", "Cleo", "other") if names(empty.identify(photo_of(who)))
    ] == ["Ben"]


@pytest.mark.parametrize("way", ["photos", "tree", "camera"])
def test_another_face_under_an_existing_name_needs_confirming(cast, tmp_path, way):
    shutil.copytree(photo_of("other").parent, tmp_path / "tree/ada")
    write_video("a.mp4", standing("other", 44))
    arguments = {
        "photos": ["Ada", "tree/ada"],
        "tree": ["--tree", "tree"],
        "camera": ["Ada", "--headless", "--source", "a.mp4"],
    }[way]
    refused = run("enroll", *arguments)
    assert (refused.returncode, "confirm with --yes" in refused.stderr) == (1, True)
    assert len(cast.gallery.person("Ada").snapshot_ids) == 5
    assert run("enroll", *arguments, "--yes").returncode == 0
    assert len(cast.gallery.person("Ada").snapshot_ids) > 5


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a Unix terminal")
@pytest.mark.parametrize(("answer", "snapshots"), [(b"n\n", 5), (b"y\n", 6)])
def test_at_a_terminal_it_asks(cast, answer, snapshots):
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [*COMMAND, "enroll", "Ada", photo_of("other")]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=60)
    assert "Add it to them anyway?" in done.stderr
    assert len(cast.gallery.person("Ada").snapshot_ids) == snapshots


def test_a_stray_is_found_looked_at_and_removed_from_the_command_line(cast, tmp_path):
    cast.enroll("Ada", photo_of("other"), confirmed=True)
    listed = json.loads(run("people", "snapshots", "ada", "--json", "--output", "seen").stdout)
    assert [each["id"] for each in listed if each["stray"]] == [21]
    assert (tmp_path / "seen/21.png").exists()
    assert "21  (take 6, seems to show someone else)" in run("people", "snapshots", "Ada").stdout
    assert_one_line(run("people", "remove-snapshot", 21, 99), "no snapshot 99")
    assert run("people", "remove-snapshot", 21).stdout == "Removed 1 snapshot.\n"
    assert len(cast.gallery.person("Ada").snapshot_ids) == 5
