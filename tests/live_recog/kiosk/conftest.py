import importlib.util
import shutil
import ssl
import subprocess
import threading
from contextlib import ExitStack, closing
from dataclasses import dataclass

import httpx
import pytest

from live_recog.kiosk.access import Access
from live_recog.kiosk.guard import Site
from live_recog.kiosk.hub import Hub
from live_recog.kiosk.serving import listen, web_server
from live_recog.video.recorded import Recording
from live_recog.video.replay import as_camera
from tests.support import (
    COMMAND,
    SCREEN_KEY,
    TOKEN,
    eventually,
    require,
    room,
    standing,
    write_video,
)


@dataclass
class Kiosk:
    process: subprocess.Popen
    screen: str
    operator: str
    api: httpx.Client

    def stop(self):
        self.process.terminate()
        assert "Traceback" not in self.process.communicate(timeout=20)[1]


@pytest.fixture
def start_kiosk():
    """Runs the real command, with a video as its camera."""
    with ExitStack() as stack:

        def start(*options, frames=None):
            source = (
                []
                if "--source" in options
                else [
                    "--source",
                    write_video("camera.mp4", frames or standing("stranger", 44)),
                    "--allow-pictures",
                ]
            )
            command = [*COMMAND, "kiosk", "--port", "0", "--no-browser", *source, *options]
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
            )
            stack.callback(process.kill)
            screen, operator, token = (process.stdout.readline().split()[-1] for _ in range(3))
            trusted = True
            if operator.startswith("https") and "--tls-cert" not in options:
                trusted = ssl.create_default_context(cafile=process.stdout.readline().split()[-1])
            elif operator.startswith("https"):
                trusted = ssl.create_default_context(
                    cafile=options[options.index("--tls-cert") + 1]
                )
            api = httpx.Client(
                base_url=f"{operator.partition('/operator')[0]}/api",
                headers={"Authorization": f"Bearer {token}"},
                timeout=60,
                verify=trusted,
            )
            kiosk = Kiosk(process, screen, operator, stack.enter_context(api))
            stack.callback(lambda: process.poll() is not None or kiosk.stop())
            eventually(lambda: "browser" in options or api.get("health").json()["status"] == "ok")
            return kiosk

        yield start


@dataclass
class Stage:
    """A kiosk in this process, whose camera shows whoever is `placed` just now."""

    hub: Hub
    access: Access
    address: str = ""
    placed: tuple = ()

    def show(self, *placed):
        self.placed = placed

    @property
    def station(self):
        return self.hub.station("")

    @property
    def operator(self):
        return f"{self.address}/operator?token={self.access.code}"


@pytest.fixture
def stage(cast):
    staged, stop = Stage(Hub(cast), Access(TOKEN, SCREEN_KEY)), threading.Event()

    pipeline = staged.hub.add_camera("camera")

    def pictures():
        for number in range(10**9):
            yield room(*staged.placed, seed=number)

    def play():
        with closing(as_camera(Recording(pictures, 15.0))) as source:
            for _ in pipeline.play(source):
                if stop.is_set():
                    return

    camera = threading.Thread(target=play)
    camera.start()
    with (
        listen("127.0.0.1", 0) as listener,
        web_server(staged.hub, staged.access, Site("127.0.0.1"), listener) as staged.address,
    ):
        yield staged
    stop.set()
    camera.join()


@pytest.fixture
def webcam():
    """A test may override this with a file for Chromium's camera to play."""


@pytest.fixture
def open_page(webcam):
    require(
        shutil.which("chromium") and importlib.util.find_spec("playwright"),
        "Chromium and Playwright are not installed",
    )
    from benchmarks.chromium import chromium

    problems = []
    with chromium(webcam) as browser:

        def open_at(url, width=1920, height=1080, beside=None):
            context = (
                beside.context
                if beside
                else browser.new_context(
                    viewport={"width": width, "height": height},
                    has_touch=True,
                    ignore_https_errors=True,
                )
            )
            page = context.new_page()
            page.on("pageerror", problems.append)
            page.on(
                "request",
                lambda r: (
                    r.url.startswith(("http://127.0.0.", "https://127.0.0.", "data:"))
                    or problems.append(r)
                ),
            )
            page.on(
                "dialog",
                lambda dialog: (
                    dialog.accept() if dialog.type == "confirm" else problems.append(dialog)
                ),
            )
            page.goto(url)
            return page

        yield open_at
    assert problems == []
