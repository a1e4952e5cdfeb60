"""The kiosk command."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cascades.errors import LiveRecogError
from live_recog.cli import options

if TYPE_CHECKING:
    from live_recog.session import Session


@options.with_session("features")
def kiosk(
    session: "Session",
    source: Annotated[
        str,
        Option(
            metavar="0|DEVICE|FILE|FOLDER|URL|browser",
            help="With browser, each device that shows the page is a camera.",
        ),
    ] = "0",
    host: Annotated[
        str, Option(help="Any other address is served over HTTPS, and needs the printed links.")
    ] = "127.0.0.1",
    port: options.Port = options.DEFAULT_PORT,
    tls_cert: Annotated[Path | None, Option(metavar="FILE", help="Your own certificate.")] = None,
    tls_key: Annotated[Path | None, Option(metavar="FILE", help="Its private key.")] = None,
    no_tls: Annotated[bool, Option("--no-tls", help="Plain HTTP, for a proxy.")] = False,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="Where browsers reach that proxy.")
    ] = None,
    no_browser: options.NoBrowser = False,
    record_visits: options.RecordVisits = False,
    mqtt: options.Mqtt = None,
) -> None:
    """Serve a full-screen page where visitors are greeted and can add themselves."""
    from live_recog.kiosk.keys import Certificate
    from live_recog.kiosk.serving import Listening, serve
    from live_recog.video.opening import open_source

    if (tls_key and not tls_cert) or (tls_cert and no_tls):
        raise LiveRecogError("Give --tls-cert with its --tls-key, or --no-tls, or neither.")
    certificate = Certificate(tls_cert, tls_key or tls_cert).checked() if tls_cert else None
    listening = Listening(host, port, not no_tls, certificate, public_url)
    with ExitStack() as stack:
        camera = (
            None
            if source == "browser"
            else stack.enter_context(closing(open_source(source, "camera")))
        )
        listeners = options.open_event_listeners(stack, session, record_visits, mqtt)
        serve(session, camera, listening, not no_browser, listeners, record_visits)
