"""The run command."""

from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cascades.errors import LiveRecogError
from live_recog.cli import options
from live_recog.cli.outputs import Output
from live_recog.cli.terminal import say

if TYPE_CHECKING:
    from live_recog.pipeline import Listener
    from live_recog.session import Session


@options.with_session()
def run(
    session: Session,
    sources: options.Sources = None,
    config: options.Config = None,
    rotate: options.Rotate = 0,
    aspect: options.Aspect = None,
    headless: options.Headless = False,
    jsonl: Annotated[
        str | None, Option(metavar="FILE|-", help="Write one line of JSON a frame.")
    ] = None,
    output: options.OutputVideo = None,
    force: options.Force = False,
    record_visits: options.RecordVisits = False,
    mqtt: options.Mqtt = None,
) -> None:
    """Recognise people live."""
    from live_recog.cli.playback import EventLines, JsonLines, LabelledVideo, play
    from live_recog.cli.sources import chosen_cameras, open_cameras
    from live_recog.overlay.tiles import TILED_FPS, Tiles
    from live_recog.video.opening import camera_device
    from live_recog.window.screen import has_screen

    cameras = chosen_cameras(sources, config, rotate, aspect)
    in_use = *(camera.source for camera in cameras), config, session.gallery.path
    video = Output(output, "video", force, *in_use) if output else None
    lines = Output(jsonl, "lines", force, *in_use, output) if jsonl and jsonl != "-" else None
    with ExitStack() as stack:
        is_seen, tiled = bool(video) or not headless, len(cameras) > 1
        opened = open_cameras(stack, cameras, "fast" if headless else "paced", colour=is_seen)
        if not headless and not has_screen():
            raise LiveRecogError("There is no screen. Run it again with --headless.")
        if not session.refitter.fresh().names:
            say("Nobody is enrolled yet, so every face is unknown. Run: live-recog enroll NAME")
        listeners = options.open_event_listeners(stack, session, record_visits, mqtt, cameras)
        viewers: list[Listener] = []
        if not headless:
            from live_recog.window.window import Window

            mirrored = not tiled and camera_device(cameras[0].source) is not None
            live = any(source.live for source in opened.values())
            viewers.append(stack.enter_context(closing(Window(session, mirrored, live))))
        if jsonl:
            listeners.append(JsonLines(lines, stack))
        if video:
            viewers.append(
                LabelledVideo(video, TILED_FPS if tiled else opened[cameras[0]].fps, stack)
            )
        if headless and not (jsonl or video):
            listeners.append(EventLines(tiled))
        listeners += (
            [Tiles([each.name for each in opened], viewers)] if tiled and viewers else viewers
        )
        summary = play(session, opened, listeners)
    say(summary)
    if video:
        say(f"Wrote {video.shown.absolute()}")
    if len(opened) < len(cameras):
        raise SystemExit(1)  # each cause has had its line
