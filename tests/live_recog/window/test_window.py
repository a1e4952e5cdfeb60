import shutil
import subprocess
import time
from contextlib import closing

import numpy as np
import pytest

from live_recog.explainer import Explainer
from live_recog.overlay.fonts import base_font, font_for
from live_recog.overlay.labels import draw_labels
from live_recog.overlay.text import GREEN, text_picture
from live_recog.window.controls import Controls
from live_recog.window.view import draw_window
from tests.support import (
    COMMAND,
    eventually,
    names,
    photo_of,
    recording,
    require,
    room,
    standing,
    write_video,
)


def drive(session, frames, keys):
    """Presses `keys[n]` at frame n, and gives what the window showed at each frame."""
    explainer, shown = Explainer(session.gallery), []
    with closing(Controls(session)) as controls:
        for result in session.watch(recording(frames)):
            controls.see(result)
            shown.append(draw_window(result, controls, explainer, True).shape)
            for key in keys.get(result.frame.index, ""):
                controls.press(key, result)
    return controls, shown


def test_enrolling_with_the_keys(empty):
    controls, shown = drive(empty, standing("Ben", 44) * 8, {3: "pequinn o'x\bp\n"})
    assert names(empty.identify(photo_of("Ben"))) == ["Quinn O'P"]
    assert not controls.quit
    assert shown[-1][1] > shown[0][1]  # the panel


def test_escape_cancels_before_it_quits(empty):
    controls, _ = drive(empty, standing("Ben", 30), {3: "eAda\n", 20: "\x1b"})
    assert (controls.quit, empty.people()) == (False, [])
    assert drive(empty, standing("Ben", 3), {1: "\x1b"})[0].quit


def test_correcting_with_the_keys(cast):
    drive(cast, standing("stranger", 30), {25: "tEve\n"})
    assert names(cast.identify(photo_of("stranger"))) == ["Eve"]
    drive(cast, standing("stranger", 30), {25: "n"})
    assert names(cast.identify(photo_of("stranger"))) == []


def test_a_mirrored_label_follows_its_face(cast):
    frame = room(("Ben", 30, 150))
    for mirrored, side in ((False, np.s_[:320]), (True, np.s_[320:])):
        green = (draw_labels(frame, cast.identify(frame), mirrored) == GREEN).all(axis=2)
        assert green[:, side].sum() == green.sum() > 0


def test_arabic_is_joined_and_runs_right_to_left():
    # The same letters, given in their joined forms.
    assert np.array_equal(text_picture("مراد", 30), text_picture("\ufee3\ufeae\ufe8d\ufea9", 30))
    ink = (text_picture("\u0627\u0628", 60)[:, :, 0] > 128)[:35].any(axis=0)
    assert np.flatnonzero(ink).min() > len(ink) / 2  # the tall alef comes first, on the right


def test_chinese_is_drawn_with_a_font_that_has_it():
    require(font_for("李") != base_font(), "this system has no Chinese font")
    assert not np.array_equal(text_picture("李", 30), text_picture("雷", 30))


@pytest.fixture
def screen(monkeypatch):
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "Xvfb and xdotool are not installed")
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


def test_the_real_window_takes_keys(cast, screen):
    write_video("a.mp4", standing("stranger", 44) * 20)
    command = [*COMMAND, "run", "--source", "a.mp4", "--jsonl", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        next(line for line in process.stdout if "unknown" in line)
        subprocess.run(
            ["xdotool", "search", "--name", "^live-recog$", "windowfocus", "--sync"],
            check=True,
            timeout=20,
        )
        for key in ["p", "t", "e", "v", "e", "Return"]:
            time.sleep(0.3)
            subprocess.run(["xdotool", "key", key], check=True)
        eventually(lambda: cast.gallery.find("Eve"))
        next(line for line in process.stdout if '"name": "Eve"' in line)
        subprocess.run(["xdotool", "key", "q"], check=True)
        assert len(process.communicate(timeout=20)[0].splitlines()) < 300
    assert process.returncode == 0
