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
from itertools import chain, cycle, islice, repeat
from pathlib import Path

import cv2
import numpy as np

from benchmarks import clips
from benchmarks.speed import COMMAND
from cascades.arrays import Array
from live_recog import FrameResult, Session
from live_recog.overlay.labels import draw_result
from live_recog.pipeline import Pipeline
from live_recog.recognition.recogniser import Recogniser
from live_recog.video.opening import open_source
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


def oldest_frame_when_slowed(video: Path, session: Session) -> float:
    """In frames, when every frame's processing is made to take 0.2 s more."""

    def slowly() -> Recogniser:
        time.sleep(0.2)
        return session.refitter.latest()

    with closing(open_source(video, "camera")) as source:
        results = islice(
            Pipeline(session.analyser, slowly, "slow").play(source),
            150,
        )
        return 30 * max(time.time() - result.frame.captured_at for result in results)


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
        print(
            f"oldest frame shown when slowed: {oldest_frame_when_slowed(video, session):.1f} frames"
        )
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
        photos = sorted(data.glob("nuaa/*/*/*.jpg")) + sorted(data.glob("gatech/*/*.jpg"))
        batch_s = wall_s("identify", *photos, "--json", "--gallery", gallery, runs=3)
        print(f"identify: {len(photos) / batch_s:.0f} photos a second, start-up included")
        if options.long:
            print("memory over 100,000 frames, MB:", memory_mb(video, session))


if __name__ == "__main__":
    main()
