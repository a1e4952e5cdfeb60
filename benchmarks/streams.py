"""Real RTSP cameras: one on a small share of a core, and sixteen in one process."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks import clips
from benchmarks.servers import RtspServer, as_a_camera_would
from benchmarks.speed import COMMAND

# Linux shares a core between threads. So that ours together get one share, they have their own
# session, and so has each busy loop. That needs the scheduler's autogroups, which are the default.
_BUSY = [sys.executable, "-c", "while True: pass"]


@contextmanager
def running(command: list, core: int | None, **options: object) -> Iterator[subprocess.Popen]:
    pin = [] if core is None else ["taskset", "-c", str(core)]
    with subprocess.Popen([*pin, *map(str, command)], start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def watch(urls: list[str], gallery: Path, seconds: float, core: int | None = None) -> tuple:
    """The frames that `run` prints from its first on, its share of a core, and its megabytes."""
    command = [*COMMAND, "run", "--headless", "--jsonl", "-", "--gallery", gallery]
    with running(
        command + [f"--source={url}" for url in urls], core, stdout=subprocess.PIPE
    ) as run:
        frames, process = [json.loads(run.stdout.readline())], psutil.Process(run.pid)
        began, used = time.monotonic(), sum(process.cpu_times()[:2])
        while time.monotonic() < began + seconds:
            frames.append(json.loads(run.stdout.readline()))
        share = (sum(process.cpu_times()[:2]) - used) / (time.monotonic() - began)
        return frames, share, process.memory_info().rss / 1e6


def is_named(frame: dict) -> bool:
    return any(face["name"] for face in frame["faces"])


def small_machine(url: str, gallery: Path, parts: int, seconds: float) -> str:
    core = max(os.sched_getaffinity(0))
    with ExitStack() as stack:
        for _ in range(parts - 1):
            stack.enter_context(running(_BUSY, core))
        frames, share, _ = watch([url], gallery, seconds, core)
    return (
        f"1/{parts} of a core ({share:.1%} used): {len(frames) / seconds:.1f} frames a second, "
        f"{statistics.mean(map(is_named, frames)):.1%} named"
    )


def many_cameras(urls: list[str], gallery: Path, seconds: float) -> str:
    frames, share, megabytes = watch(urls, gallery, seconds)
    by_camera = defaultdict(list)
    for frame in frames:
        by_camera[frame["camera"]] += [frame] * ("notice" not in frame)
    delays = [
        next((f["time"] for f in own if is_named(f)), seconds) - own[0]["time"]
        for own in by_camera.values()
    ]
    return (
        f"{len(by_camera)} cameras: at least {min(map(len, by_camera.values())) / seconds:.1f} "
        f"frames a second each, {statistics.mean(map(is_named, frames)):.1%} named, the last "
        f"{max(delays):.2f} s after its first frame; {share:.0%} of a core, {megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", type=int, nargs="*", default=[8, 16], help="of a core")
    parser.add_argument("--cameras", type=int, nargs="*", default=[16])
    parser.add_argument("--seconds", type=float, default=44, help="the joined clips last 44")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder, gallery = Path(scratch), Path(scratch, "five.db")
        clips.enroll_people(options.data, gallery)
        clips.join(options.data, folder / "joined.mp4")
        server = RtspServer(folder)
        stack.callback(server.stop)
        rates = [
            as_a_camera_would(folder / "joined.mp4", folder / f"{n}.mp4", fps=n) for n in (30, 15)
        ]
        server.start(rates)
        time.sleep(2)
        for parts in options.parts:
            print(small_machine(server.url(0), gallery, parts, options.seconds), flush=True)
        for count in options.cameras:
            print(many_cameras([server.url(1)] * count, gallery, options.seconds), flush=True)


if __name__ == "__main__":
    main()
