import json
import os
import queue
import shutil
import socket
import subprocess
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest
from paho.mqtt import client as paho

from cascades.errors import LiveRecogError
from live_recog.events.mqtt import MqttPublisher
from live_recog.events.presence import Event
from tests.support import eventually, require, run, turning, write_video


class Broker:
    """Mosquitto on loopback. It remembers subscriptions across a restart."""

    def __init__(self, program, folder, stack):
        self.program, self.config, self.stack = program, folder / "mosquitto.conf", stack
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"mqtt://127.0.0.1:{self.port}/hall"
        self.settings = (
            f"listener {self.port} 127.0.0.1\npersistence true\npersistence_location {folder}/\n"
        )
        self.settings += "user root\n" * (os.geteuid() == 0)

    def start(self, anonymous="true"):
        self.config.write_text(f"{self.settings}allow_anonymous {anonymous}\n")
        self.process = subprocess.Popen(
            [self.program, "-c", self.config], stderr=subprocess.DEVNULL
        )
        self.stack.callback(self.stop)

        def listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        eventually(listening)

    def stop(self):
        self.process.terminate()
        self.process.wait(10)

    def subscribe(self, topic):
        heard, ready = queue.Queue(), queue.Queue()
        client = paho.Client(paho.CallbackAPIVersion.VERSION2, topic, clean_session=False)
        client.on_message = lambda _, __, message: heard.put(message.payload.decode())
        client.on_subscribe = lambda *_: ready.put(True)
        client.connect("127.0.0.1", self.port)
        client.subscribe(topic, qos=1)
        client.loop_start()
        self.stack.callback(client.loop_stop)
        ready.get(timeout=10)
        return lambda: heard.get(timeout=30)


@pytest.fixture
def broker(tmp_path):
    program = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
    require(program, "mosquitto is not installed")
    with ExitStack() as stack:
        yield Broker(program, tmp_path, stack)


def test_run_publishes_visits_and_its_status(cast, broker):
    broker.start()
    event, status = broker.subscribe("hall/events"), broker.subscribe("hall/status")
    run(
        "run",
        "--headless",
        "--source",
        write_video("a.mp4", turning("Ben", 20)),
        "--mqtt",
        broker.url,
    )
    heard = [json.loads(event()) for _ in range(2)]
    assert [(e["kind"], e["name"]) for e in heard] == [("arrival", "Ben"), ("departure", "Ben")]
    assert [status(), status()] == ["online", "offline"]


def test_events_wait_out_a_broker_restart(broker, caplog):
    broker.start()
    event = broker.subscribe("hall/events")
    with closing(MqttPublisher(broker.url)) as publisher:
        broker.stop()
        eventually(lambda: "away" in caplog.text)
        publisher.on_event(Event("arrival", "李雷", 1, datetime.now(UTC)))
        broker.start()
        assert json.loads(event())["name"] == "李雷"


def test_a_refusal_is_explained_without_the_password(broker):
    broker.start(anonymous="false")
    with pytest.raises(LiveRecogError, match="Not authorized") as refusal:
        MqttPublisher(broker.url.replace("//", "//me:hunter2@"))
    assert "hunter2" not in str(refusal.value)
