import csv
import io
import json
import sys
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from cascades.errors import LiveRecogError
from enroll.attendance import check_in, check_out, headcounts, write_csv
from enroll.visits import list_visits, record_arrival, record_by_hand, record_departure
from live_recog.events.visit_log import VisitLog
from tests.support import assert_one_line, eventually, photo_of, run, standing, write_video


def visit(session, name, arrived, minutes):
    visit_id = record_arrival(session.gallery, name, arrived.timestamp())
    record_departure(session.gallery, visit_id, arrived.timestamp() + 60 * minutes)


@pytest.fixture
def berlin(monkeypatch):
    if sys.platform == "win32":
        pytest.skip("Windows cannot change a process's time zone")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def test_the_hour_that_repeats_at_a_clock_change_stays_unambiguous(cast, berlin):
    visit(cast, "Ada", datetime(2026, 10, 25, 0, 40, tzinfo=UTC), 30)
    visit(cast, "Ben", datetime(2026, 10, 25, 22, 30, tzinfo=UTC), 5)  # in the day's 25th hour
    file = io.StringIO()
    write_csv(cast.attendance(date(2026, 10, 25), date(2026, 10, 25)), file)
    ada, ben, cleo, _ = csv.DictReader(io.StringIO(file.getvalue()))
    assert (ada["first_in"], ada["last_out"]) == (
        "2026-10-25T02:40:00+02:00",
        "2026-10-25T02:10:00+01:00",
    )
    assert (ben["present"], cleo["present"], cleo["first_in"]) == ("yes", "no", "")


def test_a_day_and_a_range_by_group(cast):
    Path("list.csv").write_text("name,group\nAda,Staff\nBen,Staff\nEve,Guests")
    cast.enroll_roster("list.csv")
    nine = datetime(2026, 5, 4, 9).astimezone()
    for name, hours, minutes in (("Ada", 0, 1), ("Ada", 8, 2), ("Ada", 48, 1), ("Ben", 14.5, 60)):
        visit(cast, name, nine + timedelta(hours=hours), minutes)
    ada, ben, *_ = people = cast.attendance(nine.date(), nine.date())
    assert (ada.first_in, ada.last_out) == (nine, nine + timedelta(hours=8, minutes=2))
    assert headcounts(people) == {"Guests": (0, 1), "Staff": (2, 2), None: (0, 2)}
    after_midnight = json.loads(run("attendance", "--day", "2026-05-05", "--json").stdout)
    assert [each["name"] for each in after_midnight if each["present"]] == [ben.name]
    assert [each.days for each in cast.attendance(nine.date())] == [2, 2, 0, 0, 0]
    assert "Staff: 2 of 2" in run("attendance", "--from", "2026-05-01", "--to", "2026-05-09").stdout
    assert run("attendance", "--csv", "a.csv").returncode == 0
    assert Path("a.csv").read_text(encoding="utf-8-sig").count('"no"') == 5


@pytest.mark.parametrize(
    "options",
    [
        ["--day", "4/5/26"],
        ["--to", "2026-01-01"],
        ["--day", "0001-01-01"],
        ["--from", "2026-02-01", "--to", "2026-01-01"],
    ],
)
def test_a_bad_day_gets_one_line(cast, options):
    assert_one_line(run("attendance", *options))


def test_checking_in_and_out_by_hand(cast):
    gallery, ada = cast.gallery, cast.gallery.person("Ada")
    with pytest.raises(LiveRecogError, match="has not come"):
        check_out(gallery, ada)
    record_by_hand(gallery, ada.id, time.time() - 2 * 86400, None, None)  # and never checked out
    assert not cast.attendance()[0].present
    for _ in range(2):
        check_in(gallery, ada)
    assert (cast.attendance()[0].present, cast.attendance()[0].last_out) == (True, None)
    check_out(gallery, ada)
    assert cast.attendance()[0].last_out
    assert [each.cut_off for each in list_visits(gallery)] == [True, False]


def test_a_check_in_counts_again_after_a_camera_saw_them_leave(cast, monkeypatch):
    ada, noon = cast.gallery.person("Ada"), datetime.now().replace(hour=12).astimezone()
    record_by_hand(cast.gallery, ada.id, noon.timestamp(), None, None)
    visit(cast, "Ada", noon + timedelta(minutes=5), 1)
    assert cast.attendance()[0].last_out
    monkeypatch.setattr(time, "time", lambda: noon.timestamp() + 900)
    check_in(cast.gallery, ada)
    assert cast.attendance()[0].last_out is None


def test_a_visit_from_a_recording_lasts_as_long_as_it_does_in_the_video(cast):
    write_video("a.mp4", standing("Ben", 44) * 4)
    run("run", "--source", "a.mp4", "--headless", "--record-visits", "--allow-pictures")
    with closing(VisitLog(cast.gallery)) as log, cast.tracker("own", [log]) as tracker:
        for number, frame in enumerate(standing("Ada", 10)):
            tracker.update(frame, 100 + number)
    assert [(v.seconds, v.camera) for v in list_visits(cast.gallery)] == [(6, "camera"), (9, "own")]


def test_someone_forgotten_and_enrolled_again_in_view_gets_a_visit(cast):
    frames = standing("Ben", 10)
    with closing(VisitLog(cast.gallery)) as log, cast.tracker(listeners=[log]) as tracker:
        list(map(tracker.update, frames))
        eventually(lambda: list_visits(cast.gallery))
        cast.forget("Ben")
        cast.enroll("Ben", [photo_of("Ben", number) for number in (1, 3, 5)])
        cast.refitter.fresh()
        list(map(tracker.update, frames))
    assert [each.name for each in list_visits(cast.gallery)] == ["Ben"]


def test_two_cameras_keep_their_visits_apart(cast):
    with closing(VisitLog(cast.gallery)) as log:
        door, hall = (cast.tracker(name, [log]) for name in ("door", "hall"))
        for tracker, who in ((door, "Ada"), (hall, "Ben"), (hall, "Ada")):
            list(map(tracker.update, standing(who, 10)))
        door.close()
        hall.close()
    found = [(each.name, each.camera, each.cut_off) for each in list_visits(cast.gallery)]
    assert found == [("Ada", "door", False), ("Ben", "hall", False), ("Ada", "hall", False)]
