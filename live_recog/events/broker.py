"""A lasting connection to an MQTT broker, with a status topic."""

import logging
import ssl
import threading
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import SplitResult, unquote

from cascades.errors import LiveRecogError
from cascades.trust import tls_context
from live_recog.addresses import (
    HOW_TO_WRITE,
    Unreachable,
    has_raw_password,
    parts_of,
    why_unreachable,
)

_log = logging.getLogger(__name__)
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_ANSWER_S, _FAREWELL_S = 3.0, 3.0
_MOST_QUEUED = 20_000  # messages kept while the broker is away
_SERVER_UNAVAILABLE = 136


def broker_address(url: str) -> tuple[SplitResult, str]:
    """Its parts, and the topic in its path, if any."""
    form = "The MQTT address is not valid. Use mqtt://[USER:PASSWORD@]HOST[:PORT][/TOPIC]."
    if url.partition("://")[0].lower() not in _PORTS:
        raise LiveRecogError(form)
    parts = parts_of(url)
    topic = unquote(parts.path.strip("/"))
    if parts.fragment or parts.query or set("+#@\0") & set(topic):
        raise LiveRecogError(
            f"The address cannot be read. {HOW_TO_WRITE}" if has_raw_password(url) else form
        )
    return parts, topic


class Broker:
    """One that is down is waited for. One that refuses us at the start is an error."""

    def __init__(self, parts: SplitResult, client_id: str, status_topic: str) -> None:
        try:
            from paho.mqtt import client as paho
            from paho.mqtt.enums import CallbackAPIVersion
        except ImportError:
            raise LiveRecogError(
                "--mqtt needs one more package. Run: pip install paho-mqtt"
            ) from None
        self._host, self._port = str(parts.hostname), parts.port or _PORTS[parts.scheme]
        self._status_topic, self._full = status_topic, paho.MQTT_ERR_QUEUE_SIZE
        self._answered, self._refusal, self._complaint = threading.Event(), "", ""
        self._closing, self._unconfirmed = False, 0
        self._counting = threading.Lock()
        self._on_connected: Callable[[], None] = lambda: None
        # With the same id each time, a dead connection's will cannot overwrite a later "online".
        self._client = client = paho.Client(CallbackAPIVersion.VERSION2, client_id)
        if parts.username:
            client.username_pw_set(unquote(parts.username), unquote(parts.password or ""))
        if parts.scheme == "mqtts":
            client.tls_set_context(tls_context())
        client.will_set(status_topic, "offline", qos=1, retain=True)
        client.max_queued_messages_set(_MOST_QUEUED)
        client.reconnect_delay_set(1, 10)
        client.on_connect, client.on_disconnect = self._connected, self._disconnected
        client.on_publish = lambda *_: self._count(-1)

    def start(self, on_connected: Callable[[], None]) -> None:
        """`on_connected` is called on another thread, at every connection."""
        self._on_connected = on_connected
        try:
            self._client.connect(self._host, self._port)
        except ssl.SSLError as error:
            self._refusal = error.reason or "no TLS"
        except (OSError, ValueError) as error:
            if not isinstance(fault := why_unreachable(self._host, self._port, error), Unreachable):
                raise fault from None
            self._complain(f"{fault} Waiting for that MQTT broker.")
            self._client.connect_async(self._host, self._port)
            self._client.loop_start()
            return
        else:
            self._client.loop_start()
            if not self._answered.wait(_ANSWER_S):
                where = f"{self._host}:{self._port}"
                self._complain(
                    f"What is at {where} does not answer as an MQTT broker. Waiting for it."
                )
        if self._refusal:
            self.close()
            raise LiveRecogError(self._refused())

    @property
    def is_connected(self) -> bool:
        return self._client.is_connected()

    def publish(self, topic: str, payload: str, retained: bool = False) -> None:
        """While the broker is away, it is kept for later."""
        self._count(1)
        if self._client.publish(topic, payload, 1, retained).rc == self._full:
            self._count(-1)
            self._complain("The MQTT broker has been away too long. Further events are lost.")

    def close(self) -> None:
        self._closing, until = True, time.monotonic() + _FAREWELL_S
        if self.is_connected:
            self.publish(self._status_topic, "offline", retained=True)
        while self.is_connected and self._unconfirmed and time.monotonic() < until:
            time.sleep(0.01)
        if self._unconfirmed:
            _log.warning("%d messages never reached the MQTT broker.", self._unconfirmed)
        self._client.disconnect()
        self._client.loop_stop()

    def _count(self, change: int) -> None:
        with self._counting:
            self._unconfirmed += change

    def _refused(self) -> str:
        return (
            f"Cannot use the MQTT broker at {self._host}:{self._port} ({self._refusal}). "
            "Check the address, user name and password."
        )

    def _complain(self, message: str) -> None:
        if message != self._complaint:
            _log.warning("%s", message)
        self._complaint = message

    def _connected(self, _client: Any, _data: Any, _flags: Any, reason: Any, _more: Any) -> None:
        self._refusal = str(reason) if reason.is_failure and reason != _SERVER_UNAVAILABLE else ""
        if not reason.is_failure and not self._closing:
            self.publish(self._status_topic, "online", retained=True)
            self._on_connected()
            if self._complaint:
                _log.warning("The MQTT broker is back.")
            self._complaint = ""
        elif self._refusal and self._complaint:
            self._complain(self._refused())
        self._answered.set()

    def _disconnected(self, *_: Any) -> None:
        if self._answered.is_set() and not (self._closing or self._refusal):
            self._complain("The MQTT broker is away. Events are kept until it is back.")
