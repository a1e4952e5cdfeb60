"""Time and memory against the size of the gallery. The extra people are altered LFW faces."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks import clips, protocol
from benchmarks.speed import COMMAND, run_headless
from cascades.face import Portrait
from cascades.pose import Pose
from enroll.photos import read_photo
from live_recog import Session

_SNAPSHOTS = 10
# A child's peak memory starts from its parent's, so a small fresh parent is put in between.
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def extra_people(data: Path, session: Session) -> Iterator[list[Portrait]]:
    """One photo a person, jittered. Everyone is used once, then again stretched."""
    rng, aligner = np.random.default_rng(0), session.analyser.finder.aligner
    photos = {line.split("/")[0]: line for line in (data / "lfw/train.txt").read_text().split()}
    for stretch in (1.0, 1.2):
        for photo in photos.values():
            grey = cv2.resize(read_photo(data / "lfw" / photo), None, fx=stretch, fy=1.0)
            landmarks = aligner.align(grey, Pose(complex(80 * stretch, 80), 110 + 0j))[0]
            jitter = rng.normal(0, 1.5, (_SNAPSHOTS, 10)).view(complex)
            yield [Portrait.take(grey, landmarks + offsets) for offsets in jitter]


def time_and_memory(*arguments: object) -> tuple[float, float]:
    command = [sys.executable, "-c", _MEASURE, *COMMAND, *map(str, arguments)]
    seconds, megabytes = subprocess.run(command, capture_output=True, check=True).stdout.split()
    return float(seconds), float(megabytes)


def first_frame_s(video: Path, gallery: Path) -> float:
    began = time.perf_counter()
    options = ["--source", video, "--gallery", gallery, "--headless", "--jsonl", "-"]
    with subprocess.Popen([*COMMAND, "run", *options], stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        elapsed = time.perf_counter() - began
        process.terminate()
    return elapsed


def adding_while_running_s(session: Session, photos: Path) -> float:
    """As in a kiosk: from ten photos to a recogniser that knows them, with no start-up."""
    session.refitter.fresh()
    began = time.perf_counter()
    session.enroll("newer", photos)
    session.refitter.fresh()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--people", type=int, nargs="+", default=[5, 100, 1000, 10_000])
    options = parser.parse_args()
    data = options.data
    rows = protocol.read_protocol(data / "lfw")
    strangers = [data / "lfw" / row["path"] for row in rows if row["role"] == "probe"]
    with tempfile.TemporaryDirectory() as scratch:
        video, gallery = Path(scratch, "joined.mp4"), Path(scratch, "gallery.db")
        clips.join(data, video)
        session = clips.enroll_people(data, gallery)
        extras, enrolled = extra_people(data, session), 5
        for size in options.people:
            for number in range(enrolled, size):
                session.gallery.add(f"extra {number}", next(extras))
            enrolled = size
            found = session.identify_many(strangers)
            misnamed = sum(any(f.name for f in faces) for faces in found if isinstance(faces, list))
            rate, names = run_headless(video, gallery, runs=3)
            start_s = sorted(first_frame_s(video, gallery) for _ in range(3))[1]
            run_mb = time_and_memory("run", "--source", video, "--headless", "--gallery", gallery)[
                1
            ]
            add_s, add_mb = time_and_memory("enroll", "new", data / "orl/s1", "--gallery", gallery)
            running_s = adding_while_running_s(session, data / "orl/s2")
            session.forget("new")
            session.forget("newer")
            refit_s = first_frame_s(video, gallery)
            print(
                f"{size} people: {rate:.0f} frames a second, "
                f"{sum(map(bool, names)) / len(names):.0%} named; "
                f"first frame {start_s:.2f} s; adding one {add_s:.2f} s, "
                f"or {running_s:.2f} s in a running program; "
                f"first frame after forgetting them {refit_s:.1f} s; "
                f"{max(run_mb, add_mb):.0f} MB; "
                f"{misnamed} of {len(strangers)} strangers named",
                flush=True,
            )


if __name__ == "__main__":
    main()
