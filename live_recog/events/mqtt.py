"""Publishing events to an MQTT broker."""

import json
import logging
import socket
import threading
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from cascades.errors import LiveRecogError
from live_recog.events.presence import Event
from live_recog.pipeline import Listener

_log = logging.getLogger(__name__)
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_CONNECT_S = 5.0
_MOST_QUEUED = 10_000  # events kept while the broker is away


class MqttPublisher(Listener):
    """Events go to TOPIC/events, and online or offline to TOPIC/status. Close it after."""

    def __init__(self, url: str) -> None:
        try:
            from paho.mqtt import client as paho
            from paho.mqtt.enums import CallbackAPIVersion
        except ImportError:
            raise LiveRecogError(
                "--mqtt needs one more package. Run: pip install paho-mqtt"
            ) from None
        bad_url = LiveRecogError(
            "The MQTT address is not valid. Use mqtt://[USER:PASSWORD@]HOST[:PORT][/TOPIC]."
        )
        try:
            parts = urlsplit(url)
            port = parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise bad_url from None
        self.topic = unquote(parts.path.strip("/")) or f"live-recog/{socket.gethostname()}"
        if (
            not parts.hostname
            or parts.scheme not in _PORTS
            or parts.fragment
            or set("+#@") & set(self.topic)
        ):
            raise bad_url
        self._answered, self._refusal, self._closing = threading.Event(), "no answer", False
        self._client = client = paho.Client(CallbackAPIVersion.VERSION2)
        if parts.username:
            client.username_pw_set(unquote(parts.username), unquote(parts.password or ""))
        if parts.scheme == "mqtts":
            client.tls_set()
        client.will_set(f"{self.topic}/status", "offline", qos=1, retain=True)
        client.max_queued_messages_set(_MOST_QUEUED)
        client.reconnect_delay_set(1, 10)
        client.on_connect, client.on_disconnect = self._connected, self._disconnected
        try:
            client.connect(parts.hostname, port)
            client.loop_start()
            self._answered.wait(_CONNECT_S)
        except (OSError, ValueError) as error:
            self._refusal = str(error)
        if self._refusal:
            self.close()
            raise LiveRecogError(
                f"Cannot use the MQTT broker at {parts.hostname}:{port} ({self._refusal}). "
                "Check the address, user name and password."
            )

    def on_event(self, event: Event) -> None:
        self._client.publish(f"{self.topic}/events", json.dumps(event.to_json()), qos=1)

    def close(self) -> None:
        self._closing = True
        if self._client.is_connected():
            with suppress(RuntimeError, ValueError):  # the broker may go away just now
                self._client.publish(f"{self.topic}/status", "offline", 1, True).wait_for_publish(2)
        self._client.disconnect()
        self._client.loop_stop()

    def _connected(
        self, client: Any, _data: Any, _flags: Any, reason: Any, _properties: Any
    ) -> None:
        self._refusal = str(reason) if reason.is_failure else ""
        if not self._refusal:
            client.publish(f"{self.topic}/status", "online", qos=1, retain=True)
        self._answered.set()

    def _disconnected(self, *_: Any) -> None:
        if not self._closing and not self._refusal:
            _log.warning("The MQTT broker is away. Events are kept until it is back.")
