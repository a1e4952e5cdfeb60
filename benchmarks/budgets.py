"""The costs that a kiosk feels: delay, processor share, 1080p, start-up, batches and memory."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, cycle, islice, repeat
from pathlib import Path

import cv2
import numpy as np

from benchmarks import clips
from benchmarks.speed import COMMAND
from cascades.arrays import Array
from cascades.threads import one_blas_thread
from live_recog import FrameResult, Session
from live_recog.overlay.labels import draw_result
from live_recog.video.recorded import Pictures, Recording, video_pictures
from live_recog.video.replay import as_camera
from live_recog.video.writer import VideoWriter


def wall_s(*arguments: object, runs: int = 5) -> float:
    """The median time of a whole command."""
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, check=True)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def _recording(pictures: Callable[[], Iterator[Array]]) -> Recording:
    def generate() -> Pictures:
        yield from pictures()

    return Recording(generate, 30.0)


def _empty_room(data: Path) -> list[Array]:
    """A clip's first frame with the person painted out, and fresh sensor noise on each frame."""
    room = next(clips.pictures_of(data / "clips/D/night.mkv")).copy()
    room[:, 190:470] = room[:, 189:190]
    rng = np.random.default_rng(0)
    return [(room + rng.normal(0, 2, room.shape)).clip(0, 255).astype(np.uint8) for _ in range(15)]


def newcomer_delays_s(data: Path, session: Session) -> tuple[list[float], list[float]]:
    """On a live source, from the first frame with a person to their box and to their name."""
    room, boxed, named = _empty_room(data), [], []
    for number, (person, own) in enumerate(clips.clips_by_person(data).items()):
        for clip in own[1:]:
            frames = list(clips.pictures_of(clip))
            lead = 10 + (number + len(boxed)) % 5  # arrivals at every phase of the search
            script = _recording(lambda: chain(islice(cycle(room), lead), frames))  # noqa: B023
            arrived = box_s = None
            for result in session.watch(as_camera(script)):
                if arrived is None and not any(result.frame.bgr is empty for empty in room):
                    arrived = result.frame.captured_at
                if arrived and result.main_face:
                    box_s = box_s or time.time() - arrived
                    if result.main_face.name == person:
                        boxed.append(box_s)
                        named.append(time.time() - arrived)
                        break
    return boxed, named


def one_face_ms(photos: list[Path], session: Session) -> float:
    """To measure its texture and project it, one face at a time."""
    times, portraits = [], [session.identify(photo)[0].snapshots[0] for photo in photos]
    with one_blas_thread():
        for portrait in portraits * 5:
            began = time.perf_counter()
            session.analyser.background.encode([replace(portrait)])
            times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def hdr_costs(video: Path, gallery: Path) -> Iterator[str]:
    """Ten seconds of 1080p HEVC, in 8 bits and in 10-bit HLG as phones record it."""
    hlg = "yuv420p10le -color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc"
    for title, coding in (("ordinary", "yuv420p"), ("HDR", hlg)):
        coded = video.with_stem(title)
        options = f"-t 10 -s 1920x1080 -c:v libx265 -preset ultrafast -pix_fmt {coding}".split()
        subprocess.run(["ffmpeg", "-i", video, *options, coded], check=True, capture_output=True)
        run_s = wall_s("run", "--headless", "--source", coded, "--gallery", gallery, runs=3)
        yield f"10 s of {title} 1080p video: {run_s:.1f} s"


def own_loop_ms(video: Path, session: Session) -> dict[str, float]:
    """Processor time a frame, decoding included, through each Python interface."""

    def pushed() -> Iterator[FrameResult]:
        capture, tracker = cv2.VideoCapture(video), session.tracker()
        while (read := capture.read())[0]:
            yield tracker.update(read[1], capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)

    loops = {
        "watch(path)": lambda: session.watch(video),
        "watch(VideoCapture)": lambda: session.watch(cv2.VideoCapture(video)),
        "tracker().update": pushed,
    }
    costs = defaultdict(list)
    for title, loop in [*loops.items()] * 5:
        began, frames = time.process_time(), sum(1 for _ in loop())
        costs[title].append(1000 * (time.process_time() - began) / frames)
    return {title: round(statistics.median(each), 2) for title, each in costs.items()}


