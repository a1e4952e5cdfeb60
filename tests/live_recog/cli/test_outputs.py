"""An output never destroys a file, and never claims a success that it did not have."""

import shutil
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from cascades.errors import LiveRecogError
from live_recog.cli.outputs import Output
from live_recog.video.opening import open_source
from live_recog.video.recorded import Recording
from live_recog.video.writer import VideoWriter
from tests.support import (
    COMMAND,
    assert_one_line,
    eventually,
    photo_of,
    room,
    run,
    standing,
    write_video,
)

RUN = ["run", "--source", "a.mp4", "--headless"]
WRITERS = {
    "index.html": ["report", "--output"],
    "holiday.mp4": [*RUN, "--output"],
    "lines.jsonl": [*RUN, "--jsonl"],
    "staff.csv": ["visits", "--csv"],
}
unix = pytest.mark.skipif(sys.platform == "win32", reason="mode bits and limits are Unix features")


@pytest.fixture(autouse=True)
def _a_video(_own_folders):
    write_video("a.mp4", standing("Ben", 20))


def frames_in(video):
    return sum(1 for _ in iter(cv2.VideoCapture(str(video)).grab, False))


@pytest.mark.parametrize("name", WRITERS)
def test_only_our_own_unchanged_output_is_replaced_without_force(cast, name):
    command, file = [*WRITERS[name], name], Path(name)
    assert run(*command).returncode == run(*command).returncode == 0
    edited = file.read_bytes() + b"the user's own notes"
    file.write_bytes(edited)
    file.chmod(0o644)
    assert_one_line(run(*command), "destroy", "--force")
    assert file.read_bytes() == edited
    assert run(*command, "--force").returncode == 0
    assert file.read_bytes() != edited
    assert sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o600


def test_not_even_force_replaces_the_source_or_the_gallery(cast):
    Path("link.csv").hardlink_to(cast.gallery.path)
    assert_one_line(run(*RUN, "--output", "a.mp4", "--force"), "in use")
    assert_one_line(run("visits", "--csv", "link.csv", "--force"), "in use")


def test_a_source_that_fails_at_once_costs_no_earlier_output(cast):
    run(*RUN, "--jsonl", "lines.jsonl")
    before = Path("lines.jsonl").read_bytes()
    Path("nothing").mkdir()
    assert_one_line(
        run("run", "--source", "nothing", "--headless", "--jsonl", "lines.jsonl"), "no pictures"
    )
    assert Path("lines.jsonl").read_bytes() == before


def test_a_file_that_appears_during_the_work_is_kept_and_so_is_the_work():
    with pytest.raises(LiveRecogError, match="changed meanwhile"):  # noqa: PT012, SIM117
        with Output("late.csv", "visits", False).draft() as draft:
            draft.write_text("ours")
            Path("late.csv").write_text("theirs")
    assert sorted(path.read_text() for path in Path().glob("*.csv")) == ["ours", "theirs"]


@unix
def test_standard_output_is_added_to_wherever_it_leads(cast):
    Path("log.txt").write_text("earlier\n")
    with open("log.txt", "a") as log:
        subprocess.run([*COMMAND, "visits", "--csv", "/dev/stdout"], stdout=log, check=True)
    assert Path("log.txt").read_text(encoding="utf-8").startswith('earlier\n"name"')


def test_the_demo_leaves_a_file_of_its_usual_name_alone():
    shutil.copy("a.mp4", "live-recog-demo.mp4")
    assert_one_line(run("demo", "--headless"), "destroy")


@unix
def test_pictures_are_for_their_owner(cast):
    run("identify", photo_of("Ben"), "--output", "labelled")
    run("people", "export", "tree")
    run("people", "snapshots", "Ben", "--output", "seen")
    made = [
        path for top in ("labelled", "tree", "seen") for path in [Path(top), *Path(top).rglob("*")]
    ]
    assert len(made) > 30
    assert not any(path.stat().st_mode & 0o077 for path in made)


@unix
@pytest.mark.parametrize("name", ["out.mp4", "out.mkv", "out.avi", "index.html"])
def test_a_failed_write_is_reported_and_the_earlier_output_stays(cast, name):
    import resource

    command = [*WRITERS.get(name, WRITERS["holiday.mp4"]), name]
    run(*command)
    before, files = Path(name).read_bytes(), set(Path().iterdir())
    limit = (len(before) // 2,) * 2
    done = run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert_one_line(done, name, "disk space")
    assert (Path(name).read_bytes(), set(Path().iterdir())) == (before, files)


def test_a_video_is_finished_before_the_disk_is_full(monkeypatch):
    free = iter(range(2_000_000, 0, -100_000))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=next(free)))
    with (  # noqa: PT012
        closing(VideoWriter(Path("b.mp4"), 30.0)) as writer,
        pytest.raises(LiveRecogError, match="disk is full"),
    ):
        for index in range(30):
            writer.write(room(), index / 30)
    assert frames_in("b.mp4") > 5


def test_a_damaged_video_gives_every_readable_frame_and_says_so(cast):
    content = bytearray(write_video(Path("b.avi"), standing("Ben", 50)).read_bytes())
    starts = [at for at in range(len(content)) if content[at : at + 3] == b"\xff\xd8\xff"]
    for at in starts[18:21]:
        content[at : at + 2000] = bytes(2000)
    Path("b.avi").write_bytes(content)
    done = run("run", "--source", "b.avi", "--headless", "--jsonl", "-", "--output", "out.mp4")
    assert_one_line(done, "b.avi is damaged: 3 of its frames")
    assert (len(done.stdout.splitlines()), frames_in("out.mp4")) == (47, 50)  # it keeps the clock
    with closing(open_source("b.avi", "camera")) as looped:
        assert not any(frame.notice for frame, _ in zip(looped, range(60), strict=False))


def test_a_video_that_is_cut_short_says_so(cast):
    content = write_video(Path("b.avi"), standing("Ben", 50)).read_bytes()
    Path("b.avi").write_bytes(content[: len(content) // 2])
    assert "b.avi lists 50 frames" in run("run", "--source", "b.avi", "--headless").stderr


def test_folders_nested_too_deeply_get_one_line():
    folder = Path("deep")
    for _ in range(120):
        (folder := folder / "d").mkdir(parents=True)
    for command in (["identify", "deep"], ["enroll", "Eve", "deep"], ["enroll", "--tree", "deep"]):
        assert_one_line(run(*command), "levels deep")


def test_closing_a_recording_ends_its_reader():
    recording, seen = (
        Recording(lambda: (np.zeros((8, 8), np.uint8) for _ in range(10**9)), 30.0),
        [],
    )
    reader = threading.Thread(target=lambda: seen.extend(f.index for f in recording), daemon=True)
    reader.start()
    eventually(lambda: seen)
    recording.close()
    eventually(lambda: not reader.is_alive())
