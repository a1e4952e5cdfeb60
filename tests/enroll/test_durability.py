"""The gallery under kills, a full disk and company. LIVE_RECOG_TEST_ALL makes the longer run."""

import os
import subprocess
import sys
import time
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from enroll.database import Database
from enroll.gallery import Gallery
from enroll.schema import GalleryError
from enroll.visits import list_visits, record_arrival
from live_recog import Event, open_gallery
from live_recog.demo.scene import FACES
from live_recog.events.visit_log import VisitLog
from tests.support import (
    COMMAND,
    assert_one_line,
    eventually,
    names,
    photo_of,
    run,
    standing,
    write_video,
)

# Forked for each line of its input, so that a hundred kills need not pay for a hundred starts.
_ENROL_ON_REQUEST = """
import itertools, os, random, signal, sys, time
from live_recog import open_gallery
session, photos, rng = open_gallery(), sys.argv[1:], random.Random(0)
portraits = [session.identify(photo)[0].snapshots[0] for photo in photos]
for kill, _ in enumerate(sys.stdin):
    heard, told = os.pipe()
    if (child := os.fork()) == 0:
        for number in itertools.count():
            name = f"run {kill} {number}"
            if kill % 2:  # nearly all of this way's time is inside a transaction
                session.gallery.add(name, portraits)
            else:
                session.enroll(name, photos)
            os.write(told, f"{name},".encode())
    os.close(told)
    with open(heard) as names:
        first = names.read(1)
        time.sleep(rng.uniform(0, 0.015 if kill % 2 else 0.15))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        print(first + names.read(), flush=True)
"""
_ENROL_FOREVER = """
import itertools, sys
from live_recog import open_gallery
session = open_gallery()
for number in itertools.count():
    print(session.enroll(f"busy {number}", sys.argv[1:]).name, flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks a process that has used OpenCV")
def test_a_kill_at_any_moment_loses_nobody_and_leaves_no_half_person(cast):
    confirmed, photos = set(), [photo_of("stranger", number) for number in range(1, 6)]
    command = [sys.executable, "-c", _ENROL_ON_REQUEST, *photos]
    alone = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, env=alone, **pipes) as process:
        for _ in range(100 if os.environ.get("LIVE_RECOG_TEST_ALL") else 6):
            print(file=process.stdin, flush=True)
            *stored, _ = process.stdout.readline().split(",")
            confirmed.update(stored)
            people = Gallery(cast.gallery.path).people()
            assert stored
            assert {person.name for person in people} >= confirmed | {"Ada", "Ben", "Cleo", "Dev"}
            assert {len(person.snapshot_ids) for person in people} == {5}
            with cast.gallery.database.reading() as database:
                assert database.execute("SELECT count(*) FROM people").fetchone() == (len(people),)
    assert names(open_gallery().identify(photo_of("Ben"))) == ["Ben"]


@pytest.mark.parametrize("room_bytes", [0, 30_000])
def test_a_full_disk_loses_nothing(cast, room_bytes):
    resource = pytest.importorskip("resource", reason="file size limits are a Unix feature")
    limit, before = cast.gallery.path.stat().st_size + room_bytes, cast.people()
    done = run(
        "enroll",
        "Eve",
        FACES / "s6",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert_one_line(done, "disk space")
    assert open_gallery().people() == before


def test_a_guest_who_cannot_be_erased_yet_is_gone_from_every_view_and_backup(
    cast, monkeypatch, tmp_path
):
    portraits = cast.identify(photo_of("stranger"))[0].snapshots
    cast.gallery.add("Quixote", portraits, expires=time.time() + 999)
    record_arrival(cast.gallery, "Quixote", time.time())
    assert "Quixote" in cast.refitter.fresh().names
    with cast.gallery.database.writing() as database:
        database.execute("UPDATE people SET expires = 1 WHERE expires")

    def full(_):
        raise GalleryError("the disk is full")

    with monkeypatch.context() as disk:
        disk.setattr(Database, "writing", full)
        assert len(open_gallery().people()) == len(cast.refitter.fresh().names) == 4
        assert list_visits(cast.gallery) == []
        cast.gallery.database.back_up(tmp_path / "copy.db")
    assert b"Quixote" not in (tmp_path / "copy.db").read_bytes()
    resource = pytest.importorskip("resource", reason="file size limits are a Unix feature")
    done = run(
        "people", "list", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    )
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 4)
    assert b"Quixote" in cast.gallery.path.read_bytes()
    open_gallery()
    assert b"Quixote" not in cast.gallery.path.read_bytes()


def test_a_visit_that_a_crash_cut_off_does_not_read_as_still_here(cast):
    write_video("a.mp4", standing("Ben", 44))
    command = [
        *COMMAND,
        "kiosk",
        "--source",
        "a.mp4",
        "--port",
        "0",
        "--record-visits",
        "--allow-pictures",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            (visit,) = eventually(lambda: list_visits(cast.gallery))
        finally:
            process.kill()
    assert (visit.departed, visit.cut_off) == (None, False)
    (visit,) = list_visits(cast.gallery)
    assert visit.cut_off
    assert visit.departed >= visit.arrived
    assert "cut off" in run("visits").stdout


def test_an_open_visit_is_kept_fresh_and_goes_stale_without_that(cast, monkeypatch):
    monkeypatch.setattr("live_recog.events.visit_log.HEARTBEAT_S", 0.01)
    an_hour_ago = datetime.now().astimezone() - timedelta(hours=1)
    record_arrival(cast.gallery, "Ada", an_hour_ago.timestamp() - 1)
    with closing(VisitLog(cast.gallery)) as writer:
        writer.on_event(Event("arrival", "Ben", 1, an_hour_ago))
        eventually(lambda: [visit.cut_off for visit in list_visits(cast.gallery)] == [True, False])


def test_backups_are_whole_while_people_are_being_added(cast, tmp_path):
    photos = [photo_of("stranger", number) for number in range(1, 6)]
    command = [sys.executable, "-c", _ENROL_FOREVER, *photos]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for number in range(5):
            process.stdout.readline()
            cast.gallery.database.back_up(tmp_path / f"{number}.db")
        process.kill()
    for number in range(5):
        people = Gallery(tmp_path / f"{number}.db").people()
        assert len(people) >= 5 + number
        assert {len(person.snapshot_ids) for person in people} == {5}


def test_two_commands_can_create_one_gallery_at_once(tmp_path):
    both = [subprocess.Popen([*COMMAND, "enroll", name, FACES / name]) for name in ("s5", "s6")]
    assert [process.wait(60) for process in both] == [0, 0]
    assert [(p.name, len(p.snapshot_ids)) for p in open_gallery().people()] == [
        ("s5", 10),
        ("s6", 10),
    ]
