"""Running the kiosk: the capture loop on the calling thread, and the server beside it."""

import logging
import os
import secrets
import socket
import threading
import time
import webbrowser
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import uvicorn

from cascades.errors import LiveRecogError
from live_recog.kiosk.access import TOKEN_VARIABLE, Access, api_token
from live_recog.kiosk.app import make_app
from live_recog.kiosk.guard import LOOPBACK, Site
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.keys import ANY_ADDRESS, Certificate, own_certificate, screen_key
from live_recog.pipeline import Listener
from live_recog.session import Session
from live_recog.several import play_together
from live_recog.video.frame import Source
from live_recog.video.settings import CameraSettings
from live_recog.window.screen import has_screen


@dataclass(frozen=True)
class Listening:
    host: str = "127.0.0.1"
    port: int = 0
    tls: bool = True
    """If so, any address but this machine's own is served over HTTPS."""
    certificate: Certificate | None = None
    """The user's own."""
    public_url: str | None = None


def serve(
    session: Session,
    cameras: Mapping[CameraSettings, Source],
    listening: Listening,
    open_browser: bool,
    listeners: Sequence[Listener] = (),
    records_visits: bool = False,
    takes_browsers: bool = False,
) -> None:
    """Until interrupted. With `takes_browsers`, each browser that shows the page is a camera."""
    with ExitStack() as stack:
        host, certificate = listening.host, listening.certificate
        listener = stack.enter_context(listen(host, listening.port))
        if certificate is None and listening.tls and host not in LOOPBACK:
            certificate = own_certificate(host)
        site = Site(host, certificate is not None, _origin(listening.public_url))
        key = secrets.token_hex() if site.is_local else screen_key(session.gallery.path)
        access, hub = (
            Access(api_token(), key),
            Hub(session, listeners, records_visits, takes_browsers),
        )
        stack.callback(hub.browsers.close)
        playing = [(hub.add_camera(each.name, each.scene), cameras[each]) for each in cameras]
        session.refitter.fresh()
        address = stack.enter_context(web_server(hub, access, site, listener, certificate))
        screen = f"{address}/" if site.is_local else f"{address}/?token={key}"

        def print_operator_link() -> None:
            with suppress(OSError):
                print(f"Operator's page:  {address}/operator?token={access.code}", flush=True)

        print(f"Visitor's screen: {screen}")
        print_operator_link()
        access.on_new_code = print_operator_link
        if not os.environ.get(TOKEN_VARIABLE):
            print(f"Token:            {access.token}", flush=True)
        if certificate and not listening.certificate:
            print(f"Certificate:      {certificate.file}")
            print(f"Its SHA-256:      {certificate.fingerprint()}", flush=True)
        if open_browser and has_screen():
            threading.Thread(target=webbrowser.open, args=(screen,), daemon=True).start()
        for _ in stack.enter_context(closing(play_together(playing))):
            hub.browsers.note_silences()
        while takes_browsers:
            hub.browsers.note_silences()
            time.sleep(0.1)


def _origin(url: str | None) -> str | None:
    """As a browser writes it in an `Origin` header."""
    if url is None:
        return None
    parts = urlsplit(url.lower())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
        raise LiveRecogError(
            "Give --public-url a scheme and a host only, as in https://door.example"
        )
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(usual_port)}"


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise LiveRecogError(
            f"Cannot listen on {host}:{port} ({cause}). Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def web_server(
    hub: Hub,
    access: Access,
    site: Site,
    listener: socket.socket,
    certificate: Certificate | None = None,
) -> Iterator[str]:
    """Gives the address to browse to."""
    config = uvicorn.Config(
        make_app(hub, access, site),
        lifespan="off",
        log_level="error",
        access_log=False,  # it would show the links' secrets
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=2,
        ssl_certfile=certificate.file if certificate else None,
        ssl_keyfile=certificate.key_file if certificate else None,
    )
    server, port = uvicorn.Server(config), listener.getsockname()[1]
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        name = socket.gethostname() if site.host in ANY_ADDRESS else site.host
        yield site.public_url or site.origin(name, port)
    finally:
        hub.stop()
        # A stalled viewer has to be cut off, which uvicorn would report with a traceback.
        logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
        server.should_exit = True
        thread.join()
