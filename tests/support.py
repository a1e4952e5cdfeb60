"""Scenes made from the shipped photos, and ways to run the product."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from cascades.finder import FaceFinder
from enroll.photos import read_photo
from live_recog import Listener
from live_recog.demo.scene import CAST, photo
from live_recog.video.recorded import Recording
from live_recog.video.writer import VideoWriter
from training.turning import turn

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "live_recog"]
TOKEN, SCREEN_KEY = "a-token-for-the-tests", "a-key-for-screens"
SUBJECTS = CAST | {"stranger": "s6", "other": "s26"}


class EventList(Listener, list):
    def on_event(self, event):
        self.append(event)


def require(available, reason):
    """Skips, except where everything is meant to be installed."""
    if not available:
        (pytest.fail if os.environ.get("LIVE_RECOG_TEST_ALL") else pytest.skip)(reason)


def photo_of(who, number=2):
    """The even numbers are not enrolled."""
    return photo(SUBJECTS[who], number)


@cache
def grey_of(who, number=2, scale=1.4):
    return cv2.resize(read_photo(photo_of(who, number)), None, fx=scale, fy=scale)


def room(*placed, seed=0):
    """A 640x480 BGR frame with sensor noise. Each of `placed` is (who or a picture, x, y)."""
    canvas = np.full((880, 1040), 110, np.uint8)
    for who, x, y in placed:
        card = grey_of(who) if isinstance(who, str) else who
        canvas[200 + y :, 200 + x :][: card.shape[0], : card.shape[1]] = card
    noisy = cv2.add(canvas[200:-200, 200:-200], np.roll(_noise(), 37 * seed + 1, axis=1))
    return cv2.cvtColor(noisy, cv2.COLOR_GRAY2BGR)


@cache
def _noise():
    return np.random.default_rng(0).integers(0, 4, (480, 640), np.uint8)


def standing(who, frames):
    return [room((who, 250 + round(8 * np.sin(n / 7)), 150), seed=n) for n in range(frames)]


@cache
def _turned(who, degrees):
    grey, finder = grey_of(who), FaceFinder()
    return turn(grey, finder.aligner.align(grey, finder.find(grey)[0].pose)[0], degrees, True)[0]


def turning(who, frames):
    """As `standing`, but with a sign of life: the head turns a little, to and fro."""
    angles = (4 * round(4 * np.sin(n / 3)) for n in range(frames))
    return [room((_turned(who, angle), 250, 150), seed=n) for n, angle in enumerate(angles)]


def recording(frames):
    return Recording(lambda: (frame for frame in frames), 30.0)


def write_video(path, frames):
    with closing(VideoWriter(Path(path), 30.0)) as writer:
        for index, frame in enumerate(frames):
            writer.write(frame, index / 30)
    return path


def names(faces):
    return [face.name for face in faces if face.name]


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command,
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        timeout=120,
        **options,
    )


def assert_one_line(done, *words):
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1, done.stderr
    for word in words:
        assert word in done.stderr


def sees(page, selector, text):
    page.locator(selector).get_by_text(text, exact=True).first.wait_for()


def next_state(api, jpeg=b"", **query):
    """What a kiosk sends a screen for its next frame."""
    packet = api.post("screen/frame", params={"screen": "a-screen", **query}, content=jpeg).content
    return json.loads(packet[4 : 4 + int.from_bytes(packet[:4])])


def eventually(condition, within_s=20):
    until = time.monotonic() + within_s
    while not (value := condition()):
        assert time.monotonic() < until, "it did not happen in time"
        time.sleep(0.02)
    return value
