"""Where a frame's processor time goes, on the joined clips."""

import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import cv2

from benchmarks import clips
from benchmarks.tally import data_folder
from cascades.aligner import Aligner
from cascades.haar import HaarDetector
from live_recog.eigenfaces.background import Background
from live_recog.liveness.sheet import Sheet
from live_recog.recognition.recogniser import Recogniser
from live_recog.video.opening import open_camera
from live_recog.video.recorded import Recording
from live_recog.video.settings import CameraSettings

_STAGES = {
    "decoding": (Recording, "_decode"),
    "detecting": (HaarDetector, "detect"),
    "aligning": (Aligner, "align"),
    "measuring": (Background, "encode"),
    "signs of life": (Sheet, "add"),
    "matching": (Recogniser, "decide"),
}


def main() -> None:
    data = data_folder(__doc__)
    cv2.setNumThreads(1)  # as the commands do
    seconds: dict[str, float] = dict.fromkeys(_STAGES, 0.0)
    calls: Counter[str] = Counter()

    def clock(stage: str, owner: type, name: str) -> None:
        method = getattr(owner, name)

        def timed(*arguments: Any, **options: Any) -> Any:
            began = time.thread_time()
            result = method(*arguments, **options)
            seconds[stage] += time.thread_time() - began
            calls[stage] += 1
            return result

        setattr(owner, name, timed)

    with tempfile.TemporaryDirectory() as scratch:
        video = Path(scratch, "joined.mp4")
        clips.join(data, video)
        session = clips.enroll_people(data, Path(scratch, "five.db"))
        for stage, (owner, name) in _STAGES.items():
            clock(stage, owner, name)
        began = time.process_time()
        frames = sum(
            1 for _ in session.watch(open_camera(CameraSettings(str(video)), "fast", colour=False))
        )
        seconds["the rest"] = time.process_time() - began - sum(seconds.values())
    for stage, spent in seconds.items():
        each = f", {1000 * spent / calls[stage]:.2f} ms a call" if calls[stage] > 1 else ""
        print(f"{stage}: {1000 * spent / frames:.2f} ms a frame{each}")


if __name__ == "__main__":
    main()
