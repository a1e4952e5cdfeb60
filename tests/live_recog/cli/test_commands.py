import json
import shutil
import signal
import subprocess
import sys
import time

import cv2
import pytest

from enroll.visits import list_visits
from live_recog.demo.scene import FACES
from tests.enroll.real_photos import VARIANTS, save_variant
from tests.support import (
    COMMAND,
    assert_one_line,
    photo_of,
    room,
    run,
    standing,
    turning,
    write_video,
)


def frames_in(video):
    capture = cv2.VideoCapture(str(video))
    return sum(1 for _ in iter(capture.grab, False))


def test_enrol_list_rename_identify_forget(tmp_path):
    assert (
        run("enroll", "Ben", *(photo_of("Ben", n) for n in (1, 3, 5))).stdout
        == "Enrolled Ben: 3 snapshots added.\n"
    )
    assert run("people", "rename", "ben", "李雷").returncode == 0
    assert json.loads(run("people", "list", "--json").stdout) == [{"name": "李雷", "snapshots": 3}]
    shutil.copy(photo_of("Ben"), "a.png")
    answer = json.loads(run("identify", "./a.png", "--json", "--output", "out").stdout)
    assert answer["source"] == "./a.png"
    assert answer["faces"][0].keys() == {
        "box",
        "label",
        "name",
        "closest",
        "score",
        "confidence",
        "reason",
    }
    assert answer["faces"][0]["name"] == "李雷"
    assert cv2.imread("out/a.jpg").shape == (112, 92, 3)
    assert_one_line(run("people", "forget", "李雷"), "--yes")
    assert run("people", "forget", "李雷", "--yes").returncode == 0
    face = json.loads(run("identify", "a.png", "--json").stdout)["faces"][0]
    assert (face["label"], face["closest"], face["score"]) == ("unknown", None, None)


def test_a_guest_is_neither_added_to_nor_exported(cast, tmp_path):
    portraits = cast.identify(photo_of("stranger"))[0].snapshots
    cast.gallery.add("Guest", portraits, expires=time.time() + 999)
    assert_one_line(run("enroll", "guest", photo_of("stranger", 1)), "just for today", "Forget")
    assert_one_line(run("enroll", "guest", "--source", "99"), "just for today", "Forget")
    assert len(cast.gallery.person("Guest").snapshot_ids) == 1
    assert "Left out 1 visitor" in run("people", "export", "tree").stderr
    exported = sorted(folder.name for folder in (tmp_path / "tree").iterdir())
    assert exported == ["Ada", "Ben", "Cleo", "Dev"]