def core_share(source: Recording, session: Session) -> float:
    began = (0.0, 0.0)
    for result in islice(session.watch(as_camera(source)), 450):
        if result.frame.index == 30:
            began = time.process_time(), time.perf_counter()
    return (time.process_time() - began[0]) / (time.perf_counter() - began[1])


def crowd_rate(data: Path, session: Session, video: Path) -> tuple[float, float]:
    """Eight clips tiled into 1080p, decoded, labelled and drawn. Also the mean count of faces."""
    chosen = [clip for own in clips.clips_by_person(data).values() for clip in own[:2]][:8]
    tiles = []
    for clip in chosen:
        frames = [cv2.resize(f[:360, 160:480], (480, 540)) for f in clips.pictures_of(clip)]
        tiles.append(cycle(frames + frames[::-1]))
    with closing(VideoWriter(video, 30.0)) as writer:
        for index in range(300):
            row = [next(tile) for tile in tiles]
            writer.write(np.vstack([np.hstack(row[:4]), np.hstack(row[4:])]), index / 30)
    began, faces = time.perf_counter(), []
    for result in session.watch(video):
        draw_result(result)
        faces.append(sum(face.score is not None for face in result.faces))
    return len(faces) / (time.perf_counter() - began), statistics.mean(faces)


def memory_mb(video: Path, session: Session) -> list[int]:
    """At every 20,000th of 100,000 frames."""
    endless = _recording(lambda: chain.from_iterable(map(clips.pictures_of, repeat(video))))
    results = islice(session.watch(endless), 100_000)
    return [round(resident_mb()) for result in results if result.frame.index % 20_000 == 19_999]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--long", action="store_true", help="also play 100,000 frames")
    options = parser.parse_args()
    data = options.data
    cv2.setNumThreads(1)  # as the commands do
    with tempfile.TemporaryDirectory() as scratch:
        video, gallery = Path(scratch, "joined.mp4"), Path(scratch, "five.db")
        clips.join(data, video)
        session = clips.enroll_people(data, gallery)
        for title, delays in zip(("boxed", "named"), newcomer_delays_s(data, session), strict=True):
            print(
                f"newcomer {title}: median {statistics.median(delays):.2f} s, "
                f"worst {max(delays):.2f} s"
            )
        gatech = sorted(data.glob("gatech/*/*.jpg"))
        print(f"measuring one face: {one_face_ms(gatech[::5], session):.2f} ms")
        print("ms of processor time a frame:", own_loop_ms(video, session))
        one_face = Recording(lambda: video_pictures(str(video), "joined"), 30.0)
        room = _empty_room(data)
        for title, source in (
            ("one face", one_face),
            ("empty room", _recording(lambda: cycle(room))),
        ):
            print(f"{title}: {core_share(source, session):.1%} of a core")
        rate, faces = crowd_rate(data, session, Path(scratch, "crowd.mp4"))
        print(f"1080p, drawn: {rate:.0f} frames a second, with {faces:.1f} faces")
        print(f"--help: {wall_s('--help'):.2f} s")
        photos = sorted(data.glob("nuaa/*/*/*.jpg")) + gatech
        batch_s = wall_s("identify", *photos, "--json", "--gallery", gallery, runs=3)
        print(f"identify: {len(photos) / batch_s:.0f} photos a second, start-up included")
        report_s = wall_s(
            "report", "--tree", data / "gatech", "--output", video.with_suffix(".html"), runs=3
        )
        print(f"report on gatech: {report_s:.1f} s", *hdr_costs(video, gallery), sep="\n")
        if options.long:
            print("memory over 100,000 frames, MB:", memory_mb(video, session))


if __name__ == "__main__":
    main()
