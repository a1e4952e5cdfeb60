"""The Python interface, the programs in examples/ and the snippets in the docs."""

import re
import runpy
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

import live_recog
from cascades.threads import one_blas_thread
from live_recog import LiveRecogError, compare, draw_labels
from live_recog.demo.scene import CAST, FACES
from live_recog.video.opening import open_source
from tests.support import ROOT, EventList, names, photo_of, room, standing, turning, write_video

WALK = [*standing("Ada", 20), *standing("stranger", 20), *standing("Cleo", 20)]


def summary(results):
    return [(round(r.frame.time_s, 3), [face.to_json() for face in r.faces]) for r in results]


def test_every_way_of_giving_frames_gives_the_same_results(cast):
    video = write_video("walk.avi", WALK)
    expected, capture = summary(cast.watch(video)), cv2.VideoCapture(video)
    frames = [result.frame.bgr for result in cast.watch(video)]
    assert [faces[0]["name"] for _, faces in expected[19::20]] == ["Ada", None, "Cleo"]
    assert summary(cast.watch(capture)) == expected
    assert capture.isOpened()
    assert summary(cast.watch(frames)) == summary(cast.watch(iter(frames))) == expected
    tracker = cast.tracker()
    assert summary(tracker.update(frame, n / 30) for n, frame in enumerate(frames)) == expected


@pytest.mark.parametrize("conversion", [cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2BGRA])
def test_a_caller_may_reuse_one_buffer_of_any_layout(cast, conversion):
    tracker, buffer, found = cast.tracker(), cv2.cvtColor(WALK[0], conversion), []
    for n, frame in enumerate(WALK):
        result = tracker.update(cv2.cvtColor(frame, conversion, buffer), n / 30)
        assert draw_labels(buffer, result.faces).shape == (480, 640, 3)
        found.append(result)
        buffer[:] = 0
    assert summary(found) == summary(cast.watch(WALK))


def test_leaving_the_loop_takes_no_further_frame_from_the_caller(cast):
    frames = iter(WALK)
    next(cast.watch(frames))
    assert next(frames) is WALK[1]


def test_a_clock_that_goes_back_starts_afresh(cast):
    tracker = cast.tracker()
    for start in (100, 0):
        for n, frame in enumerate(WALK[:20] if start else [room()] * 5 + WALK[40:]):
            result = tracker.update(frame, start + n / 30)
    assert names(result.faces) == ["Cleo"]


def test_cameras_share_a_recogniser_and_nothing_else(cast):
    events = EventList()
    with cast.tracker("door", [events]) as door, cast.tracker("hall", [events]) as hall:
        for n in range(20):
            seen = door.update(WALK[n], n / 30), hall.update(WALK[40 + n], n / 30)
    assert [(r.camera, names(r.faces)) for r in seen] == [("door", ["Ada"]), ("hall", ["Cleo"])]
    assert sorted((event.camera, event.kind, event.name) for event in events) == [
        ("door", "arrival", "Ada"),
        ("door", "departure", "Ada"),
        ("hall", "arrival", "Cleo"),
        ("hall", "departure", "Cleo"),
    ]


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda session: session.tracker().update(None, 0), "uint8"),
        (lambda session: session.tracker().update(WALK[0] / 255, 0), "uint8"),
        (lambda session: session.tracker().update(WALK[0], float("nan")), "seconds"),
        (lambda session: next(session.watch(cv2.VideoCapture())), "not open"),
        (lambda session: next(session.watch(WALK, fps=0)), "frames a second"),
        (lambda session: next(session.watch(WALK[0])), "identify"),
        (lambda session: next(session.watch(None)), "camera number"),
        (lambda _: compare(photo_of("Ada"), room()), "No face"),
        (lambda _: compare(photo_of("Ada"), room(("Ada", 50, 99), ("Ben", 400, 99))), "several"),
        (lambda _: compare(photo_of("Ada"), "missing.jpg"), "missing.jpg"),
    ],
)
def test_misuse_names_its_cause(cast, misuse, words):
    with pytest.raises(LiveRecogError, match=words):
        misuse(cast)


