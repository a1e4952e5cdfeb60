"""Each camera as a Home Assistant device, by MQTT discovery."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import NamedTuple

from live_recog.events.presence import Event

_STRANGER, _NOBODY = "Stranger", "Nobody"
_LONGEST_STATE = 255


class Message(NamedTuple):
    topic: str
    payload: str
    retained: bool = True


def short_hash(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]


class Device:
    def __init__(self, name: str, identity: str, topic: str, status_topic: str) -> None:
        """`identity` is the same at every start, and differs from that of any other camera."""
        self._name, self._status_topic = name, status_topic
        self._id = "_".join([*re.findall("[a-z0-9]+", name.lower()), short_hash(topic, identity)])
        self._topic = f"{topic}/cameras/{self._id}"
        self._here: dict[int, str | None] = {}
        self._last: Event | None = None
        self.is_working = False

    def all_messages(self) -> Iterator[Message]:
        """The broker may have forgotten them while it was away."""
        yield Message(
            f"homeassistant/device/live_recog_{self._id}/config", json.dumps(self._config())
        )
        yield from (self.availability(), self._who_is_here())
        if self._last:
            yield self._last_person()

    def availability(self) -> Message:
        return Message(f"{self._topic}/status", "online" if self.is_working else "offline")

    def hear(self, event: Event) -> Iterator[Message]:
        """The states go first, so that an automation on the arrival finds them up to date."""
        if event.kind == "arrival":
            self._here[event.visit], self._last = event.name, event
            yield from (self._who_is_here(), self._last_person())
            fields = {"event_type": "arrival", **event.to_json()}
            yield Message(f"{self._topic}/arrival", json.dumps(fields), retained=False)
        elif event.kind == "departure":
            self._here.pop(event.visit, None)
            yield self._who_is_here()
        elif self._last and self._last.visit == event.visit:
            self._last = replace(self._last, name=None, confidence=None)
            yield self._last_person()

    def _who_is_here(self) -> Message:
        names = [name for name in self._here.values() if name]
        text = ", ".join(name or _STRANGER for name in self._here.values()) or _NOBODY
        fields = {"text": text[:_LONGEST_STATE], "names": names, "count": len(self._here)}
        return Message(f"{self._topic}/here", json.dumps(fields))

    def _last_person(self) -> Message:
        assert self._last
        fields = {key: self._last.to_json()[key] for key in ("name", "time", "confidence")}
        return Message(
            f"{self._topic}/last", json.dumps({"text": self._last.name or _STRANGER} | fields)
        )

    def _config(self) -> dict[str, object]:
        def sensor(name: str, leaf: str) -> dict[str, str]:
            return {
                "platform": "sensor",
                "name": name,
                "icon": "mdi:account",
                "state_topic": f"{self._topic}/{leaf}",
                "value_template": "{{ value_json.text }}",
                "json_attributes_topic": f"{self._topic}/{leaf}",
            }

        components: dict[str, Mapping[str, object]] = {
            "arrival": {
                "platform": "event",
                "name": "Arrival",
                "state_topic": f"{self._topic}/arrival",
                "event_types": ["arrival"],
            },
            "last_person": sensor("Last person", "last"),
            "here_now": sensor("Here now", "here"),
            "occupancy": {
                "platform": "binary_sensor",
                "device_class": "occupancy",
                "state_topic": f"{self._topic}/here",
                "value_template": "{{ 'ON' if value_json.count else 'OFF' }}",
            },
        }
        return {
            "device": {
                "identifiers": [f"live_recog_{self._id}"],
                "name": self._name,
                "model": "live-recog camera",
            },
            "origin": {"name": "live-recog", "sw_version": version("live-recog")},
            "availability": [{"topic": self._status_topic}, {"topic": f"{self._topic}/status"}],
            "availability_mode": "all",
            "qos": 1,
            "components": {
                key: {**fields, "unique_id": f"live_recog_{self._id}_{key}"}
                for key, fields in components.items()
            },
        }
