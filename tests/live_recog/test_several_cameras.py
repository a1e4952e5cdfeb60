import json
import subprocess
import threading
from pathlib import Path

import pytest

from benchmarks.servers import free_port
from enroll.database import sqlite_uri
from enroll.visits import list_visits
from live_recog import Listener
from live_recog.overlay.tiles import Tiles
from live_recog.several import play_together
from live_recog.video.frame import Frame
from tests.support import (
    COMMAND,
    assert_one_line,
    names,
    recording,
    room,
    run,
    standing,
    turning,
    write_video,
)


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def named_by_camera(lines):
    return {
        (line["camera"], face["name"]) for line in lines for face in line["faces"] if face["name"]
    }


def test_each_source_is_a_camera_and_one_that_fails_stops_no_other(cast):
    videos = (
        write_video("a.mp4", turning("Ada", 15)),
        "gone.mp4",
        write_video("b.mp4", turning("Ben", 30)),
    )
    done = run(
        "run",
        "--headless",
        "--jsonl",
        "-",
        "--record-visits",
        "--output",
        "all.mp4",
        *(f"--source={each}" for each in videos),
    )
    lines = lines_of(done)
    assert (done.returncode, len(lines), "camera 2: There is no gone.mp4" in done.stderr) == (
        1,
        45,
        True,
    )
    assert [line["time"] for line in lines] == sorted(line["time"] for line in lines)
    expected = {("camera 1", "Ada"), ("camera 3", "Ben")}
    assert (
        named_by_camera(lines)
        == {(v.camera, v.name) for v in list_visits(cast.gallery)}
        == expected
    )
    assert Path("all.mp4").stat().st_size


def test_a_camera_that_is_down_is_waited_for_while_the_others_run(cast):
    sources = f"rtsp://127.0.0.1:{free_port()}/x", write_video("b.mp4", turning("Ben", 30))
    command = [*COMMAND, "run", "--headless", *(f"--source={each}" for each in sources)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as running:
        heard = [running.stdout.readline().split(maxsplit=1)[1] for _ in range(2)]
        assert running.poll() is None
        running.terminate()
        assert "camera 1: Nothing answers" in running.communicate(timeout=30)[1]
    assert heard == ["arrival    Ben  at camera 2\n", "departure  Ben  at camera 2\n"]


def test_a_config_file_names_cameras_and_holds_their_settings(cast):
    Path("home").mkdir()
    pair = [room(("Ada", 60, 100), ("Ben", 400, 100), seed=n) for n in range(20)]
    write_video("home/a.mp4", pair)
    write_video("home/b.mp4", [frame[::-1, ::-1].copy() for frame in pair])
    Path("home/cameras.toml").write_text(
        """
        [cameras."Salón"]
        source = "a.mp4"
        ignore = [[320, 0, 320, 480]]
        [cameras.porch]
        source = "b.mp4"
        rotate = 180
        resolution = "480x360"
        [cameras.near]
        source = "a.mp4"
        smallest_face = 200
        """,
        encoding="utf-8-sig",
    )
    lines = lines_of(run("run", "--headless", "--jsonl", "-", "--config", "home/cameras.toml"))
    assert named_by_camera(lines) == {("Salón", "Ada"), ("porch", "Ada"), ("porch", "Ben")}
    assert (
        max(f["box"][0] for line in lines if line["camera"] == "porch" for f in line["faces"]) < 360
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "Front door"),
        ("[cameras.a]\nsource = 'rtsp://u:hunter2@x", "not TOML"),
        ("[cameras.a]\nsource = 0\nrotation = 90", "cameras.a.rotation"),
        ("[cameras.a]\nsource = 0\nrotate = 45", "90, 180 or 270"),
        ("[cameras.a]\nsource = 0\nresolution = 'HD'", "1280x720"),
        ("[cameras.a]\nsource = 0\n[cameras.A]\nsource = 1", "same name"),
    ],
)
def test_a_fault_in_the_config_gets_one_line(text, words):
    Path("c.toml").write_text(text)
    done = run("run", "--headless", "--config", "c.toml")
    assert_one_line(done, words)
    assert "hunter2" not in done.stderr


def test_tiles_put_each_face_where_its_camera_is_shown(cast):
    class Viewer(Listener):
        def on_frame(self, result):
            self.last = result

    viewer = Viewer()
    tiles = Tiles(["a", "b"], [viewer])
    cameras = [
        (cast.tracker(name, [tiles]), recording(standing(who, 12)))
        for name, who in (("a", "Ada"), ("b", "Ben"))
    ]
    list(play_together(cameras))
    assert {face.name: face.box[0] // 640 for face in viewer.last.faces} == {"Ada": 0, "Ben": 1}
    assert len({face.track for face in viewer.last.faces}) == 2
    found = {face.name: face.box for face in cast.identify(viewer.last.frame.bgr)}
    for face in viewer.last.faces:
        assert face.box == pytest.approx(found[face.name], abs=8)


def test_a_live_camera_that_falls_behind_loses_its_oldest_frames_and_a_recording_none(cast):
    first_is_shown, all_are_sent = threading.Event(), threading.Event()

    class Burst:
        live = True

        def __iter__(self):
            for index in range(20):
                yield Frame.of(index, index / 15, room())
                first_is_shown.wait(20)
            all_are_sent.set()

    cameras = [(cast.tracker("live"), Burst()), (cast.tracker("file"), recording([room()] * 20))]
    shown = {"live": [], "file": []}
    for result in play_together(cameras):
        shown[result.camera].append(result.frame.index)
        if result.camera == "live":
            first_is_shown.set()
            assert all_are_sent.wait(20)
    assert shown["live"] in ([0, 16, 17, 18, 19], [0, 17, 18, 19])  # its end takes one place
    assert shown["file"] == list(range(20))


def test_a_dark_photo_in_a_slideshow_does_not_get_the_last_ones_name(cast):
    slides = [standing("Ada", 1)[0], standing("stranger", 1)[0] // 3] * 3
    assert [names(result.faces) for result in cast.watch(slides, fps=10)][1::2] == [[]] * 3


def test_a_share_on_a_server_is_a_path_to_sqlite():
    assert sqlite_uri("file://server/share/a%20b.db") == "file:////server/share/a%20b.db"
    assert sqlite_uri("file:///home/a.db") == "file:///home/a.db"
