"""Playing sources for `run` and `demo`, with the listeners that write its results."""

import json
import sys
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import TextIO

from live_recog.cli.outputs import Output
from live_recog.cli.terminal import count
from live_recog.events.presence import Event
from live_recog.overlay.labels import draw_result
from live_recog.pipeline import Listener
from live_recog.results import FrameResult
from live_recog.session import Session
from live_recog.several import play_together
from live_recog.video.frame import Source
from live_recog.video.settings import CameraSettings
from live_recog.video.writer import VideoWriter


class EventLines(Listener):
    def __init__(self, with_camera: bool) -> None:
        self._with_camera = with_camera

    def on_event(self, event: Event) -> None:
        who = (event.name or "(stranger)") + f"  at {event.camera}" * self._with_camera
        print(f"{event.time:%H:%M:%S}  {event.kind:9}  {who}", flush=True)


class JsonLines(Listener):
    """With no `output`, it prints. A file is opened at the first frame, so that a source which
    fails at once does not cost an earlier output.
    """

    def __init__(self, output: Output | None, stack: ExitStack) -> None:
        self._output, self._stack = output, stack
        self._file: TextIO = sys.stdout

    def on_frame(self, result: FrameResult) -> None:
        if self._output:
            self._file, self._output = self._stack.enter_context(self._output.growing()), None
        print(json.dumps(result.to_json()), file=self._file, flush=True)


class LabelledVideo(Listener):
    """Once it has a frame, the video is finished and kept, whatever ends the run."""

    def __init__(self, output: Output, fps: float, stack: ExitStack) -> None:
        self._output, self._fps, self._stack = output, fps, stack
        self._writer: VideoWriter | None = None

    def on_frame(self, result: FrameResult) -> None:
        picture, time_s = draw_result(result), result.frame.time_s
        if self._writer:
            self._writer.write(picture, time_s)
            return
        with ExitStack() as files:
            draft = files.enter_context(self._output.draft())
            self._writer = VideoWriter(draft, self._fps, self._output.shown)
            files.enter_context(closing(self._writer)).write(picture, time_s)
            self._stack.callback(files.pop_all().close)


def play(
    session: Session, cameras: Mapping[CameraSettings, Source], listeners: list[Listener]
) -> str:
    """Until the sources end or the window is closed. Returns a line that sums it up."""
    began, frames, names = 0.0, 0, Counter[str]()
    pipelines = [session.tracker(each.name, listeners, each.scene) for each in cameras]
    with closing(play_together(list(zip(pipelines, cameras.values(), strict=True)))) as results:
        for result in results:
            began = began or time.perf_counter()  # the first frame waits for start-up
            frames += 1
            names.update(face.name for face in result.faces if face.name)
        rate = max(frames - 1, 0) / (time.perf_counter() - began)
    named = ", ".join(name for name, _ in names.most_common(8)) or "nobody"
    return f"{count(frames, 'frame')} at {rate:.0f} a second. Named: {named}."
