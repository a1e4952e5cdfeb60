"""The whole loop's frame rate beside the peers', in one run, on any video."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_info

from benchmarks import clips
from benchmarks.peer_environment import ask_peers

COMMAND = (sys.executable, "-m", "live_recog")

_ROUNDS = 7


def run_headless(video: Path, gallery: Path, runs: int = 5) -> tuple[float, list[set[str]]]:
    """The median rate that `run` reports, which leaves start-up out, and each frame's names."""
    rates = []
    with tempfile.TemporaryDirectory() as scratch:
        lines = Path(scratch, "frames.jsonl")
        for _ in range(runs):
            options = ["--source", video, "--gallery", gallery, "--headless", "--jsonl", lines]
            done = subprocess.run(
                [*COMMAND, "run", *options], capture_output=True, text=True, check=True
            )
            rates += map(float, re.findall(r"at (\d+) a second", done.stderr))
        frames = map(json.loads, lines.read_text().splitlines())
        return statistics.median(rates), [{f["name"] for f in r["faces"]} - {None} for r in frames]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds clips/ and the YuNet model")
    parser.add_argument("--video", type=Path, help="in place of the joined clips")
    parser.add_argument("--gallery", type=Path, help="in place of the clips' five people")
    options = parser.parse_args()
    data = options.data.absolute()
    with tempfile.TemporaryDirectory() as scratch:
        video = (options.video or Path(scratch, "joined.mp4")).absolute()
        truth = None if options.video else clips.join(data, video)
        gallery = (
            options.gallery or clips.enroll_people(data, Path(scratch, "five.db")).gallery.path
        )
        rates, pairs = ask_peers("speed", video), []
        for _ in range(_ROUNDS):  # in turns, since a shared machine's speed drifts
            yunet = ask_peers("yunet", video, data / "face_detection_yunet_2023mar.onnx")
            rate, names = run_headless(video, gallery, runs=1)
            pairs.append((rate, yunet["rate"]))
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    rates[f"YuNet detection alone, OpenCV {yunet['version']}"] = theirs
    print("OpenBLAS kernel:", *{pool.get("architecture") for pool in threadpool_info()} - {None})
    print("ratio to YuNet in each round:", *(f"{one / other:.2f}" for one, other in pairs))
    for peer, rate in rates.items():
        print(f"{peer:42}{rate:8.1f} frames a second; live-recog is {ours / rate:.1f}x")
    print(
        f"{'live-recog':42}{ours:8.1f}, "
        f"with a name on {sum(map(bool, names)) / len(names):.1%} of frames"
    )
    if truth:
        wrong = sum(bool(found - {person}) for found, person in zip(names, truth, strict=True))
        print(f"frames with a wrong name: {wrong} of {len(truth)}")


if __name__ == "__main__":
    main()
