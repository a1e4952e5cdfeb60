"""Cameras as they really behave, played by stand-ins for `cv2.VideoCapture`."""

import itertools
import os
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from cascades.errors import LiveRecogError
from live_recog.video import cameras
from tests.support import names, standing

BEN = standing("Ben", 20)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="device files are Linux's")


class StandIn:
    """Plays its frames, then fails to read. With no frames at all, it fails to open."""

    def __init__(self, frames=None):
        self.frames, self.released = None if frames is None else iter(frames), False

    def isOpened(self):
        return self.frames is not None

    def read(self):
        time.sleep(0.02)
        frame = next(self.frames, None)
        return frame is not None, frame

    def release(self):
        self.released = True

    def grab(self):
        return True

    def get(self, _):
        return -1

    def set(self, *_):
        return False


@pytest.fixture
def plug_in(monkeypatch, tmp_path):
    """Each attempt to open the camera gets the next stand-in."""
    monkeypatch.setattr(cameras, "DEVICES", tmp_path / "dev")
    cameras.DEVICES.mkdir()
    opened = []

    def plug(*stand_ins):
        queue = iter(stand_ins)
        monkeypatch.setattr(
            cv2, "VideoCapture", lambda address, _: opened.append(address) or next(queue, StandIn())
        )
        return opened

    return plug


def story(session, steps, source=0):
    """What is shown, with repeats left out, for that many changes."""
    with closing(session.watch(source)) as results:
        shown = (r.frame.notice or "".join(names(r.faces)) for r in itertools.islice(results, 600))
        return [
            state for state, _ in itertools.islice(itertools.groupby(filter(None, shown)), steps)
        ]


@linux_only
def test_a_missing_busy_or_forbidden_camera_is_told_apart(empty, plug_in, monkeypatch):
    plug_in()
    with pytest.raises(LiveRecogError, match=r"no camera.*live-recog demo"):
        next(empty.watch(0))
    (cameras.DEVICES / "video0").touch()
    with pytest.raises(LiveRecogError, match="busy"):
        next(empty.watch(0))
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(LiveRecogError, match="usermod -aG video"):
        next(empty.watch(0))


@linux_only
def test_a_stable_path_is_listed_and_opened(cast, plug_in, monkeypatch):
    opened = plug_in(StandIn(itertools.cycle(BEN)))
    device, link = (
        cameras.DEVICES / "video2",
        cameras.DEVICES / "v4l/by-id/usb-Acme_Cam-video-index0",
    )
    os.mkfifo(device)
    link.parent.mkdir(parents=True)
    link.symlink_to(device)
    found = SimpleNamespace(index=2, name="Acme Cam", path=str(device))
    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", lambda _: [found])
    assert cameras.list_cameras() == [cameras.Camera(2, "Acme Cam", link)]
    assert story(cast, 1, str(link)) == ["Ben"]
    assert opened == [str(device)]


def test_black_frames_at_the_start_are_waited_out_and_leaving_releases(cast, plug_in):
    camera = StandIn(itertools.chain([np.zeros_like(BEN[0])] * 25, itertools.cycle(BEN)))
    plug_in(camera)
    for result in cast.watch(0):
        assert result.frame.grey.mean() > 50
        break
    assert camera.released


def test_a_covered_camera_says_so(cast, plug_in):
    plug_in(StandIn(itertools.repeat(np.zeros_like(BEN[0]))))
    assert "black" in story(cast, 1)[0]


def test_infrared_grey_with_every_second_frame_dark(cast, plug_in):
    plug_in(
        StandIn(frame[:, :, 0] // dimmed for frame in itertools.cycle(BEN) for dimmed in (1, 5))
    )
    results = list(itertools.islice(cast.watch(0), 30))
    assert all(result.frame.grey.mean() > 50 for result in results)
    assert names(results[-1].faces) == ["Ben"]


def test_a_change_of_size_midway(cast, plug_in):
    plug_in(
        StandIn(itertools.chain(BEN, itertools.cycle([cv2.resize(f, (960, 720)) for f in BEN])))
    )
    last = list(itertools.islice(cast.watch(0), 50))[-1]
    assert (last.frame.grey.shape, names(last.faces)) == ((720, 960), ["Ben"])


def test_unplugged_and_plugged_in_again(cast, plug_in, caplog):
    first = StandIn(BEN)
    plug_in(first, StandIn(), StandIn(itertools.cycle(BEN)))
    assert story(cast, 3) == ["Ben", "The camera is disconnected. Reconnecting.", "Ben"]
    assert first.released
    assert caplog.messages[-1] == "The camera is back."


def test_a_frozen_frame_loses_its_name(cast, plug_in):
    plug_in(
        StandIn(itertools.chain(BEN, itertools.repeat(BEN[-1]))),
        StandIn(itertools.cycle(BEN[::-1])),
    )
    assert story(cast, 3) == ["Ben", "The camera is frozen on one frame. Reconnecting.", "Ben"]