@settings(max_examples=6)
@given(st.permutations([0, 0, 1, 1, 2, 2]))
def test_overlapping_loops_leave_the_thread_pools_as_they_found_them(cast, order):
    def pools():
        return cv2.getNumThreads(), [pool["num_threads"] for pool in threadpool_info()]

    with threadpool_limits(2):
        before, started = pools(), set()
        loops = [cast.watch(WALK), cast.watch(WALK), cast.identify_many([photo_of("Ada")] * 3)]
        for n in order:
            loops[n].close() if n in started else next(loops[n])
            started ^= {n}
            assert 2 in started or pools() == before  # also in the body of a `watch` loop
        assert pools() == before


def test_blas_can_be_held_from_any_thread_whichever_held_it_first():
    def held():
        with one_blas_thread():
            return {
                pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]
            }

    with ThreadPoolExecutor(1) as other:
        assert held() | other.submit(held).result() | held() <= {1}


def test_a_sighting_gives_its_crop_landmarks_and_coefficients(cast):
    still = cast.identify(WALK[19])[0]
    moving = list(cast.watch(WALK[:20]))[-1].main_face
    assert np.abs(moving.landmarks - still.landmarks).max() < 4
    (left_eye, right_eye, nose, *_), (x, y, width, _) = still.landmarks, still.box
    assert x < left_eye[0] < nose[0] < right_eye[0] < x + width
    assert y < left_eye[1] < nose[1]
    rebuilt = cast.eigenfaces.rebuild(still.coefficients)
    assert still.crop.shape == (64, 64)
    assert np.corrcoef(rebuilt, still.crop.ravel())[0, 1] > 0.95


def test_two_photos_are_compared_with_no_gallery():
    same = compare(photo_of("Ada", 1), photo_of("Ada", 2))
    assert same == compare(photo_of("Ada", 2), photo_of("Ada", 1))
    assert (same.same, compare(photo_of("Ada"), photo_of("Cleo")).same) == (True, False)
    assert not Path("gallery.db").exists()


def test_crops_come_with_their_names(cast):
    crops, who = cast.crops()
    assert (crops.shape, sorted(set(who))) == ((len(who), 64, 64), sorted(CAST))
    assert (
        cv2.absdiff(crops[who.index("Ada")], cast.identify(photo_of("Ada", 1))[0].crop).mean() < 2
    )
    assert set(cast.crops(FACES)[1]) == {each.name for each in FACES.iterdir() if each.is_dir()}


@pytest.fixture
def shown(monkeypatch):
    """A video stands in for the camera, and a list for the screen."""
    video, pictures, real = write_video("camera.avi", turning("Ada", 40)), [], cv2.VideoCapture
    monkeypatch.setattr("live_recog.session.open_source", lambda _: open_source(video))
    monkeypatch.setattr(cv2, "imshow", lambda _, picture: pictures.append(picture))
    monkeypatch.setattr(cv2, "waitKey", lambda _: -1)

    class Opener(type):  # a real subclass of VideoCapture crashes Python when it is collected
        def __call__(cls, source, *options):
            return real(video if source == 0 else source, *options)

        def __instancecheck__(cls, instance):
            return isinstance(instance, real)

    monkeypatch.setattr(cv2, "VideoCapture", Opener("VideoCapture", (), {}))
    return pictures


@pytest.mark.parametrize("arguments", [[], ["camera.avi"]])
def test_the_examples_run(cast, shown, monkeypatch, capsys, arguments):
    def run_example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        return runpy.run_path(ROOT / "examples" / name)

    assert run_example("own_loop.py", *arguments)["result"].main_face
    assert len(shown) == 40
    run_example("attendance.py", *arguments)
    run_example("eigenface_study.py", *[str(FACES)] * len(arguments))
    printed = capsys.readouterr().out
    assert re.search(r"Ada: came at \d\d:\d\d\nBen: absent.*hold 95%", printed, re.DOTALL)
    assert cv2.imread("eigenfaces.png").std() > 20


def test_the_snippets_in_the_docs_run(cast, shown, capsys):
    for name, number in (("ada1.jpg", 1), ("ada2.jpg", 3), ("party.jpg", 2)):
        shutil.copy(photo_of("Ada", number), name)
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    for snippet in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(snippet, {})
    assert "arrival Ada" in capsys.readouterr().out
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert all(name in manual and getattr(live_recog, name) for name in live_recog.__all__)
