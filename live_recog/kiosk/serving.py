"""Running the kiosk: the capture loop on the calling thread, and the server beside it."""

import logging
import os
import secrets
import socket
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import uvicorn

from cascades.errors import LiveRecogError
from live_recog.announcing import announcing, open_listeners
from live_recog.api import Session
from live_recog.kiosk.app import make_app
from live_recog.kiosk.guard import LOOPBACK
from live_recog.kiosk.hub import Hub
from live_recog.sources.frame import Source
from live_recog.window.screen import has_screen

TOKEN_VARIABLE = "LIVE_RECOG_TOKEN"
_MIN_TOKEN_LENGTH = 16
_log = logging.getLogger(__name__)


def serve(
    session: Session,
    source: Source,
    host: str,
    port: int,
    open_browser: bool,
    record_visits: bool = False,
    mqtt: str | None = None,
) -> None:
    """Until interrupted. It closes `source`."""
    with ExitStack() as stack:
        stack.enter_context(closing(source))
        token = _token()
        hub = Hub(session, record_visits)
        session.refitter.fresh()
        address = stack.enter_context(web_server(hub, token, host, port))
        listeners = [hub.announce, *open_listeners(stack, session.gallery, record_visits, mqtt)]
        screen = f"{address}/" if host in LOOPBACK else f"{address}/?token={token}"
        print(
            f"Visitor's screen: {screen}\nOperator's page:  {address}/operator?token={token}",
            flush=True,
        )
        if host not in LOOPBACK:
            _log.warning(
                "This is plain HTTP: others on the network could read the video and the token."
            )
        if open_browser and has_screen():
            threading.Thread(target=webbrowser.open, args=(screen,), daemon=True).start()
        results = stack.enter_context(closing(session.watch(source)))
        for result in stack.enter_context(closing(announcing(results, listeners))):
            hub.show(result)


@contextmanager
def web_server(hub: Hub, token: str, host: str, port: int) -> Iterator[str]:
    """Gives the address to browse to."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise LiveRecogError(
            f"Cannot listen on {host}:{port} ({cause}). Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        make_app(hub, token, host),
        lifespan="off",
        log_level="error",
        access_log=False,  # it would show the token
        proxy_headers=False,
        ws_max_size=4096,
        ws_per_message_deflate=False,  # JPEG does not shrink
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        name = socket.gethostname() if host in ("0.0.0.0", "::", "") else host
        yield f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
    finally:
        hub.stop()
        # A stalled viewer has to be cut off, which uvicorn would report with a traceback.
        logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
        server.should_exit = True
        thread.join()
        listener.close()


def _token() -> str:
    """A fixed one lets scripts and far-off screens carry on after a restart."""
    token = os.environ.get(TOKEN_VARIABLE) or secrets.token_urlsafe(24)
    if len(token) < _MIN_TOKEN_LENGTH or not (
        token.isascii() and token.replace("-", "").replace("_", "").isalnum()
    ):
        raise LiveRecogError(
            f"{TOKEN_VARIABLE} is too weak. Use {_MIN_TOKEN_LENGTH} or more letters and digits."
        )
    return token
