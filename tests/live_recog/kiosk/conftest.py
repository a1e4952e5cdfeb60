import subprocess
from contextlib import ExitStack
from dataclasses import dataclass

import httpx
import pytest

from tests.support import COMMAND, eventually, standing, write_video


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
                else ["--source", write_video("camera.mp4", frames or standing("stranger", 44))]
            )
            command = [*COMMAND, "kiosk", "--port", "0", "--no-browser", *source, *options]
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
            )
            stack.callback(process.kill)
            screen, operator = (process.stdout.readline().split()[-1] for _ in range(2))
            address, token = operator.split("/operator?token=")
            api = httpx.Client(
                base_url=f"{address}/api", headers={"Authorization": f"Bearer {token}"}, timeout=30
            )
            kiosk = Kiosk(process, screen, operator, stack.enter_context(api))
            stack.callback(lambda: process.poll() is not None or kiosk.stop())
            eventually(lambda: api.get("health").json()["status"] == "ok")
            return kiosk

        yield start
