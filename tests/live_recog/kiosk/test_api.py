import json
import subprocess

import pytest
from websockets.sync.client import connect

from cascades.errors import LiveRecogError
from enroll.video import video_frames
from live_recog.demo.scene import FACES
from live_recog.kiosk.hub import Hub, Shown
from live_recog.kiosk.packets import Packer
from tests.enroll.real_photos import VARIANTS, png_claiming, save_variant
from tests.support import COMMAND, eventually, photo_of, recording, room, standing


def next_state(socket, insight=False):
    socket.send(json.dumps({"want": "frame", "insight": insight}))
    packet = socket.recv(10)
    return json.loads(packet[4 : 4 + int.from_bytes(packet[:4])])


def live(kiosk):
    return connect(kiosk.screen.replace("http", "ws") + "api/live")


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
    with live(kiosk) as socket, kiosk.api.stream("GET", "events") as stream:
        face = eventually(lambda: next_state(socket)["faces"])[0]
        kiosk.api.post(
            "corrections", json={"track": face["track"], "name": "=1+1"}
        ).raise_for_status()
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert next(event for event in events if event["name"])["name"] == "=1+1"
        state = eventually(
            lambda: (s := next_state(socket, insight=True))["insight"]["people"] and s
        )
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
        eventually(lambda: next_state(socket)["faces"][0]["label"] == "unknown")
        kiosk.stop()  # with a stream and a socket still open


def test_a_stalled_viewer_holds_up_nobody(cast, start_kiosk):
    kiosk = start_kiosk()
    with live(kiosk) as stalled, live(kiosk) as watching:
        for _ in range(200):
            stalled.send('{"want": "frame"}')
        times = [next_state(watching)["capturedAt"] for _ in range(60)]
        assert times == sorted(set(times))
        stalled.close_timeout = 0


def test_the_kiosk_a_loop_and_two_enrolments_share_a_gallery(cast, start_kiosk):
    kiosk = start_kiosk("--record-visits", frames=standing("Ben", 44))
    loop = ["run", "--source", "camera.mp4", "--headless", "--record-visits"]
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
    hub, results = Hub(session), session.watch(recording(frames))
    hub.on_frame(next(results))
    started = hub.enrolment.start(name, keep, hub.visitors.current, hub.latest)
    for result in results:
        hub.on_frame(result)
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
    hub, results = Hub(cast), cast.watch(recording(standing("stranger", 44) * 15))
    for name in ("Ada", "Ben", "Cleo"):
        hub.on_frame(next(results))
        started = hub.enrolment.start(name, False, hub.visitors.current, hub.latest)
        while started.status["state"] == "capturing":
            hub.on_frame(next(results))
        eventually(lambda started=started: started.status["state"] == "taken")
    with pytest.raises(LiveRecogError, match="too many tries"):
        hub.enrolment.start("Dev", False, hub.visitors.current, hub.latest)


def test_a_form_from_an_earlier_turn_is_refused_by_the_server(stage):
    stage.show(("stranger", 250, 150))
    with connect(stage.address.replace("http", "ws") + "/api/live") as socket:
        first = eventually(lambda: next_state(socket)["visitor"])
        stage.show(("other", 250, 150))
        eventually(lambda: next_state(socket)["visitor"] not in (first, None))
        form = {"want": "enrol", "visitor": first, "name": "Bob", "keep": True, "consent": True}
        socket.send(json.dumps(form))
        assert "cannot see you" in socket.recv(10)


def test_what_a_screen_is_sent_does_not_depend_on_the_gallerys_pictures(empty):
    def sent():
        hub = Hub(empty)
        result = next(empty.watch(recording(standing("stranger", 1))))
        hub.on_frame(result)
        shown = Shown(result, hub.visitors.current, result.main_face)
        packet = Packer(hub).pack(shown, True, None)
        return json.loads(packet[4 : 4 + int.from_bytes(packet[:4])])["insight"]

    empty.enroll("Someone", [photo_of("Ada", number) for number in (1, 2, 3)])
    first = sent()
    empty.forget("Someone")
    empty.enroll("Someone", [photo_of("Dev", number) for number in (1, 2, 3)])
    assert sent() == first


def test_a_visitor_who_moves_about_gets_their_turn_back(data, empty):
    for clip in sorted(data.glob("clips/[AB]/*")):
        with video_frames(str(clip), "") as (frames, _):
            forth = list(frames)
        hub, turns = Hub(empty), []
        for result in empty.watch(recording(forth + forth[::-1] + forth[:1] * 10)):
            hub.on_frame(result)
            turns += [hub.visitors.current.number] if hub.visitors.current else []
        assert turns[-1] == turns[0], clip
