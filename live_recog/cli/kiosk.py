"""The kiosk command."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from cascades.errors import LiveRecogError
from live_recog.cli import options

if TYPE_CHECKING:
    from live_recog.session import Session


@options.with_session("features")
def kiosk(
    session: Session,
    sources: options.Sources = None,
    config: options.Config = None,
    rotate: options.Rotate = 0,
    aspect: options.Aspect = None,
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
    """Serve a full-screen page where visitors are greeted and can add themselves.

    With --source browser, each device that shows the page is a camera.
    """
    from live_recog.cli.sources import chosen_cameras, open_cameras
    from live_recog.kiosk.keys import Certificate
    from live_recog.kiosk.serving import Listening, serve

    if (tls_key and not tls_cert) or (tls_cert and no_tls):
        raise LiveRecogError("Give --tls-cert with its --tls-key, or --no-tls, or neither.")
    certificate = Certificate(tls_cert, tls_key or tls_cert).checked() if tls_cert else None
    listening = Listening(host, port, not no_tls, certificate, public_url)
    cameras = chosen_cameras(sources, config, rotate, aspect)
    fixed = [camera for camera in cameras if camera.source != "browser"]
    with ExitStack() as stack:
        opened = open_cameras(stack, fixed, "camera", alone=fixed == cameras)
        listeners = options.open_event_listeners(
            stack, session, record_visits, mqtt, fixed, f"kiosk {port}"
        )
        serve(
            session, opened, listening, not no_browser, listeners, record_visits, fixed != cameras
        )