def test_real_photos_and_bad_files_in_one_batch(cast, tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    for name in VARIANTS:
        save_variant(folder, name)
    for name in ("empty.jpg", ".DS_Store", "notes.txt"):
        (folder / name).touch()
    done = run("identify", folder, "--json")
    assert_one_line(done, "empty.jpg", "the file is empty")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [a["faces"][0]["name"] for a in answers if "error" not in a] == ["Ben"] * len(VARIANTS)
    done = run("enroll", "Twin", folder)
    assert done.returncode == 0
    assert "Twin looks like Ben" in done.stderr
    assert all(
        "repeats" in line or "empty" in line
        for line in done.stderr.splitlines()
        if "Skipped" in line
    )


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (["--source", "99"], "demo"),
        (["run", "--source", "nothing.mp4"], "There is no"),
        (["run", "--source", "notes.mp4", "--headless"], "not a video"),
        (["run", "--source", "a.mp4", "--headless", "--output", "./a.mp4"], "destroy"),
        (["run", "--source", "a.mp4", "--headless", "--jsonl", "gallery.db"], "destroy"),
        (["run", "--source", "a.mp4", "--headless", "--output", "no/b.mp4"], "folder"),
        (["run", "--source", "a.mp4", "--headless", "--jsonl", "notes.mp4"], "destroy"),
        (["run", "--source", "a.mp4", "--headless", "--output", "notes.mp4"], "destroy"),
        (["report", "--output", "a.mp4"], "destroy"),
        (["visits", "--csv", "a.mp4"], "destroy"),
        (["enroll", "a.mp4", "a.mp4"], "name comes first"),
        (["enroll", "Everyone", str(FACES)], "--tree"),
        (["identify", "a.mp4"], "--source"),
        (["run", "a.mp4"], "--source"),
        (["kiosk", "a.mp4"], "--source"),
        (["a.mp4"], "run --source a.mp4"),
        (["identfy"], "live-recog --help"),
        (["run", "--strictness", "fifty"], "--help"),
        (["enroll"], "Say who"),
        (["enroll", "a.mp4"], "name comes first"),
        (["enroll", "Eve", "notes.mp4"], "not a video"),
        (["enroll", "--tree", "nowhere"], "Check the path"),
        (["people", "rename", "Nobody", "Eve"], "people list"),
        (["people", "list", "--gallery", "notes.mp4"], "untouched"),
        (["people", "list", "--gallery", "."], "Cannot use"),
        (["visits", "--csv", "no/v.csv"], "Check the path"),
        (["report", "--output", "r.html", "--components", "5", "999"], "--components"),
        (["kiosk", "--source", "a.mp4", "--port", "0", "--mqtt", "ftp://x"], "mqtt://"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_gets_one_line_and_loses_nothing(cast, tmp_path, arguments, word):
    (tmp_path / "notes.mp4").write_text("notes")
    files = [write_video(tmp_path / "a.mp4", [room()] * 3), cast.gallery.path]
    before = [file.read_bytes() for file in files]
    assert_one_line(run(*arguments), word)
    assert [file.read_bytes() for file in files] == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
@pytest.mark.parametrize("display", ["", ":9876"])
def test_no_screen_names_the_command_that_works(monkeypatch, display):
    monkeypatch.setenv("DISPLAY", display)
    assert_one_line(run("run", "--source", write_video("a.mp4", [room()] * 3)), "--headless")


def test_run_writes_lines_video_and_visits_only_when_asked(cast):
    write_video("a.mp4", turning("Ben", 20))
    done = run("run", "--source", "a.mp4", "--headless", "--jsonl", "-", "--output", "b.mp4")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["frame"] for line in lines] == list(range(20))
    assert (lines[15]["time"], lines[15]["faces"][0]["name"], lines[15]["faces"][0]["track"]) == (
        0.5,
        "Ben",
        1,
    )
    assert run("run", "--source", "a.mp4", "--headless", "--output", "b.mp4").returncode == 0
    assert frames_in("b.mp4") == 20
    assert run("visits").stdout == ""
    assert (
        "arrival    Ben" in run("run", "--source", "a.mp4", "--headless", "--record-visits").stdout
    )
    assert run("visits").stdout.splitlines()[1].endswith("Ben")
    run("visits", "--csv", "v.csv")
    with open("v.csv", "rb") as file:
        assert file.read().startswith(b'\xef\xbb\xbf"name"')


@pytest.mark.skipif(sys.platform == "win32", reason="these are Unix signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stop_leaves_a_playable_video_and_a_finished_visit(cast, stop):
    stop = getattr(signal, stop)
    write_video("a.mp4", turning("Ben", 38) * 29)
    command = [
        *COMMAND,
        "run",
        "--source",
        "a.mp4",
        "--headless",
        "--jsonl",
        "-",
        "--output",
        "b.mp4",
        "--record-visits",
    ]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        for _ in range(20):
            process.stdout.readline()
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate(timeout=20)[1]
    assert process.returncode == 128 + stop
    assert 19 <= frames_in("b.mp4") < 1100
    (visit,) = list_visits(cast.gallery)
    assert (visit.departed is not None, visit.cut_off) == (True, False)


def test_guided_enrolment_with_no_screen(empty):
    done = run(
        "enroll", "Eve", "--headless", "--source", write_video("a.mp4", standing("stranger", 44))
    )
    assert "Turn a little" in done.stderr
    assert empty.identify(photo_of("stranger"))[0].name == "Eve"


def test_the_demo_writes_a_video_and_no_gallery(tmp_path):
    done = run("demo", "--headless")
    assert "live-recog-demo.mp4" in done.stderr
    assert frames_in("live-recog-demo.mp4") == 420
    assert not (tmp_path / "gallery.db").exists()


def test_backup_and_export(cast):
    assert (
        run("people", "backup", "copy.db").returncode
        == run("people", "export", "tree").returncode
        == 0
    )
    assert run("enroll", "--tree", "tree", "--gallery", "new.db").returncode == 0
    assert (
        len(
            {
                run("people", "list", "--gallery", name).stdout
                for name in ("gallery.db", "copy.db", "new.db")
            }
        )
        == 1
    )


def test_evaluate_a_folder():
    summary = json.loads(run("evaluate", FACES, "--json").stdout)
    assert (summary["people"], summary["tested_as_strangers"], summary["strangers_named"]) == (
        6,
        60,
        0,
    )
    assert summary["named"] > 0.8 * summary["tested"] > 0
