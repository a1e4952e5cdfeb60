"""Cameras as people really mount them. Each must name at least 80% as often as the clean input."""

import itertools
import json
import shutil
import subprocess
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.clips import enroll_people, pictures_of
from benchmarks.servers import RtspServer, as_a_camera_would, free_port, program
from live_recog import open_gallery
from live_recog.video.opening import open_camera
from live_recog.video.settings import CameraSettings
from tests.support import assert_one_line, eventually, names, require, run, standing, write_video

ENOUGH = 0.8


@pytest.fixture(scope="module")
def five(data, tmp_path_factory):
    require(shutil.which("ffmpeg"), "ffmpeg is not installed")
    return enroll_people(data, tmp_path_factory.mktemp("five") / "five.db")


@pytest.fixture(scope="module")
def clip(data):
    return data / "clips/B/thanks.mkv"


@pytest.fixture(scope="module")
def clean(five, clip):
    share = np.mean([names(result.faces) == ["B"] for result in five.watch(clip)])
    assert share > 0.9
    return share


def altered(clip, *options, name="altered.mkv"):
    subprocess.run(["ffmpeg", "-v", "error", "-i", clip, *options, "-crf", "18", name], check=True)
    return name


def lines_of(session, *options):
    done = run("run", "--headless", "--jsonl", "-", "--gallery", session.gallery.path, *options)
    assert (done.returncode, len(done.stderr.splitlines())) == (0, 1), done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def share_named(lines):
    return np.mean(
        [[face["name"] for face in line["faces"] if face["name"]] == ["B"] for line in lines]
    )


def share_named_live(session, url, frames=40):
    """Every frame that is taken is labelled in full, so a slow machine does no worse."""
    with closing(open_camera(CameraSettings(url), "fast", patient=True)) as source:
        tracker, seen = (
            session.tracker(),
            (frame for frame in itertools.islice(source, 400) if not frame.notice),
        )
        return np.mean(
            [
                names(tracker.update(f.bgr, f.time_s).faces) == ["B"]
                for f in itertools.islice(seen, frames)
            ]
        )


@pytest.mark.parametrize(
    ("filters", "options"),
    [
        ("transpose=2", ["--rotate", "90"]),
        ("hflip,vflip", ["--rotate", "180"]),
        ("transpose=1", ["--rotate", "270"]),
        ("scale=320:480,setsar=2", []),
        ("scale=320:480,setsar=1", ["--aspect", "4:3"]),
    ],
)
def test_a_turned_or_squeezed_camera(five, clip, clean, filters, options):
    lines = lines_of(five, "--source", altered(clip, "-vf", filters), *options)
    assert share_named(lines) >= ENOUGH * clean


def test_a_photo_that_is_turned_with_no_tag(five, data, empty):
    photos = {path: list(pictures_of(path))[10] for path in sorted(data.glob("clips/?/*"))[::2]}

    def named(quarters):
        found = (names(five.identify(np.rot90(photo, quarters))) for photo in photos.values())
        return sum(each == [path.parent.name] for each, path in zip(found, photos, strict=True))

    assert min(map(named, (1, 2, 3))) >= ENOUGH * named(0) > 0
    photo = next(iter(photos.values()))
    empty.enroll("A", np.rot90(photo))
    assert names(empty.identify(photo)) == ["A"]


@pytest.mark.parametrize("dimmed", [5, 1000])
def test_a_recording_with_every_second_frame_dark(five, clip, clean, dimmed):
    frames = [
        (frame / (dimmed if n % 2 else 1)).astype("u1") for n, frame in enumerate(pictures_of(clip))
    ]
    named = [names(result.faces) == ["B"] for result in five.watch(frames)]
    assert np.mean(named) >= ENOUGH * clean
    assert sum(before and not now for before, now in itertools.pairwise(named[2:])) == 0


@pytest.mark.parametrize("name", ["slow.mkv", "slow.mp4"])
def test_a_variable_frame_rate_keeps_its_own_times(five, clip, clean, name):
    times = "setpts='if(lt(N,20),N/30,20/30+(N-20)/2)/TB'"
    lines = lines_of(five, "--source", altered(clip, "-vf", times, "-fps_mode", "vfr", name=name))
    expected = [n / 30 if n < 20 else 20 / 30 + (n - 20) / 2 for n in range(len(lines))]
    assert [line["time"] for line in lines] == pytest.approx(expected, abs=0.04)
    assert share_named(lines) >= ENOUGH * clean


@pytest.mark.parametrize("changing", [True, False])
def test_a_snapshot_url_is_polled(five, clip, clean, changing, caplog):
    frames = list(pictures_of(clip))
    jpegs = itertools.cycle(
        cv2.imencode(".jpg", frame)[1].tobytes() for frame in frames[10 : 99 if changing else 11]
    )

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            jpeg = next(jpegs)
            self.send_response(200)
            self.send_header("Content-Type", "image/jpeg")
            self.send_header("Content-Length", str(len(jpeg)))
            self.end_headers()
            self.wfile.write(jpeg)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever).start()
        path = "snapshot.jpg" if changing else "cgi-bin/snap?channel=1"
        try:
            share = share_named_live(five, f"http://127.0.0.1:{server.server_port}/{path}", 20)
        finally:
            server.shutdown()
    assert (share >= ENOUGH * clean, caplog.text) == (True, "")


