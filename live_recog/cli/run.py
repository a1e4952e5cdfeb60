"""The run command."""

from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cascades.errors import LiveRecogError
from live_recog.cli import options
from live_recog.cli.outputs import Output
from live_recog.cli.terminal import say

if TYPE_CHECKING:
    from live_recog.session import Session


@options.with_session()
def run(
    session: "Session",
    source: options.SourceText = "0",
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
    from live_recog.video.opening import camera_device, open_source
    from live_recog.window.screen import has_screen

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
        listeners = options.open_event_listeners(stack, session, record_visits, mqtt)
        if not headless:
            from live_recog.window.window import Window

            mirrored = camera_device(source) is not None
            listeners.append(stack.enter_context(closing(Window(session, mirrored))))
        if jsonl:
            listeners.append(JsonLines(lines, stack))
        if video:
            listeners.append(LabelledVideo(video, opened.fps, stack))
        if headless and not (jsonl or video):
            listeners.append(EventLines())
        summary = play(session, opened, listeners)
    say(summary)
    if video:
        say(f"Wrote {video.shown.absolute()}")
