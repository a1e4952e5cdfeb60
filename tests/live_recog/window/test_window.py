import shutil
import subprocess
import time
from contextlib import closing

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from live_recog.overlay import board
from live_recog.overlay.eigenface_panel import BUTTONS, SLIDER
from live_recog.overlay.fonts import base_font, font_for
from live_recog.overlay.labels import draw_labels
from live_recog.overlay.text import GREEN, WHITE, lines_within, text_picture
from live_recog.window.controls import Controls
from live_recog.window.view import draw_window, point_at
from tests.support import (
    COMMAND,
    eventually,
    grey_of,
    names,
    photo_of,
    recording,
    require,
    room,
    standing,
    write_video,
)


def drive(session, frames, keys):
    """Presses or clicks `keys[n]` at frame n, and gives what the window showed at each frame."""
    shown = []
    with closing(Controls(session)) as controls:
        for latest in session.watch(recording(frames)):
            result = controls.see(latest)
            shown.append(draw_window(result, controls, True))
            for key in keys.get(latest.frame.index, ""):
                if isinstance(key, complex):
                    point_at(key, True, result, controls, True)
                else:
                    controls.press(key)
                controls.wait()
    return controls, shown


def test_enrolling_with_the_keys(empty):
    controls, shown = drive(empty, standing("Ben", 44) * 8, {3: "pequinn o'x\bp\n"})
    assert names(empty.identify(photo_of("Ben"))) == ["Quinn O'P"]
    assert not controls.quit
    assert shown[-1].shape[1] > shown[0].shape[1]  # the panel


def test_escape_cancels_before_it_quits(empty):
    controls, _ = drive(empty, standing("Ben", 30), {3: "eAda\n", 20: "\x1b"})
    assert (controls.quit, empty.people()) == (False, [])
    assert drive(empty, standing("Ben", 3), {1: "\x1b"})[0].quit


def test_correcting_with_the_keys(cast):
    drive(cast, standing("stranger", 30), {25: "tEve\n"})
    assert names(cast.identify(photo_of("stranger"))) == ["Eve"]
    drive(cast, standing("stranger", 30), {25: "n"})
    assert names(cast.identify(photo_of("stranger"))) == []


def test_a_misspelt_name_is_put_right_with_an_offer_to_merge(cast):
    controls, _ = drive(cast, standing("stranger", 60), {20: "tDna\n", 40: "tDan\n"})
    assert names(cast.identify(photo_of("stranger", 3))) == ["Dan"]
    assert controls.questions[0].text == "Dna is this same face. Merge them into Dan?"
    drive(cast, standing("other", 60), {20: "tEev\n", 40: "tEve\ny"})
    assert [p.name for p in cast.people()] == ["Ada", "Ben", "Cleo", "Dan", "Dev", "Dna", "Eve"]


@pytest.mark.parametrize(("answer", "added"), [("n", False), ("y", True)])
def test_a_name_that_is_plainly_someone_elses_is_asked_about(cast, answer, added):
    drive(cast, standing("other", 30), {20: "tAda\n" + answer})
    assert (len(cast.gallery.person("Ada").snapshot_ids) > 5) == added


def pair(frames, nearer_from=0):
    """A stranger on the left of the frame, whom a nearer one joins on the right."""
    nearer = (grey_of("other", 2, 2.0), 380, 100)
    return [
        room(("stranger", 60, 150), *[nearer] * (n >= nearer_from), seed=n) for n in range(frames)
    ]


def marked_side(shown):
    """Of the mirrored window, where the white brackets are."""
    white = (shown[150:330, :640] == WHITE).all(axis=2)
    assert white.any()
    return {"left" if x < 320 else "right" for x in np.flatnonzero(white.any(axis=0))}


@pytest.mark.parametrize(("key", "frames"), [("t", 70), ("e", 400)])
def test_keys_keep_to_the_marked_face_while_a_name_is_typed(empty, key, frames):
    _, shown = drive(empty, pair(frames, nearer_from=25), {20: key + "Ev", 60: "e\n"})
    assert marked_side(shown[55]) == {"right"}
    assert names(empty.identify(photo_of("stranger"))) == ["Eve"]
    assert names(empty.identify(photo_of("other"))) == []


def test_a_click_chooses_the_face_for_the_keys_and_the_panel(empty):
    controls, shown = drive(empty, pair(50), {10: "p", 20: [515 + 230j], 30: "tEve\n"})
    assert (marked_side(shown[19]), marked_side(shown[29])) == ({"left"}, {"right"})
    assert names(empty.identify(photo_of("stranger"))) == ["Eve"]
    crop = cv2.resize(controls.face.observation.face.portrait.crop(), (128, 128))
    assert np.array_equal(shown[-1][58:186, 656:784, 0], crop)


def on_panel(area, share=0.5):
    left, top, right, bottom = area
    return complex(640 + board.WIDTH + left + share * (right - left), (top + bottom) / 2)


MEAN, REBUILT, PANEL = np.s_[90:210, 952:1072], np.s_[90:210, 1096:1216], np.s_[:480, 640:936]


def test_the_slider_rebuilds_the_face_from_the_mean(cast):
    drags = {5: [on_panel(SLIDER, 0)], 6: "++++++", 7: [on_panel(SLIDER, 1)], 8: "-"}
    controls, shown = drive(cast, standing("Ben", 10), {0: "p", 4: " "} | drags)
    crop = cv2.resize(controls.face.crop, (120, 120)).astype(float)
    errors = [np.std(picture[REBUILT][..., 0] - crop) for picture in shown[6:9]]
    assert errors == sorted(set(errors), reverse=True)
    assert np.corrcoef(shown[6][MEAN].ravel(), shown[6][REBUILT].ravel())[0, 1] > 0.99
    assert controls.panel.rank == 100


def test_a_paused_frame_stays_and_is_decided_again_by_the_other_method(cast):
    frames = standing("Ben", 25) + standing("stranger", 10)
    controls, shown = drive(cast, frames, {0: "p", 24: " ", 30: [on_panel(BUTTONS["pixels"])]})
    assert np.array_equal(shown[25][:480, :936], shown[30][:480, :936])
    by_pixels = cast.refitter.fresh().decide(controls.face.observation.code[None])[0]
    assert (controls.face.closest, controls.face.score) == ("Ben", by_pixels.score)
    assert cast.refitter.fresh().classic


def test_the_method_is_switched_only_from_the_open_panel(cast):
    drive(cast, standing("Ben", 2), {0: "f"})
    assert cast.refitter.model.features == "texture"


def test_the_panel_holds_still_over_missed_frames(cast):
    _, shown = drive(cast, standing("Ben", 20) + [room()] * 70, {0: "p"})
    assert all(np.array_equal(shown[19][PANEL], picture[PANEL]) for picture in shown[20:75])
    assert not np.array_equal(shown[19][PANEL], shown[-1][PANEL])


@given(st.text("iWm 李-é", min_size=1, max_size=80), st.integers(60, 260), st.integers(1, 3))
def test_text_keeps_within_its_room(text, width_px, most):
    lines = lines_within(text, 12, width_px, most)
    assert len(lines) <= most
    assert all(text_picture(line, 12).shape[1] <= width_px + 11 for line in lines)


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
        subprocess.run(["xdotool", "key", "--delay", "300", "space", "q"], check=True)
        assert len(process.communicate(timeout=20)[0].splitlines()) < 300
    assert process.returncode == 0