@pytest.mark.parametrize("scheme", ["tcp", "udp"])
def test_bare_h264_as_a_raspberry_pi_serves_it(five, clip, clean, scheme):
    url = f"{scheme}://127.0.0.1:{free_port()}"
    video = as_a_camera_would(clip, Path("pi.mp4"))
    command = [
        "ffmpeg",
        "-v",
        "quiet",
        "-re",
        "-stream_loop",
        "-1",
        "-i",
        video,
        "-c",
        "copy",
        "-f",
        "h264",
    ]
    with subprocess.Popen(
        [*command, url + "?listen" * (scheme == "tcp")], stdin=subprocess.DEVNULL
    ) as camera:
        try:
            assert share_named_live(five, url) >= ENOUGH * clean
        finally:
            camera.kill()


def test_rtsp_from_a_real_server_that_starts_late_and_restarts(five, clip, clean, tmp_path, caplog):
    require(program("mediamtx"), "mediamtx is not installed")
    server, videos = RtspServer(tmp_path), [as_a_camera_would(clip, Path("a.mp4"))]
    with ExitStack() as stack:
        stack.callback(server.stop)
        source = stack.enter_context(
            closing(open_camera(CameraSettings(server.url()), "fast", True))
        )
        assert "Connection refused" in caplog.text
        results = stack.enter_context(closing(five.watch(source)))
        for _ in range(2):
            server.stop()
            eventually(lambda: next(results).frame.notice, 60)
            server.start(videos)
            eventually(lambda: names(next(results).faces) == ["B"], 60)
        assert share_named_live(five, server.url(), 20) >= ENOUGH * clean
        for password, words in (("p@ss#1", "%40"), ("wrong", "user name and password")):
            done = run("run", "--headless", "--source", server.url(0, password))
            assert_one_line(done, words)
            assert password not in done.stderr


@pytest.mark.parametrize("password", ["se@cret", "se/cret", "se#cret", "12/cret"])
def test_a_raw_password_gets_the_way_to_write_it(password):
    url = f"rtsp://localhost:{password}@127.0.0.1:{free_port()}/live"
    for options in (["--source", url], ["--source", ".", "--mqtt", url.replace("rtsp", "mqtt")]):
        if options[1] == url or password != "se@cret":
            done = run("run", "--headless", *options)
            assert ("write @ as %40, / as %2F, # as %23" in done.stderr, done.returncode) == (
                True,
                1,
            )
            assert "cret" not in done.stderr


def crowd(data, size, face_px, near=False):
    """Ten of gatech's people on a wall, and a session in which they are enrolled."""
    canvas = np.full(size[::-1], 120, np.uint8)
    session = open_gallery("crowd.db")
    for n, folder in enumerate(sorted(data.glob("gatech/s*"))[:10]):
        photos = sorted(folder.iterdir())
        if not session.gallery.find(folder.name):
            session.enroll(folder.name, photos[:4])
        grey = cv2.imread(str(photos[4]), cv2.IMREAD_GRAYSCALE)
        scale = face_px / session.identify(grey)[0].box[2]
        card = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        canvas[200 + 500 * (n // 5) :, 200 + 700 * (n % 5) :][: len(card), : card.shape[1]] = card
    if near:
        canvas[1500:, 1500:][:960, :1280] = cv2.resize(
            cv2.imread(str(min(data.glob("gatech/s20/*"))), 0), (1280, 960)
        )
    return session, canvas


def test_ten_small_faces_in_4k_video_and_in_a_group_photo(data):
    session, frame = crowd(data, (3840, 2160), 80)
    assert len(set(names(list(session.watch([frame] * 12, fps=10))[-1].faces))) == 10
    for near in (False, True):
        faces = session.identify(crowd(data, (4032, 3024), 60, near)[1])
        assert sum(face.label != "not_face" for face in faces) == 10 + near
        assert len(set(names(faces))) >= 10 * ENOUGH


@pytest.mark.parametrize(
    "coding",
    [
        "-pix_fmt yuv420p",
        "-pix_fmt yuvj420p",
        "-pix_fmt yuv420p10le",
        "-pix_fmt yuv444p",
        "-vf crop=602:458:0:0",
    ],
)
def test_a_run_that_needs_no_colour_sees_the_same_picture(cast, coding):
    require(shutil.which("ffmpeg"), "FFmpeg is not installed")
    write_video("a.mp4", standing("Ben", 3))
    subprocess.run(["ffmpeg", "-v", "error", "-i", "a.mp4", *coding.split(), "b.mp4"], check=True)
    seen = []
    for colour in (True, False):
        source = open_camera(CameraSettings("b.mp4"), "fast", colour=colour)
        seen.append(list(cast.watch(source))[-1])
    assert [names(result.faces) for result in seen] == [["Ben"]] * 2
    assert np.corrcoef([result.frame.grey.ravel() for result in seen])[0, 1] > 0.995
