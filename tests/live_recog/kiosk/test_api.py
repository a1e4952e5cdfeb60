import json
import math
import subprocess

import httpx
import pytest

from cascades.errors import LiveRecogError
from enroll.video import video_frames
from live_recog.demo.scene import FACES
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.insight import insight_into
from tests.enroll.real_photos import VARIANTS, png_claiming, save_variant
from tests.support import (
    COMMAND,
    eventually,
    next_state,
    photo_of,
    recording,
    room,
    standing,
    write_video,
)


def station_of(session, frames):
    """A station, and an iterator that shows it one frame after another."""
    hub = Hub(session)
    playing = hub.add_camera("camera").play(recording(frames))
    next(playing)
    return hub.station(""), playing


def test_people_photos_and_settings(cast, start_kiosk, tmp_path):
    api = start_kiosk().api
    for name in VARIANTS:
        with save_variant(tmp_path, name).open("rb") as file:
            assert (
                api.post("identify", files={"photo": file}).json()["faces"][0]["name"] == "Ben"
            ), name
    for content, cause in (
        (b"words", "not a picture"),
        (png_claiming(20_000, 20_000), "megapixels"),
    ):
        refused = api.post("identify", files={"photo": ("a.jpg", content)})
        assert (refused.status_code, cause in refused.text) == (400, True)

    photos = [("photos", photo_of("other", n).read_bytes()) for n in (1, 3)] + [("photos", b"")]
    enrolment = api.post("people", data={"name": "AC/DC"}, files=photos).json()
    assert (enrolment["added"], len(enrolment["skipped"])) == (2, 1)
    person = api.get("people").json()[0]
    assert api.get(f"snapshots/{person['snapshots'][0]}").content.startswith(b"\x89PNG")
    assert api.delete(f"snapshots/{person['snapshots'][0]}").status_code == 204
    assert api.patch(f"people/{person['id']}", json={"name": "ben"}).status_code == 409
    assert [api.delete(f"people/{person['id']}").status_code for _ in range(2)] == [204, 404]

    assert "openapi" in api.put("settings", content=b"\xff\xd8").json()["detail"]
    assert api.put("settings", json={"strictness": 90}).status_code == 400
    assert api.put("settings", json={"strictness": 0.1}).json() == {"strictness": 0.1}
    assert cast.refitter.fresh().strictness == 0.1


def test_corrections_events_and_visits(cast, start_kiosk):
    kiosk = start_kiosk("--record-visits")
    with kiosk.api.stream("GET", "events") as stream:
        face = eventually(lambda: next_state(kiosk.api)["faces"])[0]
        kiosk.api.post(
            "corrections", json={"track": face["track"], "name": "=1+1"}
        ).raise_for_status()
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(event for event in events if event["name"])["name"] == "=1+1"
        state = eventually(lambda: (s := next_state(kiosk.api, insight=True))["insight"] and s)
        assert len(state["insight"]["people"]) == 5
        assert not any(
            name in json.dumps(state["insight"]["people"] + state["faces"])
            for name in ("Ada", "Ben")
        )
        assert eventually(lambda: kiosk.api.get("visits").json())[0]["name"] == "=1+1"
        assert '"\'=1+1"' in kiosk.api.get("visits.csv").text
        kiosk.api.post(
            "corrections", json={"track": face["track"], "name": None}
        ).raise_for_status()
        eventually(lambda: next_state(kiosk.api)["faces"][0]["label"] == "unknown")
        kiosk.stop()  # with a stream still open


def test_a_screen_gets_each_frame_once_and_there_may_be_only_so_many(cast, start_kiosk):
    api, numbers = start_kiosk().api, [-1]
    for _ in range(20):
        numbers.append(next_state(api, after=numbers[-1])["frame"])
    assert numbers == sorted(numbers)
    assert len(set(numbers)) > 10
    asked = (api.post("screen/frame", params={"screen": f"screen {n:3}"}) for n in range(200))
    assert any(answer.status_code == 429 for answer in asked)


def test_the_kiosk_a_loop_and_two_enrolments_share_a_gallery(cast, start_kiosk):
    kiosk = start_kiosk("--record-visits", frames=standing("Ben", 44))
    loop = ["run", "--source", "camera.mp4", "--headless", "--record-visits", "--allow-pictures"]
    commands = [loop, ["enroll", "Eve", FACES / "s6"], ["enroll", "Fay", FACES / "s26"]]
    running = [subprocess.Popen([*COMMAND, *command]) for command in commands]
    assert [process.wait(60) for process in running] == [0, 0, 0]
    assert [len(person["snapshots"]) for person in kiosk.api.get("people").json()] == [
        5,
        5,
        5,
        5,
        10,
        10,
    ]
    assert len(kiosk.api.get("visits").json()) == 2


def attempt(session, name, frames, keep=False):
    station, playing = station_of(session, frames)
    purpose = "keep" if keep else "today"
    started = station.enrolment.start(name, purpose, station.visitors.current, station.shown.result)
    for _ in playing:
        started.watched_at = math.inf
    eventually(lambda: started.status["state"] in ("done", "failed", "taken"))
    return started.status


