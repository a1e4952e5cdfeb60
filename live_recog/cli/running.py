"""The commands that play a source: run, demo and kiosk; and cameras, which lists them."""

import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cascades.errors import LiveRecogError
from live_recog.cli import options
from live_recog.cli.options import DEFAULT_PORT, DetectorName, FeaturesName, open_session
from live_recog.cli.outputs import check_output, starts_with
from live_recog.cli.terminal import count, say

if TYPE_CHECKING:
    from collections.abc import Iterable

    from live_recog.results import FrameResult

_DEMO_VIDEO = Path("live-recog-demo.mp4")


def run(
    source: options.SourceText = "0",
    headless: options.Headless = False,
    jsonl: Annotated[
        str | None, Option(metavar="FILE|-", help="Write one line of JSON a frame.")
    ] = None,
    output: options.OutputVideo = None,
    record_visits: options.RecordVisits = False,
    mqtt: options.Mqtt = None,
    strictness: options.Strictness = None,
    detector: options.Detector = DetectorName.cascade,
    yunet_model: options.YunetModel = None,
    features: options.Features = FeaturesName.texture,
    gallery: options.GalleryFile = None,
) -> None:
    """Recognise people live."""
    from live_recog.announcing import announcing, open_listeners
    from live_recog.recorder import could_be_ours
    from live_recog.sources.opening import camera_device, open_source
    from live_recog.window.screen import has_screen

    session = open_session(gallery, detector, yunet_model, strictness, features)
    check_output(output, could_be_ours, source, session.gallery.path)
    check_output(jsonl, starts_with(b'{"frame"'), source, session.gallery.path, output)
    with ExitStack() as stack:
        opened = stack.enter_context(closing(open_source(source, "fast" if headless else "paced")))
        if not headless and not has_screen():
            raise LiveRecogError(
                f"There is no screen. Run: live-recog run --headless --source {source}"
            )
        if not session.refitter.fresh().names:
            say("Nobody is enrolled yet, so every face is unknown. Run: live-recog enroll NAME")
        listeners = open_listeners(stack, session.gallery, record_visits, mqtt)
        if headless and not (jsonl or output):
            listeners.append(
                lambda e: print(
                    f"{e.time:%H:%M:%S}  {e.kind:9}  {e.name or '(stranger)'}", flush=True
                )
            )
        results = stack.enter_context(closing(session.watch(opened)))
        if listeners:
            results = stack.enter_context(closing(announcing(results, listeners)))
        if not headless:
            from live_recog.window.showing import show

            mirrored = camera_device(source) is not None
            results = stack.enter_context(closing(show(results, session, mirrored)))
        _write(results, opened.fps, jsonl, output)


def demo(
    headless: options.Headless = False,
    output: options.OutputVideo = None,
    kiosk: Annotated[bool, Option("--kiosk", help="Show the kiosk instead.")] = False,
    port: options.Port = DEFAULT_PORT,
    no_browser: options.NoBrowser = False,
) -> None:
    """See it work, with no camera and no network."""
    from live_recog.demo.scene import CAST, QUEUE, enroll_cast, scene
    from live_recog.recorder import could_be_ours
    from live_recog.window.screen import has_screen

    check_output(output, could_be_ours)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        session = open_session(Path(scratch, "demo.db"))
        enroll_cast(session)
        say(f"Enrolled {', '.join(CAST)}. Playing other photos of them, among strangers.")
        if kiosk:
            from live_recog.kiosk.serving import serve
            from live_recog.sources.replay import as_camera

            serve(session, as_camera(scene(QUEUE)), "127.0.0.1", port, not (no_browser or headless))
            return
        windowed = not headless and has_screen()
        source = scene(paced=windowed)
        results = stack.enter_context(closing(session.watch(source)))
        if windowed:
            from live_recog.window.showing import show

            results = stack.enter_context(closing(show(results, session, False, panel=True)))
        elif output is None:
            output = _DEMO_VIDEO
        _write(results, source.fps, None, output)


def kiosk(
    source: options.SourceText = "0",
    host: Annotated[
        str, Option(help="On any other address, every page needs the token.")
    ] = "127.0.0.1",
    port: options.Port = DEFAULT_PORT,
    no_browser: options.NoBrowser = False,
    record_visits: options.RecordVisits = False,
    mqtt: options.Mqtt = None,
    strictness: options.Strictness = None,
    detector: options.Detector = DetectorName.cascade,
    yunet_model: options.YunetModel = None,
    gallery: options.GalleryFile = None,
) -> None:
    """Serve a full-screen page where visitors are greeted and can add themselves."""
    from live_recog.kiosk.serving import serve
    from live_recog.sources.opening import open_source

    session = open_session(gallery, detector, yunet_model, strictness)
    serve(session, open_source(source, "camera"), host, port, not no_browser, record_visits, mqtt)


def cameras() -> None:
    """List this machine's cameras."""
    from live_recog.sources.cameras import list_cameras

    found = list_cameras()
    for camera in found:
        print(f"{camera.index}  {camera.name}  {camera.stable_path or ''}".rstrip())
    if not found:
        say("No camera was found. Plug one in, or run: live-recog demo")


def _write(
    results: "Iterable[FrameResult]", fps: float, jsonl: str | None, output: Path | None
) -> None:
    with ExitStack() as stack:
        if output:
            from live_recog.overlay.labels import draw_result
            from live_recog.recorder import Recorder

            recorder = stack.enter_context(closing(Recorder(output, fps)))
        lines = None
        if jsonl:
            lines = (
                sys.stdout
                if jsonl == "-"
                else stack.enter_context(open(jsonl, "w", encoding="utf-8"))
            )
        began, frames, names = 0.0, 0, Counter[str]()
        for result in results:
            began = began or time.perf_counter()  # the first frame waits for start-up
            frames += 1
            names.update(face.name for face in result.faces if face.name)
            if lines:
                print(json.dumps(result.to_json()), file=lines, flush=True)
            if output:
                recorder.write(draw_result(result), result.frame.time_s)
        rate = max(frames - 1, 0) / (time.perf_counter() - began)
    named = ", ".join(name for name, _ in names.most_common(8)) or "nobody"
    say(f"{count(frames, 'frame')} at {rate:.0f} a second. Named: {named}.")
    if output:
        say(f"Wrote {output.absolute()}")
