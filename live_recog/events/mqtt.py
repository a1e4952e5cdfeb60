"""Publishing events, and each camera's state, to an MQTT broker."""

import json
import re
import socket
import threading
from collections.abc import Iterable, Sequence

from live_recog.events.broker import Broker, broker_address
from live_recog.events.home_assistant import Device, Message, short_hash
from live_recog.events.presence import Event
from live_recog.pipeline import Listener
from live_recog.results import FrameResult
from live_recog.video.frame import Frame
from live_recog.video.settings import CameraSettings


class MqttPublisher(Listener):
    """Safe to share between threads. Close it after."""

    def __init__(self, url: str, cameras: Sequence[CameraSettings] = (), program: str = "") -> None:
        """`program` tells apart two on one host that have the same cameras."""
        (parts, topic), host = broker_address(url), socket.gethostname()
        self._identities = {camera.name: _identity(camera) for camera in cameras}
        own = short_hash(host, topic, program, *sorted(self._identities.values()))
        self._program = program
        self._topic = topic or f"live-recog/{host}"
        self._status_topic = f"{topic or f'live-recog/{host}-{own}'}/status"
        self._devices: dict[str, Device] = {}
        self._lock, self._is_stale = threading.Lock(), False
        self._broker = Broker(parts, f"liverecog{own}", self._status_topic)
        self._broker.start(self._note_connection)

    def on_frame(self, result: FrameResult) -> None:
        with self._lock:
            device, is_working = self._device(result.camera), result.frame.notice is None
            if device.is_working != is_working:
                device.is_working = is_working
                self._send([device.availability()])
            if self._is_stale:
                self._is_stale = False
                self._send(sent for each in self._devices.values() for sent in each.all_messages())

    def on_end(self, camera: str) -> None:
        self.on_frame(FrameResult(Frame.blank(0, 0, "It has ended."), (), camera=camera))

    def on_event(self, event: Event) -> None:
        with self._lock:
            self._broker.publish(f"{self._topic}/events", json.dumps(event.to_json()))
            self._send(self._device(event.camera).hear(event))

    def close(self) -> None:
        for camera in list(self._devices):
            self.on_end(camera)  # or one that is then removed would stay available
        self._broker.close()

    def _note_connection(self) -> None:
        """The states go with the next frame, behind older ones that the client sends again."""
        self._is_stale = True

    def _device(self, name: str) -> Device:
        if name not in self._devices:
            identity = self._program + self._identities.get(name, name)
            self._devices[name] = Device(name, identity, self._topic, self._status_topic)
            self._send(self._devices[name].all_messages())
        return self._devices[name]

    def _send(self, messages: Iterable[Message]) -> None:
        """Only the latest state matters, so states do not wait for a broker that is away."""
        for message in messages:
            if self._broker.is_connected or not message.retained:
                self._broker.publish(*message)


def _identity(camera: CameraSettings) -> str:
    """A camera with no name of its own is known by its source, less any login."""
    return camera.name if camera.is_configured else re.sub("//.*@", "//", camera.source)