@pytest.mark.parametrize("keep", [False, True])
def test_a_visitor_chooses_how_long_they_are_kept(cast, keep):
    assert attempt(cast, "Eve", standing("stranger", 44) * 5, keep)["state"] == "done"
    assert (cast.gallery.person("Eve").expires is None) == keep


@pytest.mark.parametrize(
    ("frames", "reason"),
    [
        (lambda: standing("stranger", 60) + [room()] * 200, "lost sight"),
        (lambda: standing("stranger", 60) + standing("other", 44) * 6, "lost sight"),
        (lambda: standing("Ben", 44) * 5, "already know you"),
    ],
)
def test_nothing_is_stored_for_a_visitor_who_leaves_or_is_known(cast, frames, reason):
    before = cast.gallery.path.read_bytes()
    assert reason in attempt(cast, "Eve", frames())["message"]
    assert cast.gallery.path.read_bytes() == before


def test_a_visitor_cannot_take_a_name(cast):
    for name in (" BEN", "Ben\u2060"):
        assert attempt(cast, name, standing("stranger", 44) * 5)["state"] == "taken"

    def frames():
        yield from standing("stranger", 60)
        cast.enroll("Eve", photo_of("other"))  # while the visitor is being captured
        yield from standing("stranger", 44) * 4

    assert "taken" in attempt(cast, "Eve", frames())["message"]
    assert len(cast.gallery.person("Eve").snapshot_ids) == 1


def test_one_visitor_cannot_try_name_after_name(cast):
    station, playing = station_of(cast, standing("stranger", 44) * 15)

    def start(name):
        return station.enrolment.start(name, "today", station.visitors.current, next(playing))

    for name in ("Ada", "Ben", "Cleo"):
        started = start(name)
        started.watched_at = math.inf
        while started.status["state"] == "capturing":
            next(playing)
        eventually(lambda started=started: started.status["state"] == "taken")
    with pytest.raises(LiveRecogError, match="too many tries"):
        start("Dev")


def test_a_capture_stops_when_its_screen_has_gone(cast):
    station, playing = station_of(cast, standing("stranger", 44) * 5)
    started = station.enrolment.start("Eve", "keep", station.visitors.current, next(playing))
    started.watched_at = -math.inf
    list(playing)
    assert "nothing was stored" in started.status_for(None)["message"]
    assert cast.gallery.find("Eve") is None


def test_a_form_from_an_earlier_turn_is_refused_by_the_server(stage):
    stage.show(("stranger", 250, 150))
    with httpx.Client(base_url=f"{stage.address}/api") as api:
        first = eventually(lambda: next_state(api)["visitor"])
        stage.show(("other", 250, 150))
        eventually(lambda: next_state(api)["visitor"] not in (first, None))
        form = {
            "want": "capture",
            "visitor": first,
            "name": "Bob",
            "purpose": "keep",
            "consent": True,
        }
        assert "cannot see you" in api.post("screen/ask?screen=a-screen", json=form).text


def test_what_a_screen_is_sent_does_not_depend_on_the_gallerys_pictures(empty):
    def sent():
        station = station_of(empty, standing("stranger", 1))[0]
        return insight_into(station.shown, empty.refitter.fresh())

    empty.enroll("Someone", [photo_of("Ada", number) for number in (1, 2, 3)])
    first = sent()
    empty.forget("Someone")
    empty.enroll("Someone", [photo_of("Dev", number) for number in (1, 2, 3)])
    assert sent() == first


def test_a_visitor_who_moves_about_gets_their_turn_back(data, empty):
    for clip in sorted(data.glob("clips/[AB]/*")):
        with video_frames(str(clip), "") as (frames, _):
            forth = list(frames)
        station, playing = station_of(empty, forth + forth[::-1] + forth[:1] * 10)
        turns = [station.visitors.current.number for _ in playing if station.visitors.current]
        assert turns[-1] == turns[0], clip


def test_guided_capture_follows_the_right_person_through_hands_and_turns(data, empty):
    hardest = ("A/again", "A/brother", "B/bird", "C/learn", "E/want")
    for clip in [*(data / f"clips/{each}.mkv" for each in hardest), data / "unposed/F-turning.mp4"]:
        with video_frames(str(clip), "") as (frames, _):
            forth = list(frames)
        station, playing = station_of(empty, (forth + forth[::-1]) * 5)
        started = station.enrolment.start("X", "claim", station.visitors.current, next(playing))
        started.watched_at, advice = math.inf, set()
        while started.status["state"] == "capturing":
            next(playing)
            advice.add(started.status.get("advice"))
        eventually(lambda started=started: started.status["state"] != "saving")
        assert started.status["state"] == "claimed", clip
        assert not advice & {"look at the camera", "step into view"}, clip


def test_each_of_several_cameras_has_its_own_screen(cast, start_kiosk):
    videos = [write_video(f"{who}.mp4", standing(who, 44)) for who in ("Ada", "Ben")]
    api = start_kiosk("--source", videos[0], "--source", videos[1], "--allow-pictures").api
    for camera, who in (("camera 1", "Ada"), ("camera 2", "Ben")):
        eventually(
            lambda camera=camera, who=who: who in str(next_state(api, camera=camera)["faces"])
        )
    assert list(api.get("health").json()["cameras"]) == ["camera 1", "camera 2"]
    assert "which camera" in api.post("corrections", json={"track": 1, "name": None}).text
