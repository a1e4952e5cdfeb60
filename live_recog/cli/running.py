"""The commands that play a source: run, demo and kiosk; and cameras, which lists them."""

import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cascades.errors import LiveRecogError
from live_recog.cli import options
from live_recog.cli.options import DEFAULT_PORT, DetectorName, FeaturesName, open_session
from live_recog.cli.outputs import Output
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
    force: options.Force = False,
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
    from live_recog.sources.opening import camera_device, open_source
    from live_recog.window.screen import has_screen

    session = open_session(gallery, detector, yunet_model, strictness, features)
    in_use = source, session.gallery.path
    video = Output(output, "video", force, *in_use) if output else None
    lines = Output(jsonl, "lines", force, *in_use, output) if jsonl and jsonl != "-" else None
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
        _write(results, opened.fps, video, lines, print_lines=jsonl == "-")


def demo(
    headless: options.Headless = False,
    output: options.OutputVideo = None,
    force: options.Force = False,
    kiosk: Annotated[bool, Option("--kiosk", help="Show the kiosk instead.")] = False,
    port: options.Port = DEFAULT_PORT,
    no_browser: options.NoBrowser = False,
) -> None:
    """See it work, with no camera and no network."""
    from live_recog.demo.scene import CAST, QUEUE, enroll_cast, scene
    from live_recog.window.screen import has_screen

    windowed = not headless and has_screen()
    output = output or (None if windowed or kiosk else _DEMO_VIDEO)
    video = Output(output, "video", force) if output else None
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        session = open_session(Path(scratch, "demo.db"))
        enroll_cast(session)
        say(f"Enrolled {', '.join(CAST)}. Playing other photos of them, among strangers.")
        if kiosk:
            from live_recog.kiosk.serving import Listening, serve
            from live_recog.sources.replay import as_camera

            serve(
                session, as_camera(scene(QUEUE)), Listening(port=port), not (no_browser or headless)
            )
            return
        source = scene(paced=windowed)
        results = stack.enter_context(closing(session.watch(source)))
        if windowed:
            from live_recog.window.showing import show

            results = stack.enter_context(closing(show(results, session, False, panel=True)))
        _write(results, source.fps, video)


def kiosk(
    source: options.SourceText = "0",
    host: Annotated[
        str, Option(help="Any other address is served over HTTPS, and needs the printed links.")
    ] = "127.0.0.1",
    port: options.Port = DEFAULT_PORT,
    tls_cert: Annotated[Path | None, Option(metavar="FILE", help="Your own certificate.")] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="Its private key.")] = None,
    no_tls: Annotated[bool, Option("--no-tls", help="Plain HTTP, for a proxy.")] = False,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="Where browsers reach that proxy.")
    ] = None,
    no_browser: options.NoBrowser = False,
    record_visits: options.RecordVisits = False,
    mqtt: options.Mqtt = None,
    strictness: options.Strictness = None,
    detector: options.Detector = DetectorName.cascade,
    yunet_model: options.YunetModel = None,
    gallery: options.GalleryFile = None,
) -> None:
    """Serve a full-screen page where visitors are greeted and can add themselves."""
    from live_recog.kiosk.keys import Certificate
    from live_recog.kiosk.serving import Listening, serve
    from live_recog.sources.opening import open_source

    if (tls_key and not tls_cert) or (tls_cert and no_tls):
        raise LiveRecogError("Give --tls-cert with its --tls-key, or --no-tls, or neither.")
    certificate = Certificate(tls_cert, tls_key or tls_cert).checked() if tls_cert else None
    listening = Listening(host, port, not no_tls, certificate, public_url)
    session = open_session(gallery, detector, yunet_model, strictness)
    serve(session, open_source(source, "camera"), listening, not no_browser, record_visits, mqtt)


def cameras() -> None:
    """List this machine's cameras."""
    from live_recog.sources.cameras import list_cameras

    found = list_cameras()
    for camera in found:
        print(f"{camera.index}  {camera.name}  {camera.stable_path or ''}".rstrip())
    if not found:
        say("No camera was found. Plug one in, or run: live-recog demo")


def _write(
    results: "Iterable[FrameResult]",
    fps: float,
    video: Output | None,
    lines: Output | None = None,
    print_lines: bool = False,
) -> None:
    results = iter(results)
    first = list(islice(results, 1))  # a source that fails at once must not cost an earlier output
    with ExitStack() as stack:
        video_files = stack.enter_context(ExitStack())
        if video:
            from live_recog.overlay.labels import draw_result
            from live_recog.recorder import Recorder

            draft = video_files.enter_context(video.draft())
            recorder = video_files.enter_context(closing(Recorder(draft, fps, video.shown)))
        file = stack.enter_context(lines.growing()) if lines else sys.stdout
        began, frames, names = 0.0, 0, Counter[str]()
        try:
            for result in chain(first, results):
                began = began or time.perf_counter()  # the first frame waits for start-up
                frames += 1
                names.update(face.name for face in result.faces if face.name)
                if lines or print_lines:
                    print(json.dumps(result.to_json()), file=file, flush=True)
                if video:
                    recorder.write(draw_result(result), result.frame.time_s)
        except BaseException:
            if frames:
                video_files.close()  # whatever ends the run, the video so far is finished and kept
            raise
        rate = max(frames - 1, 0) / (time.perf_counter() - began)
    named = ", ".join(name for name, _ in names.most_common(8)) or "nobody"
    say(f"{count(frames, 'frame')} at {rate:.0f} a second. Named: {named}.")
    if video:
        say(f"Wrote {video.shown.absolute()}")
