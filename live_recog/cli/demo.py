"""The demo command."""

import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

from typer import Option

from live_recog.cli import options
from live_recog.cli.outputs import Output
from live_recog.cli.terminal import say

_DEMO_VIDEO = Path("live-recog-demo.mp4")


def demo(
    headless: options.Headless = False,
    output: options.OutputVideo = None,
    force: options.Force = False,
    kiosk: Annotated[bool, Option("--kiosk", help="Show the kiosk instead.")] = False,
    port: options.Port = options.DEFAULT_PORT,
    no_browser: options.NoBrowser = False,
) -> None:
    """See it work, with no camera and no network."""
    from live_recog.cli.playback import LabelledVideo, play
    from live_recog.demo.scene import CAST, QUEUE, enroll_cast, scene
    from live_recog.pipeline import Listener
    from live_recog.video.settings import CameraSettings
    from live_recog.window.screen import has_screen

    windowed = not headless and has_screen()
    output = output or (None if windowed or kiosk else _DEMO_VIDEO)
    video = Output(output, "video", force) if output else None
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        session = options.open_session(Path(scratch, "demo.db"), allow_pictures=True)
        enroll_cast(session)
        say(f"Enrolled {', '.join(CAST)}. Playing other photos of them, among strangers.")
        if kiosk:
            from live_recog.kiosk.serving import Listening, serve
            from live_recog.video.replay import as_camera

            camera = stack.enter_context(closing(as_camera(scene(QUEUE))))
            serve(
                session,
                {CameraSettings("demo"): camera},
                Listening(port=port),
                not (no_browser or headless),
            )
            return
        source = stack.enter_context(closing(scene(paced=windowed)))
        listeners: list[Listener] = [LabelledVideo(video, source.fps, stack)] if video else []
        if windowed:
            from live_recog.window.window import Window

            window = Window(session, mirrored=False, live=False, panel=True)
            listeners.append(stack.enter_context(closing(window)))
        summary = play(session, {CameraSettings("demo"): source}, listeners)
    say(summary)
    if video:
        say(f"Wrote {video.shown.absolute()}")
