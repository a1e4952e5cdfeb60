import json
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import pytest

from benchmarks.servers import Mosquitto, program
from cascades.errors import LiveRecogError
from live_recog.events.mqtt import MqttPublisher
from live_recog.events.presence import Event
from live_recog.video.settings import CameraSettings
from tests.support import eventually, require, run, standing, turning, write_video


class Broker(Mosquitto):
    def __init__(self, folder, stack):
        super().__init__(folder)
        self.url, self.stack = f"mqtt://127.0.0.1:{self.port}/hall", stack
        stack.callback(self.stop)

    def messages(self, topic):
        client, heard = super().subscribe(topic)
        self.stack.callback(client.loop_stop)
        return heard

    def subscribe(self, topic):
        heard = self.messages(topic)
        return lambda: heard.get(timeout=30)[1]


@pytest.fixture
def broker(tmp_path):
    require(program("mosquitto"), "mosquitto is not installed")
    with ExitStack() as stack:
        yield Broker(tmp_path, stack)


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
    assert (heard[0]["camera"], heard[0]["confidence"] > 0.9) == ("camera", True)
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


def test_a_broker_that_is_down_at_the_start_is_waited_for(broker, caplog):
    broker.start()
    event, status = broker.subscribe("hall/events"), broker.subscribe("hall/status")
    broker.stop()
    with closing(MqttPublisher(broker.url)) as publisher:
        assert "Waiting for that MQTT broker" in caplog.text
        publisher.on_event(Event("arrival", "Ada", 1, datetime.now(UTC)))
        broker.start()
        assert (json.loads(event())["name"], status()) == ("Ada", "online")


def test_a_dead_connections_will_does_not_outlast_the_new_one(broker):
    broker.start()
    status = broker.subscribe("hall/status")
    with closing(MqttPublisher(broker.url)) as publisher:
        assert status() == "online"
        client = publisher._broker._client
        client.loop_stop()
        with client.socket().dup():  # as after a network fault, the broker has not noticed
            client.reconnect()
            client.loop_start()
            eventually(lambda: status() == "online")
        assert broker.subscribe("hall/status")() == "online"


def test_two_programs_on_one_host_each_have_a_status(broker):
    broker.start()
    heard, url = broker.messages("live-recog/+/status"), broker.url.removesuffix("/hall")
    with closing(MqttPublisher(url, [CameraSettings("0")])):
        MqttPublisher(url, [CameraSettings("1")]).close()
        eventually(lambda: heard.qsize() == 3)
        assert sorted(dict(heard.queue).values()) == ["offline", "online"]


def test_each_camera_is_a_home_assistant_device(cast, broker):
    def state(component):
        return json.loads(
            dict(heard.queue).get(config["components"][component]["state_topic"], "{}")
        )

    def available():
        return [dict(heard.queue).get(each["topic"]) for each in config["availability"]]

    broker.start()
    heard = broker.messages("#")
    with closing(MqttPublisher(broker.url)) as publisher:
        door = cast.tracker("Front #door/+", [publisher])
        list(map(door.update, standing("Ben", 10)))
        topic = eventually(
            lambda: next(
                (t for t, _ in list(heard.queue) if t.startswith("homeassistant/device/")), None
            )
        )
        config = json.loads(dict(heard.queue)[topic])
        assert (config["device"]["name"], config["origin"]["name"]) == (
            "Front #door/+",
            "live-recog",
        )
        assert (
            eventually(lambda: state("arrival"))["event_type"]
            in config["components"]["arrival"]["event_types"]
        )
        assert (state("arrival")["name"], state("last_person")["text"]) == ("Ben", "Ben")
        assert (state("here_now")["names"], state("occupancy")["count"]) == (["Ben"], 1)
        assert available() == ["online", "online"]
        door.update_blind("It is unplugged.")
        door.close()
        eventually(lambda: state("here_now")["text"] == "Nobody")
        assert available() == ["online", "offline"]
    retained = broker.messages("#")
    eventually(lambda: topic in dict(retained.queue))
    assert config["components"]["arrival"]["state_topic"] not in dict(retained.queue)
