"""Real servers on loopback, which can be stopped and started again: Mosquitto and MediaMTX."""

import os
import queue
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from paho.mqtt import client as paho

_PLACES = os.pathsep.join(
    [os.environ["PATH"], "/usr/sbin", str(Path(__file__).parents[1] / ".tools/bin")]
)


def program(name: str) -> str | None:
    return shutil.which(name, path=_PLACES)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder: Path) -> None:
        self.folder, self.port, self._running = folder, free_port(), []

    def _run(self, *command: object) -> None:
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        self._running.append(subprocess.Popen(list(map(str, command)), cwd=self.folder, **quiet))

    def _wait_until_listening(self) -> None:
        for _ in range(1000):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        raise TimeoutError("the server did not start")

    def stop(self) -> None:
        while self._running:
            self._running[-1].terminate()
            self._running.pop().wait(20)


class Mosquitto(Server):
    """It remembers subscriptions across a restart."""

    def start(self, anonymous: str = "true") -> None:
        (self.folder / "mosquitto.conf").write_text(
            f"listener {self.port} 127.0.0.1\npersistence true\n"
            + f"persistence_location {self.folder}/\n"
            + f"allow_anonymous {anonymous}\n"
            + "user root\n" * (os.geteuid() == 0)
        )
        self._run(program("mosquitto"), "-c", "mosquitto.conf")
        self._wait_until_listening()

    def subscribe(self, topic: str) -> tuple[paho.Client, queue.Queue]:
        """The queue gets each (topic, payload). Call the client's `loop_stop` after."""
        heard, ready = queue.Queue(), queue.Queue()
        client = paho.Client(
            paho.CallbackAPIVersion.VERSION2, f"{topic} {id(heard)}", clean_session=False
        )
        client.on_message = lambda _, __, message: heard.put(
            (message.topic, message.payload.decode())
        )
        client.on_subscribe = lambda *_: ready.put(True)
        client.reconnect_delay_set(1, 2)
        client.connect("127.0.0.1", self.port)
        client.subscribe(topic, qos=1)
        client.loop_start()
        ready.get(timeout=10)
        return client, heard


class RtspServer(Server):
    """It loops each video as a camera, for the user "me" with the password "p@ss#1"."""

    def url(self, number: int = 0, password: str = "p%40ss%231") -> str:
        return f"rtsp://me:{password}@127.0.0.1:{self.port}/{number}"

    def start(self, videos: Sequence[Path]) -> None:
        (self.folder / "mediamtx.yml").write_text(
            f"rtspAddress: 127.0.0.1:{self.port}\nrtspTransports: [tcp]\n"
            + "".join(f"{other}: false\n" for other in ("rtmp", "hls", "webrtc", "srt"))
            + "authInternalUsers:\n- {user: me, pass: 'p@ss#1', permissions: [{action: read}]}\n"
            + "- {user: any, permissions: [{action: publish}]}\npaths: {all_others: }\n"
        )
        self._run(program("mediamtx"), "mediamtx.yml")
        self._wait_until_listening()
        for number, video in enumerate(videos):
            source = ["-re", "-stream_loop", "-1", "-i", video, "-c", "copy", "-f", "rtsp"]
            target = ["-rtsp_transport", "tcp", f"rtsp://127.0.0.1:{self.port}/{number}"]
            self._run("ffmpeg", *source, *target)


def as_a_camera_would(source: Path, target: Path, filters: str = "null", fps: int = 15) -> Path:
    """H.264, with a key frame each second."""
    coding = f"-c:v libx264 -preset veryfast -g {fps} -bf 0 -pix_fmt yuv420p".split()
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        source,
        "-vf",
        f"{filters},fps={fps}",
        *coding,
        target,
    ]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    return target.absolute()
